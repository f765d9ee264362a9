from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfReader

from di_desktop.domain.errors import ProductError
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.growth import GrowthInputs, GrowthReference
from di_desktop.domain.messages import Message
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.reports.build import build_report
from di_desktop.reports.pdf import report_pdf
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import translate
from tests.reports.readings import EXPOSURE, placement, radiograph, reading, rescored, unscored

FULL = rescored(
    reading(
        name="O\u2019Neill^Ming=王^小明",
        growth=GrowthInputs(138, EXPOSURE, 160, 176),
        typed_earlier=(EarlierResult(date(2025, 1, 9), 100),),
        stages={"chn": {"radius": 6}},
        image_warnings=(Message("{name} is raw data.", (("name", "PID-4711"),)),),
        findings="王小明的手。 Ming (acc-90210), born 2016-03-14, has forming centres.",
    ),
    replace(placement(), excluded=frozenset({"dip4"})),
    dip5=40,
)


def pdf(report, **settings):
    return PdfReader(BytesIO(report_pdf(report, radiograph(), Settings(**settings))))


def squeezed(text):
    return "".join(text.split())


def words(document):
    return squeezed("".join(page.extract_text() for page in document.pages))


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_every_sentence_is_in_the_pdf_and_in_the_text(language):
    report = build_report(FULL)
    fields = (*report.results, *report.growth.fields, *report.free_text)
    sentences = (report.headline, report.basis, report.conclusion, *report.warnings, *report.changes, *report.notes)
    printed, plain = words(pdf(report, report_language=language)), squeezed(report_text(report, language))
    assert "O'NeillMing/王小明" in printed
    for message in (*sentences, *report.signing, *(part for field in fields for part in field)):
        assert squeezed(translate(message, language)) in printed
        assert squeezed(translate(message, language)) in plain


@pytest.mark.parametrize(("paper", "width"), [("A4", 595), ("Letter", 612)])
def test_an_ordinary_report_has_one_page_and_only_embedded_fonts(paper, width):
    document = pdf(build_report(reading()), paper=paper)
    assert [round(page.mediabox.width) for page in document.pages] == [width]
    assert "Draft·page1/1" in words(document)
    assert "D2Radiusandulna126.00.05967.7" in words(document)
    fonts = [font.get_object() for font in document.pages[0]["/Resources"]["/Font"].values()]
    assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_a_warning_and_short_texts_keep_to_one_page_and_growth_takes_a_second(paper, language):
    short = reading(14, 16, indication="Short stature.", findings="No fracture.", impression="Normal for age.")
    grown = replace(short, growth=GrowthInputs(78, EXPOSURE, 160, 176))
    documents = [pdf(build_report(each), paper=paper, report_language=language) for each in (short, grown)]
    assert [len(document.pages) for document in documents] == [1, 2]


@pytest.mark.parametrize("lines", range(0, 16, 3))
def test_a_page_that_is_just_full_leaves_no_stray_line_on_the_next(lines):
    *_, last = pdf(build_report(reading(findings="A line.\n" * lines)), paper="Letter").pages
    assert "Joint by joint" in last.extract_text()


def test_the_identity_can_be_left_out_of_everything():
    report = build_report(FULL, anonymous=True)
    document = pdf(report)
    for output in (words(document) + str(document.metadata), report_text(report, "en")):
        for secret in ("Neill", "Ming", "王", "4711", "90210", "2016-03", "2026-03", "2025-01", "Riverside"):
            assert secret not in output
        assert "forming" not in output
        assert "leftoutwiththeidentity" in squeezed(output)
    assert (report.patient.id, report.study.instance_uid) == ("", "")


def test_markup_stays_text_and_a_missing_glyph_is_shown():
    markup = "<img/> <b>a</b> &amp; {0}"
    printed = words(pdf(build_report(reading(name=f"𠮷田^{markup}", findings=f"{markup}\0")), department=markup))
    assert printed.count(squeezed(markup)) >= 3
    assert "[U+20BB7]田" in printed
    assert "[U+0000]" in printed
    assert "thefontlacks" in printed


def test_long_texts_wrap_and_lose_nothing():
    findings = "Ж" * 3000 + "\n\n" + "word " * 2000 + "骨" * 5000
    printed = words(pdf(build_report(reading(name="Ω" * 3000, findings=findings)), department="Д" * 300))
    assert [printed.count(part) for part in ("Ж", "word", "骨", "Д")] == [3000, 2000, 5000, 300]
    assert printed.count("Ω") >= 3000


@pytest.mark.parametrize(
    ("of", "expected"),
    [
        (unscored(), "Noboneage"),
        (reading(found=None, assessment=None), "notbeenscored"),
        (unscored(refusal=Message("No hand."), final=FinalChoice(Origin.READER, months=100)), "8y4m"),
        (reading(1, 1, growth=GrowthInputs(50, EXPOSURE, reference=GrowthReference.CDC)), "outsidethereference"),
        (reading(228, 300, typed_earlier=(EarlierResult(date(2026, 3, 1), 228),)), "Follow-up"),
    ],
)
@pytest.mark.parametrize("anonymous", [False, True])
def test_any_reading_can_be_printed(of, expected, anonymous):
    assert expected in words(pdf(build_report(of, anonymous=anonymous)))


def test_the_logo(tmp_path):
    report, path = build_report(unscored()), tmp_path / "标志.png"
    with pytest.raises(ProductError, match="logo"):
        pdf(report, logo=str(path))
    Image.new("P", (3000, 600)).save(path)
    assert (500, 100) in [image.image.size for image in pdf(report, logo=str(path)).pages[0].images]


def test_pdfs_written_from_several_threads_keep_their_own_names():
    names = ["张伟", "李娜", "刘洋"]
    with ThreadPoolExecutor(3) as pool:
        printed = pool.map(lambda name: words(pdf(build_report(unscored(name=name)))), names)
    assert [[name for name in names if name in text] for text in printed] == [[name] for name in names]


@pytest.mark.parametrize("lines", [1, 12, 24, 36, 48])
def test_the_small_print_gets_no_page_of_its_own(lines):
    last = pdf(build_report(replace(FULL, findings="A finding.\n" * lines))).pages[-1].extract_text()
    assert "CHN worksheet" in last
    assert "weighted sum" in " ".join(last.split())
