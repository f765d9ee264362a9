import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfReader

from di_desktop.domain.errors import ProductError
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.growth import GrowthInputs, GrowthReference
from di_desktop.domain.messages import Message
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.domain.signature import EDITION, Signature
from di_desktop.reports.build import build_report
from di_desktop.reports.pdf import report_pdf
from di_desktop.reports.text import report_text
from di_desktop.settings.documents import SECTIONS, DocumentSettings
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import translate
from tests.growth_cases import CASES, early_puberty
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
SIGNATURE = Signature("Dr Li", datetime(2026, 3, 14, 9, 30, tzinfo=timezone(timedelta(hours=8))), edition=EDITION)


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
def test_an_ordinary_report_has_two_pages_and_only_embedded_fonts(paper, width):
    document = pdf(build_report(reading()), paper=paper)
    assert [round(page.mediabox.width) for page in document.pages] == [width, width]
    assert "Draft·page1/2" in words(document)
    assert "D2Radiusandulna10y6m(126.0)0.05967.7" in words(document)
    fonts = [font.get_object() for font in document.pages[0]["/Resources"]["/Font"].values()]
    assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("language", ["en", "zh_CN"])
@pytest.mark.parametrize("case", CASES)
def test_the_first_page_holds_all_that_the_referrer_needs_and_every_page_names_the_child(case, paper, language):
    hand, earlier = CASES[case]()
    hand = replace(hand, indication="Short stature.", findings="No fracture.", impression="As expected.")
    report = build_report(hand, earlier=earlier, signature=SIGNATURE)
    document = pdf(report, paper=paper, report_language=language)
    pages = [squeezed(page.extract_text()) for page in document.pages]
    values = (
        field.value for field in (report.examination, *report.main_results, *report.comparison, *report.free_text)
    )
    for message in (report.headline, report.conclusion, *values, *report.warnings, *report.signing):
        assert squeezed(translate(message, language)) in pages[0]
    assert (len(document.pages[0].images), "0.059" in pages[0], len(pages) <= 3) == (1, False, True)
    assert all("PID-4711" in page and hand.patient.name.split("^")[0] in page for page in pages)
    assert "2026-03-1409:30" in pages[0]
    assert "+08" not in pages[0]


def test_long_findings_leave_the_impression_on_the_first_page():
    first = pdf(
        build_report(reading(indication="Why. " * 900, findings="A line.\n" * 200, impression="The gist."))
    ).pages[0]
    assert "The gist." in first.extract_text()


@pytest.mark.parametrize("chosen", [(), *((section,) for section in SECTIONS)])
def test_a_site_chooses_its_sections_but_keeps_the_identity_the_warnings_and_the_signature(chosen):
    report = build_report(FULL, signature=SIGNATURE)
    document = pdf(report, documents=DocumentSettings(sections=chosen))
    printed = words(document)
    marks = {
        "growth": "canmislead",
        "follow_up": "Follow-up",
        "joints": "Jointbyjoint",
        "stages": "CHNworksheet",
        "method": "weightedsum",
    }
    assert tuple(section for section in SECTIONS if marks[section] in printed) == chosen
    assert len(document.pages) == 1 + len(chosen)
    for message in (
        *report.warnings,
        *report.changes,
        *report.signing,
        *(field.value for field in report.identity[1:]),
    ):
        assert squeezed(str(message)) in printed


def test_an_anonymous_report_gives_no_date_of_a_visit_of_menarche_or_of_treatment():
    for hand, earlier in (early_puberty(), CASES["short_boy"]()):
        report = build_report(hand, earlier=earlier, signature=SIGNATURE, anonymous=True)
        assert not re.search(r"20\d\d-\d\d", words(pdf(report)) + report_text(report, "en"))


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
