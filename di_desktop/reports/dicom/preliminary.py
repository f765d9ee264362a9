"""The pictures and the PDF of a result that nobody has reviewed.

They are built from a short list of what may be said, so that nothing which the report gains later slips into them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.platypus import SimpleDocTemplate, Spacer

from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.annotated import LEGEND, captioned
from di_desktop.reports.dicom.figures import Figures
from di_desktop.reports.orders import without_orders
from di_desktop.reports.pdf import typesetter
from di_desktop.reports.pdf.document import MARGIN, WRITING
from di_desktop.reports.pdf.typesetter import ALERT, ALERT_TINT, Typesetter, box, image, jpeg
from di_desktop.reports.pictures import FONT_PATH, Picture
from di_desktop.reports.remarks import NOT_A_DEVICE
from di_desktop.reports.report import Field, Report
from di_desktop.reports.text import field_lines
from di_desktop.reports.wording import calendar_age_text, interval_text
from di_desktop.settings.preferences import Settings
from di_desktop.settings.translation import Language, translate

STAMP = msg("Preliminary, not reviewed")
_AWAITS_REPORT = msg("No physician has looked at this result. The signed report replaces it.")
_BANNER_HEIGHT, _BANNER_COLOUR = 64, "#FFC933"


def without_verdict(figures: Figures, report: Report) -> Figures:
    """Keeps the ages and the leading standard's total. It leaves out each judgement, and each bone's own figures."""
    leading = report.final and report.final.standard
    notes = (STAMP, _AWAITS_REPORT, *map(without_orders, report.warnings), NOT_A_DEVICE)
    return Figures(
        figures.final_months,
        figures.calendar_age_months,
        staged={key: replace(each, stages=()) for key, each in figures.staged.items() if key == leading},
        notes=tuple(translate(note, figures.language) for note in notes),
        language=figures.language,
    )


def result_picture(hand: Picture, report: Report, language: Language) -> Picture:
    lines = (*field_lines(_results(report)), *_warnings(report.warnings), LEGEND, _AWAITS_REPORT, NOT_A_DEVICE)
    return _under_banner(captioned(hand, lines, language), language)


def notice_picture(reason: Message, warnings: Sequence[Message], language: Language) -> Picture:
    """Says why a hand has no age. It shows no radiograph, because there may be none that can be decoded."""
    lines = (msg("No automatic (AI) bone age was given."), reason, *_warnings(warnings), NOT_A_DEVICE)
    return _under_banner(captioned(np.zeros((1, 1, 3), np.uint8), lines, language), language)


def result_pdf(hand: Picture, report: Report, settings: Settings) -> bytes:
    width, height = A4 if settings.paper == "A4" else LETTER
    setter, file = Typesetter(settings.report_language, width - 2 * MARGIN - 12), BytesIO()
    with WRITING:
        stamp = [*setter.text(STAMP, typesetter.ALERT_LEAD), *setter.text(_AWAITS_REPORT, typesetter.WARNING)]
        story = [
            *setter.text(msg("Automatic (AI) bone age"), typesetter.TITLE),
            Spacer(0, 3 * mm),
            box(stamp, setter.width, ALERT, ALERT_TINT),
            Spacer(0, 3 * mm),
            setter.fields(report.identity, setter.width, 48 * mm),
            Spacer(0, 3 * mm),
            setter.fields(_results(report), setter.width, 48 * mm),
            *setter.texts(_warnings(report.warnings), typesetter.WARNING),
            Spacer(0, 4 * mm),
            image(jpeg(hand), setter.width, 125 * mm),
            Spacer(0, 2 * mm),
            *setter.texts((LEGEND, NOT_A_DEVICE), typesetter.SMALL),
        ]
        SimpleDocTemplate(
            file,
            pagesize=(width, height),
            **dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN),
            title=setter.string(STAMP),
            author=settings.department,
            subject="",
            creator=PRODUCT_NAME,
            lang=settings.report_language.replace("_", "-"),
        ).build(story)
    return file.getvalue()


def _results(report: Report) -> list[Field]:
    interval = report.final.interval_months if report.final else None
    return [
        Field(msg("Bone age"), msg("{label} ({name})", label=report.headline, name=report.basis)),
        *([Field(msg("90% interval"), interval_text(interval))] if interval else []),
        Field(msg("Chronological age"), calendar_age_text(report.calendar_age)),
    ]


def _warnings(warnings: Iterable[Message]) -> Iterable[Message]:
    return field_lines(Field(msg("Warning"), without_orders(warning)) for warning in warnings)


def _under_banner(picture: Picture, language: Language) -> Picture:
    banner = Image.new("RGB", (picture.shape[1], _BANNER_HEIGHT), _BANNER_COLOUR)
    font, centre = ImageFont.truetype(FONT_PATH, 36), (banner.width / 2, banner.height / 2)
    ImageDraw.Draw(banner).text(centre, translate(STAMP, language), "black", font, anchor="mm")
    return np.concatenate([np.asarray(banner), picture])
