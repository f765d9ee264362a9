import ast
import re
from collections import defaultdict
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po

import di_desktop
from di_desktop.domain.messages import msg
from di_desktop.settings.folders import RESOURCES
from di_desktop.settings.translation import catalogue, translate

RETIRED = (
    r"(?i)\bnetworks\b|calendar|(proximal|distal) row|Brush table|shipped|renormali|"
    r"神经网络|日历年|较生活年龄|百分位 *[{\d]|增长量|临床指征|[近远]侧?[排列]|(?<!中华-05 )RUS-CHN"
)
CHINESE_SYNONYMS = "阅片者|本院|本机构|AE 标题|账户|[男女]性标准|家长版报告|常模"
"""Each has one other word that the catalogues use throughout."""


@pytest.fixture(scope="module")
def templates():
    """From the syntax tree: Babel's extractor misses some calls that lie within another."""
    return {
        call.args[0].value: file.name
        for file in Path(di_desktop.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", "") in ("msg", "tr")
        and isinstance(call.args[0], ast.Constant)
    }


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_message_is_translated(templates):
    assert [(file, template) for template, file in templates.items() if template not in catalogue("zh_CN")] == []


def test_no_translation_is_stale(templates):
    assert [template for template in catalogue("zh_CN") if template not in templates] == []


def test_translations_keep_their_fields():
    assert [template for template, text in catalogue("zh_CN").items() if fields(template) != fields(text)] == []


def test_catalogues_agree_on_the_messages_they_share():
    texts = defaultdict(set)
    for path in (RESOURCES / "translations" / "zh_CN").glob("*.po"):
        with path.open("rb") as file:
            for entry in read_po(file):
                texts[entry.id].add(entry.string)
    assert {template: found for template, found in texts.items() if template and len(found) > 1} == {}


def test_the_words_are_the_clinicians(templates):
    english = [re.sub(r"\{\w+}|^RUS-CHN$", "", template) for template in templates]
    chinese = [re.sub(r"\{\w+}", "{}", catalogue("zh_CN").get(template, "")) for template in templates]
    assert [text for text in (*english, *chinese) if re.search(f"{RETIRED}|{CHINESE_SYNONYMS}", text)] == []


def test_braces_in_a_value_stay_text():
    message = msg("The settings in {path} cannot be read ({cause}). Mend or delete that file.", path="{0}", cause="}")
    assert translate(message, "zh_CN").startswith("无法读取 {0} 中的设置（}）")
