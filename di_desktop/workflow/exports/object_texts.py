"""The words of a report's DICOM objects.

A signed version's objects always have the same UIDs, and DICOM forbids other content under them. Their words are
therefore fixed at signing, and follow neither the settings nor a later release.
"""

import re

from di_desktop.domain.identity import product_version
from di_desktop.records.record import ObjectTexts, SignedVersion
from di_desktop.reports.annotated import caption
from di_desktop.reports.report import Report
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import Language, translate

_LAST_FIRST_EDITION = "0.3.0"
_FIRST_LEGENDS: dict[Language, str] = {
    "en": "Circle: as found. Diamond and *: moved. Cross: excluded. !: see the warnings.",
    "zh_CN": "圆圈：自动定位；菱形和 *：已移动；叉号：已排除；!：见警示。",
}
_FIRST_TEXT = re.compile(
    r"[^\n]*[(（](?P<stamp>[^\n]*)[)）]\n.*?\n\n"
    r"(?P<summary>(?:Bone age: |骨龄：)[^\n]*\n[^\n]*).*?\n\n(?P<rest>.*)",
    re.S,
)
_FIRST_WARNING = re.compile("^(?:Warning: |警示：)")


def object_texts(report: Report, settings: Settings) -> ObjectTexts:
    """Returns today's words for a report."""
    language = settings.report_language
    lines, notes = (
        tuple(translate(message, language) for message in messages)
        for messages in (caption(report), (*report.warnings, *report.changes, *report.notes))
    )
    return ObjectTexts(language, lines, notes, settings.department, product_version())


def signed_texts(signed: SignedVersion, report: Report, settings: Settings) -> ObjectTexts | None:
    """Returns the words that a version was signed with. The first edition stored none, but its text has them all."""
    if signed.object_texts or not (parts := _FIRST_TEXT.match(signed.text)):
        return signed.object_texts
    language: Language = "en" if parts["stamp"].isascii() else "zh_CN"
    following, *_, notes = (block.splitlines() for block in parts["rest"].split("\n\n"))
    remarks = following if report.changes or _FIRST_WARNING.match(following[0]) else []
    lines = (parts["stamp"], *parts["summary"].splitlines(), *remarks, _FIRST_LEGENDS[language], notes[-1])
    comments = (*(_FIRST_WARNING.sub("", line) for line in remarks), *notes)
    return ObjectTexts(language, lines, comments, settings.department, _LAST_FIRST_EDITION)
