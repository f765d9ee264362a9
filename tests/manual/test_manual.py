"""The manual's links resolve, and it keeps up with the commands, settings, keys and words of the product."""

import json
import re
from argparse import ArgumentParser
from functools import cache
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
from babel.messages.pofile import read_po

from di_desktop.cli.main import COMMANDS, main
from di_desktop.settings.folders import RESOURCES, SAMPLE
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import translate
from di_desktop.ui.common.commands import MENUS

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


@cache
def text(page):
    return page.read_text(encoding="utf-8")


def reference(name):
    return text(DOCS / "reference" / f"{name}.md")


def code_words(markdown):
    return {word for span in re.findall(r"`([^`\n]+)`", markdown) for word in re.findall(r"[\w-]+", span)}


def anchors(page):
    headings = re.findall(r"^#+ (.+)", text(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def bare(label):
    """Removes a label's mnemonic, its count and its closing dots or colon."""
    return re.sub(r"\(&\w\)|&|…|: ?(\{\w+\})?$", "", label)


def test_every_link_resolves():
    broken = [
        f"{page.relative_to(ROOT)} -> {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page_and_the_manual_shows_every_picture():
    assert set(DOCS.rglob("*.md")) - {target for target, _ in links(ROOT / "README.md")} == set()
    assert set(DOCS.rglob("*.png")) - {target for page in PAGES for target, _ in links(page)} == set()


def test_every_page_that_a_source_names_exists():
    folders = ROOT / "di_desktop", ROOT / "packaging"
    sources = [file for folder in folders for file in folder.rglob("*") if file.suffix in (".py", ".service", ".sql")]
    named = {path for file in (*sources, *PAGES) for path in re.findall(r"\bdocs/[\w/-]+\.(?:md|png)", text(file))}
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_reference_lists_the_menus_as_they_are():
    listed = reference("keys").partition("## The menus")[2].splitlines()
    expected = []
    for title, sections in MENUS.items():
        expected.append((title, "Key"))
        for command in (command for section in sections for command in section):
            expected.append((command.text, " or ".join(f"`{key}`" for key in command.keys)))
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in listed if re.match(r"\| [^-]", line)]
    assert rows == [[bare(translate(label, "en")), bare(translate(label, "zh_CN")), keys] for label, keys in expected]


@pytest.mark.parametrize("name", ["window", *COMMANDS])
def test_the_reference_has_every_command_with_its_options(name):
    parser = ArgumentParser(add_help=False)
    import_module(f"di_desktop.cli.{name}").add_arguments(parser)
    introduction, *sections = reference("commands").split("\n## ")
    (section,) = [introduction] if name == "window" else [each for each in sections if name in each.split("\n")[0]]
    options = {option for action in parser._actions for option in action.option_strings or action.choices or ()}
    assert options - set(re.findall(r"[\w-]+", section)) == set()


def test_the_reference_has_every_setting():
    _, sections = msgspec.json.schema_components([Settings])
    names = {name for section in sections.values() for name in section["properties"]}
    assert names - code_words(reference("settings")) == set()


def test_the_examples_of_settings_are_accepted():
    examples = re.findall(r"```json\n(.*?)```", "".join(map(text, PAGES)), re.DOTALL)
    assert examples
    for example in examples:
        assert msgspec.json.decode(example, type=Settings) != Settings()


def test_the_reference_has_every_json_key_and_csv_column(tmp_path, capsys):
    assert main(["assess", str(SAMPLE), "--json", "--csv", str(tmp_path / "ages.csv")]) == 0
    result, documented = json.loads(capsys.readouterr().out), code_words(reference("results"))
    assert {*result, *result["rois"][0], *result["chn"], *result["staged"], *result["staged"]["chn"]} <= documented
    columns = (tmp_path / "ages.csv").read_text(encoding="utf-8-sig").splitlines()[0].split(",")
    patterns = [re.sub("ROI|STANDARD|BONE", r"\\w+", word) for word in documented]
    assert [column for column in columns if not re.fullmatch("|".join(patterns), column)] == []


def test_bold_words_are_the_windows_own():
    words = {"en": {"PACS"}, "zh_CN": set()}
    for catalogue in (RESOURCES / "translations" / "zh_CN").glob("*.po"):
        with catalogue.open("rb") as file:
            for message in read_po(file):
                words["en"].add(bare(message.id))
                words["zh_CN"].add(bare(message.string))
    unknown = [
        f"{page.name}: {label}"
        for reader in ("radiologist", "administrator")
        for page in (DOCS / reader).glob("*.md")
        for bold in re.findall(r"\*\*(.+?)\*\*", " ".join(text(page).split()))
        for label in bold.split(" > ")
        if not bold.endswith((".", "。")) and label not in words["zh_CN" if "zh_CN" in page.name else "en"]
    ]
    assert unknown == []
