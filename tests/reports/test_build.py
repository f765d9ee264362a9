from dataclasses import replace
from datetime import UTC, date, datetime

import msgspec
import pytest

from di_desktop.clinical.standards.chn import CHN
from di_desktop.clinical.standards.rus_chn import RUS_CHN
from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.geometry import Point
from di_desktop.domain.growth import GrowthInputs, HeightUnit
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex, StatedAge
from di_desktop.domain.reading import FinalChoice, Origin, Reading
from di_desktop.domain.signature import Signature, Withdrawal
from di_desktop.domain.standards import GREULICH_PYLE
from di_desktop.reports.build import build_report
from di_desktop.reports.identity import with_free_text
from di_desktop.reports.text import report_text
from di_desktop.reports.wording import age_text, person_name
from tests.reports.readings import EXPOSURE, placement, proportional_fits, reading, rescored, unscored

NOON = datetime(2026, 3, 15, 12, tzinfo=UTC)


def text(of, **options):
    return report_text(build_report(of, **options), "en")


def warnings(of):
    return " ".join(map(str, build_report(of).warnings))


def with_patient(of, **changes):
    patient = replace(of.patient, **changes)
    return replace(of, patient=patient, header_patient=patient)


@pytest.mark.parametrize(
    ("months", "words"), [(126, "10 y 6 m"), (131.6, "11 y 0 m"), (0.2, "0 y 0 m"), (-1, "0 y 0 m")]
)
def test_ages_are_years_and_months(months, words):
    assert str(age_text(months)) == words


def test_names_in_several_scripts():
    assert person_name("Wang^Xiaoming^^=王^小明=") == "Wang Xiaoming / 王小明"


def test_an_ordinary_hand():
    report = build_report(reading(126, 120))
    assert (report.warnings, report.changes, report.free_text, report.growth, report.follow_up) == (
        (),
        (),
        (),
        None,
        None,
    )
    assert (report.bone_age_months, report.verdict.z, report.chn.total) == (126, 0.03, 671)
    chn_scores = [row.chn_score for row in report.rois if row.chn_score is not None]
    assert (len(report.rois), len(chn_scores), round(sum(chn_scores))) == (17, 11, 671)
    assert [plot.point.y for plot in report.fit_plots] == pytest.approx(chn_scores, abs=0.11)
    for words in (
        "10 y 6 m (Greulich-Pyle standard for boys, read automatically by AI)",
        "Normal",
        "not a second opinion",
    ):
        assert words in report_text(report, "en")


@pytest.mark.parametrize(
    ("of", "words"),
    [
        (reading(100, 120), "Delayed"),
        (reading(144, 120), "Normal (borderline)"),
        (reading(14, 16), "No verdict under 2 years of age"),
        (reading(216, 168), "Advanced; skeletally mature"),
        (reading(215, 204), "Normal"),
        (reading(204, 200, Sex.FEMALE), "No verdict: there are no norms for this age; skeletally mature"),
        (
            with_patient(reading(), birth_date=None, stated_age=StatedAge(120, True)),
            "No verdict without an exact chronological age",
        ),
    ],
)
def test_conclusions(of, words):
    assert str(build_report(of).conclusion) == words


def test_beyond_the_table_the_difference_is_given():
    assert "Difference: 2 y 6 m behind" in text(reading(180, 210))


def test_the_readers_age_is_final_and_the_networks_stays_on_record():
    words = text(reading(final=FinalChoice(Origin.READER, RUS_CHN.key, 100)))
    assert "Bone age: 8 y 4 m (RUS-CHN standard for boys, entered by the reader)" in words
    assert "Automatic (AI) bone age: 10 y 6 m (126.0 months), Greulich-Pyle" in words
    assert "Difference: 1 y 8 m behind" in words
    assert "z-score" not in words


def test_a_refused_image_has_no_age_until_the_reader_gives_one():
    refused = unscored(refusal=Message("No hand."))
    report = build_report(refused)
    assert (report.final, report.rois, str(report.basis)) == (None, (), "No hand.")
    manual = replace(refused, final=FinalChoice(Origin.READER, months=100))
    assert build_report(manual).verdict.category == "delayed"
    assert "could not read this image: No hand." in warnings(manual)


