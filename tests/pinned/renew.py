"""Renews the pinned results, after new weights or an intended change of wording: `python -m tests.pinned.renew`."""

import json
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import di_desktop
from di_desktop.clinical.standards.rus_chn import RUS_CHN
from di_desktop.domain.follow_up import EarlierResult
from di_desktop.domain.growth import GrowthInputs
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice
from di_desktop.domain.signature import EDITION, Signature
from di_desktop.domain.standards import GREULICH_PYLE, Origin
from di_desktop.reports.build import build_report
from di_desktop.reports.text import report_text
from di_desktop.settings.folders import SAMPLE
from tests.reports.readings import EXPOSURE, placement, reading, rescored

FOLDER = Path(__file__).parent
SCORES = FOLDER / "sample_scores.json"


def sample_scores():
    return {roi["name"]: round(roi["score"], 2) for roi in di_desktop.assess(SAMPLE)["rois"]}


def report_texts():
    """By file name. They are made without the networks, so new weights do not change them."""
    staged = reading(
        100,
        sex=Sex.FEMALE,
        stages={"chn": {"radius": 6}, "rus_chn": dict.fromkeys(RUS_CHN.bones, 5)},
        final=FinalChoice(Origin.WORKSHEET, RUS_CHN.key),
    )
    followed = reading(
        150,
        growth=GrowthInputs(height_cm=148, height_date=EXPOSURE, mother_cm=162, father_cm=176),
        typed_earlier=(EarlierResult(date(2025, 3, 1), 130, GREULICH_PYLE, Origin.READER),),
        impression="Advanced bone age.",
    )
    edited = rescored(reading(), replace(placement(), excluded=frozenset({"dip4"})), pip2=180)
    reports = {
        "staged": build_report(staged),
        "followed": build_report(
            followed, signature=Signature("Dr Li", datetime(2026, 3, 14, 9, 30, tzinfo=UTC), edition=EDITION)
        ),
        "edited": build_report(edited, anonymous=True),
    }
    return {
        f"{name}.{language}.txt": report_text(report, language)
        for name, report in reports.items()
        for language in ("en", "zh_CN")
    }


if __name__ == "__main__":
    SCORES.write_text(json.dumps(sample_scores(), indent=2) + "\n", encoding="utf-8")
    for name, text in report_texts().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
