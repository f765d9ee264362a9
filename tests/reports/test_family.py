import re
from dataclasses import replace
from datetime import date
from io import BytesIO

import pytest
from pypdf import PdfReader

from di_desktop.domain.conclusion import Conclusion
from di_desktop.domain.errors import ProductError
from di_desktop.domain.growth import GrowthInputs, Treatment
from di_desktop.domain.patient import StatedAge
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.reports.build import build_report
from di_desktop.reports.family import family_page
from di_desktop.reports.pdf import family_pdf
from di_desktop.settings.preferences import Settings
from tests.growth_cases import CASES
from tests.reports.readings import EXPOSURE, automatic, radiograph, reading, unscored
from tests.reports.test_pdf import SIGNATURE

HEIGHTS = GrowthInputs(142, EXPOSURE, 160, 176)
TREATED = replace(HEIGHTS, treatment=Treatment.GROWTH_HORMONE, treatment_start=date(2025, 4, 1))
JARGON = (
    r"Greulich|CHN|\bSD\b|percentile|ROI|\bAI\b|score|Tanner|[Mm]enarche|hormone|[Aa]bnormal|P97|Bayley|Private|"
    r"百分位|标准差|异常|激素|初潮"
)


def text_of(report, **settings):
    (page,) = PdfReader(BytesIO(family_pdf(report, radiograph(), Settings(**settings)))).pages
    return " ".join(page.extract_text().split())


@pytest.mark.parametrize(("language", "paper"), [("en", "Letter"), ("zh_CN", "A4")])
@pytest.mark.parametrize("case", CASES)
def test_the_page_is_one_page_without_jargon_or_the_readers_text(case, language, paper):
    hand, earlier = CASES[case]()
    hand = replace(hand, impression="Private.", indication="Private.", conclusion=Conclusion(6, True))
    text = text_of(build_report(hand, earlier=earlier, signature=SIGNATURE), report_language=language, paper=paper)
    assert re.findall(JARGON, text) == []
    assert "PID-4711" in text
    assert ("About 6 months after" if language == "en" else "后约 6 个月") in text


@pytest.mark.parametrize(
    ("hand", "is_given"),
    [
        (reading(growth=HEIGHTS), True),
        (automatic(growth=HEIGHTS), True),
        (automatic("tw3_rus", growth=HEIGHTS), True),
        (reading(growth=TREATED), False),
        (reading(156, growth=HEIGHTS), False),
        (reading(96, growth=HEIGHTS), False),
        (automatic(calendar_months=130, growth=HEIGHTS), False),
        (automatic("tw3_rus", calendar_months=110, growth=HEIGHTS), False),
    ],
)
def test_the_adult_height_is_one_range_and_needs_the_reader_under_treatment_or_an_abnormal_age(hand, is_given):
    plain, added = (
        text_of(build_report(each, signature=SIGNATURE))
        for each in (hand, replace(hand, conclusion=Conclusion(adds_adult_height=True)))
    )
    assert [len(re.findall(r"\d+ to \d+ cm", text)) for text in (plain, added)] == [is_given, 1]
    assert "Next check" not in plain


def test_odd_readings_and_long_names_keep_to_the_page():
    hand = unscored(name="Ω" * 2000, final=FinalChoice(Origin.READER, months=0))
    hand = replace(hand, patient=replace(hand.patient, birth_date=None, stated_age=StatedAge(120, True)))
    assert "10 years Bone age 0 months" in text_of(build_report(hand, signature=SIGNATURE), department="Д" * 300)
    anonymous = text_of(build_report(reading(growth=HEIGHTS), signature=SIGNATURE, anonymous=True))
    assert not re.search("Okafor|4711|2026", anonymous)


@pytest.mark.parametrize(
    ("hand", "reassures"),
    [
        (reading(), True),
        (reading(156), False),
        (reading(96), False),
        (automatic("tw3_rus", calendar_months=110), False),
    ],
)
def test_only_a_normal_bone_age_is_called_a_matter_of_pace(hand, reassures):
    meaning = family_page(build_report(hand, signature=SIGNATURE)).meaning
    assert any("at their own pace" in str(sentence) for sentence in meaning) is reassures


def test_a_draft_has_no_page():
    with pytest.raises(ProductError, match="needs a signed report"):
        family_page(build_report(reading()))
