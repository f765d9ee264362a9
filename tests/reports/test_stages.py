"""Reports whose age comes from stages."""

from dataclasses import replace
from datetime import UTC, date, datetime
from io import BytesIO

import pytest
from pypdf import PdfReader

from di_desktop.clinical.follow_up import result_of
from di_desktop.clinical.standards.confirming import confirmed
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.patient import Sex
from di_desktop.domain.quality import Fault
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.domain.signature import EDITION, Signature
from di_desktop.reports.build import build_report
from di_desktop.reports.pdf.document import report_pdf
from di_desktop.reports.text import report_text
from di_desktop.settings.preferences import Settings
from tests.reports.readings import automatic, finished, placement, radiograph, reading
from tests.workflow.day import pdf_text

SIGNATURE = Signature("Dr Li", datetime(2026, 3, 14, 9, 30, tzinfo=UTC), "Dr Rao", edition=EDITION)
CORRECTED = confirmed(automatic(), "rus_chn", "radius", 8)
ON_RUS_CHN = FinalChoice(standard="rus_chn")
LAST_YEAR = date(2025, 3, 14)


def text_of(staged, **more):
    return report_text(build_report(staged, **more), "en")


def test_the_text_says_who_set_each_stage_and_gives_each_age_its_difference():
    text = text_of(CORRECTED)
    assert "13 y 0 m (RUS-CHN standard for boys, staged automatically, with 1 of 13 bones set by the reader)" in text
    assert "RUS-CHN stages set by the reader: Radius stage 7(0)\n" in text
    assert "Automatic RUS-CHN stages: Ulna stage 6, Metacarpal I stage 6(0)," in text
    assert "RUS-CHN total: 548\n" in text
    assert "Difference: 8 months ahead" in text
    assert "(150.0 months), Greulich-Pyle, 2 months ahead" in text
    assert "Normal (borderline), by convention" in text
    assert not any(word in text for word in ("TW3", "\nCHN age", "z-score", "Warning"))


def test_proposed_stages_do_not_crowd_a_greulich_pyle_report():
    text = text_of(automatic("greulich_pyle"))
    assert not any(word in text for word in ("TW3", "RUS-CHN age:", "stage"))


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_an_ordinary_report_has_its_stages_on_the_second_and_last_page(language, paper):
    report = build_report(replace(CORRECTED, impression="Bone age as expected."), signature=SIGNATURE)
    pdf = report_pdf(report, radiograph(), Settings(report_language=language, paper=paper))
    assert ["7(0)" in page.extract_text() for page in PdfReader(BytesIO(pdf)).pages] == [False, True]
    assert "7(0) 118" in pdf_text(pdf)
    assert "6* 116" in pdf_text(pdf)


def test_every_worksheet_that_the_reader_worked_on_is_printed_and_no_other():
    staged = confirmed(confirmed(automatic("greulich_pyle"), "rus_chn", "radius", 9), "chn", "hamate", 5)
    text = pdf_text(report_pdf(build_report(staged), radiograph(), Settings()))
    assert (text.count(" worksheet"), text.count("(automatic)"), "TW3" in text) == (2, 12, False)
    text = pdf_text(report_pdf(build_report(confirmed(staged, "tw3_rus", "ulna", 7)), radiograph(), Settings()))
    assert text.count(" worksheet") == 3


@pytest.mark.parametrize(
    ("without", "cause"),
    [
        (automatic(placed=replace(placement(), excluded=frozenset({"mcp3"}))), "RUS-CHN age: None while one of its"),
        (automatic("tw3_rus", stage=0, sex=Sex.FEMALE), "is below the standard's table"),
        (reading(26, 30, final=ON_RUS_CHN), "no stages are proposed under a bone age of 2 y 6 m"),
        (reading(26, 30, final=FinalChoice(standard="chn")), "no stages are proposed under a bone age of 2 y 6 m"),
        (reading(final=ON_RUS_CHN), "the model that scored this hand proposes no stages"),
    ],
)
@pytest.mark.parametrize("anonymous", [False, True])
def test_the_report_says_why_greulich_pyle_leads(without, cause, anonymous):
    (warning,) = map(str, build_report(without, anonymous=anonymous).warnings)
    assert cause in warning
    assert warning.endswith("The Greulich-Pyle age is reported instead.")


def last_year(staged):
    return replace(result_of(staged), exposure_date=LAST_YEAR)


def series(section):
    return [str(each.name) for each in section.chart.series]


def test_follow_up_takes_the_age_in_todays_standard_though_it_was_not_the_final_one():
    earlier = last_year(automatic("greulich_pyle", months=120, stage=6))
    section = build_report(automatic(), earlier=[earlier]).follow_up
    gain, then = section.visits[-1].gain, earlier.by("rus_chn").months
    assert (gain.standard, gain.per_year) == ("rus_chn", pytest.approx((152.3 - then) / 12))
    assert str(section.studies.rows[0][3]) == "RUS-CHN, AI, its final age: 10 y 0 m by Greulich-Pyle"
    assert series(section) == ["Same age", "RUS-CHN"]
    assert [12 * point.y for point in section.chart.series[-1].points] == pytest.approx([then, 152.3])


def test_follow_up_falls_back_on_a_standard_that_both_hold_and_names_it():
    section = build_report(automatic(), earlier=[last_year(reading(132))]).follow_up
    assert str(section.studies.rows[-1][4]) == "1.5 ± 1.4 years by Greulich-Pyle since 2025-03-14"
    assert series(section) == ["Same age", "-2 SD", "+2 SD", "Greulich-Pyle"]
    assert [12 * point.y for point in section.chart.series[-1].points] == pytest.approx([132, 150])


def test_the_readers_own_age_counts_in_its_standard_and_the_networks_does_not():
    earlier = last_year(reading(100, final=FinalChoice(Origin.READER, months=138.0)))
    assert build_report(reading(150), earlier=[earlier]).follow_up.visits[-1].gain.per_year == pytest.approx(1)


def test_no_bands_are_drawn_behind_another_standards_points():
    section = build_report(reading(), earlier=[EarlierResult(LAST_YEAR, 120, "rus_chn")]).follow_up
    assert (series(section), section.visits[-1].gain) == (["Same age", "RUS-CHN", "Greulich-Pyle"], None)


def test_a_report_of_the_first_edition_gains_nothing():
    stages = {"rus_chn": finished(reading()).stages["rus_chn"]}
    old = reading(150, 148, stages=stages, final=FinalChoice(Origin.WORKSHEET, "rus_chn"))
    earlier = [EarlierResult(LAST_YEAR, 138)]
    now, then = (
        build_report(old, earlier=earlier, signature=replace(SIGNATURE, edition=each)) for each in (EDITION, 1)
    )
    assert now.verdict.category == "normal"
    assert now.follow_up.visits[-1].gain
    assert (then.verdict, then.follow_up.visits[-1].gain, then.stages) == (None, None, ())
    assert "TW3" not in report_text(then, "en")


@pytest.mark.parametrize(("standard", "paper"), [("greulich_pyle", "Letter"), ("rus_chn", "A4")])
def test_a_fault_of_the_image_keeps_the_signature_on_the_first_page(standard, paper):
    hand = automatic(standard, impression="Bone age as expected.")
    hand = replace(hand, assessment=replace(hand.assessment, faults=(Fault.STRIPES, Fault.OVERLAY)))
    pdf = report_pdf(build_report(hand, signature=SIGNATURE), radiograph(), Settings(paper=paper))
    assert ["Signed by" in page.extract_text() for page in PdfReader(BytesIO(pdf)).pages] == [True, False]
