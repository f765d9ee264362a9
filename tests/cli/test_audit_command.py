import csv
from contextlib import closing

import pytest

from di_desktop.cli.main import main
from di_desktop.records.archive import Archive
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.preferences import Settings, save_settings
from di_desktop.workflow.audit import run
from di_desktop.workflow.studies.trail import trail_page
from tests.records.builders import add, python
from tests.workflow.audited import fill
from tests.workflow.day import pdf_text

FIXED = "patient_id exposure_date state final_age_months final_standard ai_age_months signer signed_at"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def filled(count):
    with closing(Archive(archive_folder())) as archive:
        fill(archive, count)


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_new_installation_has_an_empty_audit(folder, capsys):
    assert main(["audit", "--csv", "new/a.csv", "--pdf", "a.pdf"]) == 0
    (header,) = rows_of(folder / "new" / "a.csv")
    assert header[:8] == FIXED.split()
    assert len(set(header)) == len(header)
    assert "Archived images 0" in " ".join(capsys.readouterr().out.split())
    assert "Archived images 0" in pdf_text((folder / "a.pdf").read_bytes())


@pytest.mark.parametrize(("language", "leaning"), [("en", "lean towards it"), ("zh_CN", "向它靠拢")])
def test_the_summary_and_the_pdf_name_no_patient(folder, capsys, language, leaning):
    save_settings(Settings(report_language=language))
    filled(40)
    assert main(["audit", "--csv", "a.csv", "--pdf", "a.pdf"]) == 0
    assert len(rows_of(folder / "a.csv")) == 41
    for text in (capsys.readouterr().out, pdf_text((folder / "a.pdf").read_bytes())):
        assert [each in text for each in (leaning, "SIEMENS", "Okafor", "P17", "ACC-")] == [True, True, *[False] * 3]
    with closing(Archive(archive_folder())) as archive:
        assert trail_page(archive, None).entries[0].detail == "audit_pdf"


def test_the_shared_archive_of_the_settings_is_audited(department, folder):
    add(department.open("rao"))
    save_settings(department.settings("rao"))
    assert main(["audit", "--csv", "a.csv"]) == 0
    assert rows_of(folder / "a.csv")[1][:3] == ["PID-4711", "2026-03-14", "draft"]


def test_earlier_files_are_kept(folder, capsys):
    for name in ("a.csv", "a.pdf"):
        (folder / name).write_text("earlier")
    assert main(["audit", "--csv", "a.csv", "--pdf", "a.pdf"]) == 0
    assert [(folder / name).read_text() for name in ("a_earlier.csv", "a_earlier.pdf")] == ["earlier"] * 2
    assert "kept as a_earlier.pdf" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--csv hand.dcm", "no CSV file"),
        ("--pdf hand.dcm", "no PDF file"),
        ("--pdf .", "no PDF file"),
        ("--csv a.csv --pdf hand.dcm/a.pdf", "Nothing can be written"),
        ("--csv a.csv --readings ./a.csv", "a file each"),
        ("--csv a.csv --readings none.csv", "cannot be read"),
        ("--since 03/04/2026", "YYYY-MM-DD"),
        ("--since 2026-02-01 --until 2026-01-01", "ends before"),
    ],
)
def test_a_wrong_call_changes_no_file(folder, capsys, words, cause):
    for name in ("a.csv", "hand.dcm"):
        (folder / name).write_text("earlier")
    with pytest.raises(SystemExit, match="2"):
        main(["audit", *words.split()])
    assert cause in capsys.readouterr().err
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"a.csv": "earlier", "hand.dcm": "earlier"}


def test_an_interrupted_audit_leaves_no_part_of_a_table(folder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    filled(1)
    monkeypatch.setattr(run, "csv_row", interrupt)
    assert (main(["audit", "--csv", "a.csv", "--pdf", "a.pdf"]), list(folder.iterdir())) == (130, [])


def test_a_row_that_cannot_be_used_is_named_and_fails_the_call(folder, capsys):
    (folder / "r.csv").write_text("patient_id,exposure_date,bone_age_months,standard\nSECRET,2025-01-01,90,gp\n")
    assert main(["audit", "--readings", "r.csv"]) == 1
    said = "".join(capsys.readouterr())
    assert ("Line 2 of the table: No archived image" in said, "SECRET" in said) == (True, False)


def test_it_needs_neither_the_training_extra_nor_qt():
    filled(20)
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'matplotlib', 'PySide6', 'onnxruntime']));"
        "from di_desktop.cli.main import main; sys.exit(main(['audit', '--pdf', sys.argv[1]]))"
    )
    with python(program, archive_folder().parent / "a.pdf") as process:
        assert "MAD" in process.communicate()[0]
    assert process.returncode == 0


def test_a_person_at_a_terminal_is_asked_for_the_shared_archives_password(department, monkeypatch):
    save_settings(department.settings("admin"))
    monkeypatch.setenv("PGPASSFILE", "none")
    assert main(["audit"]) == 1
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("di_desktop.cli.login.getpass", lambda prompt: "admin" in prompt and department.password)
    assert main(["audit"]) == 0