def test_figures_of_another_sex_or_hand_are_never_shown():
    for stale in (replace(reading(), standard_sex=Sex.FEMALE), replace(reading(), placement=placement(up=(1, 0)))):
        report = build_report(stale)
        assert (report.is_pending, report.final, report.chn.total, report.rois[0].months) == (True, None, None, None)


def test_moved_and_excluded_rois():
    placed = replace(placement().with_centre("pip3", Point(400, 200)), excluded=frozenset({"mcp5"}))
    assert "rescore is pending" in warnings(reading(placement=placed))
    edited = rescored(reading(), placed, pip3=142)
    words = text(edited)
    assert "Moved by the reader: B3 (PIP joint III)." in words
    assert "Excluded by the reader: C5 (MCP joint V). The AI bone age rests on the other joints." in words
    assert "Automatic (AI) bone age: 10 y 7 m (127.0 months)" in words
    assert "Before the edits: 10 y 6 m (126.0 months)" in words
    assert "CHN age: None while one of its bones is excluded" in words
    assert warnings(edited) == ""


def test_disagreeing_and_off_joint_rois():
    odd = rescored(reading(), placement(), dip5=40, carpus=110)
    scores = list(odd.assessment.scores)
    scores[INDEX["ip1"]] = replace(scores[0], months=126, is_off_joint=True)
    odd = replace(odd, assessment=replace(odd.assessment, scores=tuple(scores)))
    assert "far from the other joints: A5 (DIP joint V)." in warnings(odd)
    assert "unreliable: A1 (IP joint I)." in warnings(odd)
    assert "Carpus: 9 y 2 m, Greulich-Pyle; -1 y 4 m from the other joints" in text(odd)


@pytest.mark.parametrize(
    ("of", "words"),
    [
        (reading(image_warnings=(Message("Raw data."),)), "Raw data."),
        (reading(placed=replace(placement(), warnings=(Message("Two hands."),))), "Two hands."),
        (reading(placed=replace(placement(), by_reader=True)), "the reader placed the ROIs"),
        (reading(20, 30), "bone age is under 2 years"),
        (
            with_patient(reading(), stated_age=StatedAge(84, True)),
            "age of 7 y (whole years only), but the dates give 10 y 0 m",
        ),
        (reading(calendar_months=-1), "birth is after the exposure"),
        (reading(final=FinalChoice(Origin.WORKSHEET, CHN.key)), "incomplete"),
        (reading(final=FinalChoice(Origin.READER, months=1260)), "out of range"),
    ],
)
def test_warnings_reach_the_text(of, words):
    assert words in warnings(of)
    assert words in text(of)


def test_corrections_and_another_standard_are_told():
    before = reading()
    corrected = replace(before, header_patient=replace(before.patient, sex=None, birth_date=None))
    assert "not taken from the file: sex, date of birth." in text(corrected)
    other = replace(before, standard_sex=Sex.MALE, patient=replace(before.patient, sex=Sex.FEMALE))
    assert "standard of another sex (Male) than the one on record (Female)" in text(other)


def test_the_fits_are_named():
    assert "this site's own graded hands (Ward 7)" in text(
        reading(fits=replace(proportional_fits(), name="Ward 7", is_site=True))
    )
    assert "no CHN fits" in text(reading(fits=None))


def test_draft_signed_amended_and_withdrawn():
    assert "draft" in text(reading())
    signature = Signature("Dr Ito", NOON, "Dr Roy", 2, 1, "Wrong height")
    words = text(reading(), signature=signature)
    assert "draft" not in words.lower()
    assert "Signed by Dr Ito on 2026-03-15 12:00. Version 2.\nReviewed by Dr Roy.\nIt replaces version 1." in words
    withdrawn = text(reading(), signature=replace(signature, withdrawal=Withdrawal("Dr Ito", NOON, "Wrong child")))
    assert withdrawn.startswith("Bone age report (Withdrawn)")


def test_growth_in_inches():
    words = text(reading(159, 156, growth=GrowthInputs(60 * 2.54, EXPOSURE, 160, 176, unit=HeightUnit.INCH)))
    assert "Predicted adult height: 67.4 in (64.9 in to 69.9 in)" in words
    assert "Target height: 68.7 in" in words


