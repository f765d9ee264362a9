"""Writes the patient, the study, the display settings and the legend into the view's corners."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from di_desktop.domain.anatomy import GROUPS
from di_desktop.domain.assessment import Placement
from di_desktop.domain.reading import Reading
from di_desktop.records.record import Record
from di_desktop.reports.pictures import GROUP_COLOURS
from di_desktop.reports.wording import GROUP_NAMES, SEX_NAMES, figure, person_name
from di_desktop.ui.common import theme
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.viewer.canvas import Canvas
from di_desktop.ui.viewer.lettering import letter

_MARGIN = 8
_WIDTH_SHARE = 0.4


class CornerText(NamedTuple):
    text: str
    colour: str = theme.TEXT
    is_bold: bool = False


def patient_lines(record: Record, is_hidden: bool) -> list[CornerText]:
    patient = record.reading.patient
    sex = CornerText(say(SEX_NAMES[patient.sex]) if patient.sex else "")
    if is_hidden:
        return [CornerText(tr("Identity hidden"), theme.MUTED), sex]
    born = tr("Born {date}", date=patient.birth_date) if patient.birth_date else ""
    return [
        CornerText(person_name(patient.name) or record.file_name, is_bold=True),
        CornerText(patient.id),
        CornerText(born),
        sex,
    ]


def study_lines(reading: Reading, is_hidden: bool) -> list[CornerText]:
    study = reading.study
    texts = (study.institution, study.description, study.accession_number, str(study.exposure_date or ""))
    return [] if is_hidden else list(map(CornerText, texts))


def series_lines(reading: Reading, is_hidden: bool) -> list[CornerText]:
    study = reading.study
    laterality = tr("Laterality {side}", side=study.laterality) if study.laterality else ""
    return [
        CornerText("" if is_hidden else study.series_description),
        CornerText(study.modality),
        CornerText(laterality),
    ]


def display_lines(canvas: Canvas, warning_count: int) -> list[CornerText]:
    if canvas.radiograph is None:
        return []
    levels, degrees = canvas.levels, round(canvas.camera.degrees) % 360
    width, level = levels.high - levels.low, (levels.high + levels.low) / 2
    form = ".0f" if width >= 100 else ".2f"
    zoom = canvas.camera.zoom * canvas.devicePixelRatioF()
    return [
        CornerText(tr("Warnings in the report: {count}", count=warning_count) if warning_count else "", theme.WARNING),
        CornerText(tr("Lossy compression") if canvas.radiograph.is_lossy else "", theme.DANGER),
        CornerText(tr("Greys inverted") if canvas.is_inverted else ""),
        CornerText(tr("Turned {degrees}°", degrees=degrees) if degrees else ""),
        CornerText(say(levels.name)),
        CornerText(tr("W {width}  L {level}", width=figure(width, form), level=figure(level, form))),
        CornerText(tr("Zoom {share}", share=figure(zoom, ".0%"))),
    ]


def legend_lines(placement: Placement, outside: set[str], has_flags: bool) -> list[CornerText]:
    return [
        CornerText(tr("* moved by the reader") if placement.moved else ""),
        CornerText(tr("× excluded") if placement.excluded - outside else ""),
        CornerText(tr("× outside the image") if placement.excluded & outside else ""),
        CornerText(tr("! check this joint") if has_flags else ""),
    ]


def group_lines() -> list[CornerText]:
    return [CornerText(f"{say(GROUP_NAMES[group])}  {group}", theme.for_text(GROUP_COLOURS[group])) for group in GROUPS]


def bottom_right_area(painter: QPainter, view: QRectF, lines: Iterable[CornerText]) -> QRectF:
    """Returns what these lines would cover in that corner."""
    texts, metrics = [line.text for line in lines if line.text], painter.fontMetrics()
    width = min(max(map(metrics.horizontalAdvance, texts)), _WIDTH_SHARE * view.width())
    return QRectF(
        view.bottomRight() - QPointF(width + _MARGIN, len(texts) * metrics.height() + _MARGIN), view.bottomRight()
    )


def paint_corner(
    painter: QPainter, view: QRectF, lines: Iterable[CornerText], right: bool, bottom: bool, share: float = _WIDTH_SHARE
) -> None:
    """Cuts each line to that share of the view's width."""
    shown, metrics = [line for line in lines if line.text], painter.fontMetrics()
    x = view.right() - _MARGIN if right else view.left() + _MARGIN
    top = view.bottom() - _MARGIN - len(shown) * metrics.height() if bottom else view.top() + _MARGIN
    for number, line in enumerate(shown):
        text = metrics.elidedText(
            " ".join(line.text.splitlines()), Qt.TextElideMode.ElideRight, int(view.width() * share)
        )
        letter(painter, text, line.colour, QPointF(x, top + number * metrics.height()), right, line.is_bold)