def test_follow_up_joint_by_joint():
    before = EarlierResult(
        date(2025, 3, 14), 111, GREULICH_PYLE, Origin.NETWORKS, (106, 116), "old", (None, *[111] * 16)
    )
    section = build_report(reading(), earlier=[before]).follow_up
    assert str(section.studies.rows[1][-1]) == "1.2 ± 1.1 years since 2025-03-14 (across model versions)"
    assert [list(map(str, row)) for row in section.joints.rows[:2]] == [
        ["A5", "–", "126", "–"],
        ["A4", "111", "126", "+15"],
    ]
    assert section.chart.series[-1].points == ((9, 9.25), (10, 10.5))


def test_a_full_reading_survives_json():
    full = reading(
        growth=GrowthInputs(140, EXPOSURE, confirmed_cm=(140,)),
        typed_earlier=(EarlierResult(date(2025, 1, 1), 100),),
        stages={"chn": {"radius": 6}},
    )
    assert build_report(msgspec.json.decode(msgspec.json.encode(full), type=Reading)) == build_report(full)


@pytest.mark.parametrize(
    ("raw", "shown"),
    [("=王^明", "王明"), ("==わん^みん", "わん みん"), ("Doe^Sam==", "Doe Sam"), ("=IF(A1=1)^X", "=IF(A1=1) X")],
)
def test_names_as_they_are_printed(raw, shown):
    assert str(build_report(reading(name=raw)).identity[0].value) == shown


def test_a_birth_on_the_day_of_the_exposure_is_a_placeholder():
    report = build_report(reading(calendar_months=0))
    assert report.calendar_age is None
    assert "placeholder" in str(report.warnings[0])


def test_an_anonymous_report_quotes_nothing_that_was_typed_or_came_with_the_file():
    told = reading(
        name="Okafor-Smith^Zoë",
        indication="Referred by her aunt, Mrs Adeyemi.",
        findings="Zoe Okafor, compared with 9 January 2025.",
        impression="As on 2025-01-09.",
        typed_earlier=(EarlierResult(date(2025, 1, 9), 100),),
        image_warnings=(msg("{cause} See {date}.", cause=msg("Odd: {name}.", name="ZOE_O"), date=date(2025, 1, 9)),),
    )
    same_day = datetime(2026, 3, 14, 12, tzinfo=UTC)
    signature = Signature("Dr Ito", same_day, "", 2, 1, "Not Zoe's twin", Withdrawal("Dr Roy", same_day, "Is Ada's"))
    words = text(told, signature=signature, anonymous=True)
    for secret in ("zoe", "okafor", "adeyemi", "january", "2025", "2026", "twin", "ada"):
        assert secret not in words.lower()
    assert "Warning: Odd: […]. See […]." in words
    assert "Withdrawn by Dr Roy. Do not use this report.\nSigned by Dr Ito. Version 2.\nIt replaces version 1." in words
    assert "findings and impression are left out" in words


def test_an_anonymous_report_keeps_the_figures_and_terms_of_its_warnings():
    odd = rescored(with_patient(reading(), stated_age=StatedAge(84, True)), placement(), dip5=40)
    odd = replace(odd, growth=GrowthInputs(201.5, EXPOSURE), image_warnings=(msg("Is {modality}.", modality="CT"),))
    plain, anonymous = build_report(odd), build_report(odd, anonymous=True)
    assert len(plain.warnings) == 4
    assert (anonymous.warnings, anonymous.notes) == (plain.warnings, plain.notes)


def test_an_id_that_looks_like_a_figure_is_withheld():
    of = with_patient(reading(image_warnings=(msg("{id} has {count}.", id="4711", count=2),)), id="4711")
    assert str(build_report(of, anonymous=True).warnings[0]) == "[…] has 2."


def test_free_text_that_is_added_to_an_anonymous_report_stays_as_written():
    of = reading(name="No^Min", findings="No fracture.")
    assert "fracture" not in text(of, anonymous=True)
    words = report_text(with_free_text(build_report(of, anonymous=True), of), "en")
    assert "Findings: No fracture." in words
    assert "may identify the patient" in words
    assert "left out with the identity" not in words
