"""The PDF's pages."""

from collections.abc import Callable
from io import BytesIO
from threading import Lock
from typing import Any

from reportlab import rl_config
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate

from di_desktop.domain.identity import PRODUCT_NAME
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.radiograph import Radiograph
from di_desktop.reports.lettering import FONT
from di_desktop.reports.pdf import family, first_page, layout
from di_desktop.reports.pdf.typesetter import GREY, RULE, Typesetter
from di_desktop.reports.report import Report
from di_desktop.settings.preferences import Settings

MARGIN = 16 * mm
FOOTER_SIZE = 7
PAGE_COUNT = "page_count"
# reportlab's fonts keep a read position while they are embedded, so two PDFs cannot be written at once.
WRITING = Lock()
rl_config.useA85 = False  # Spelling the pictures out in ASCII takes long and makes them a quarter larger.


class _CountingCanvas(Canvas):  # type: ignore[misc]
    """Every footer shows a form, which gets the number of pages once that is known."""

    def save(self) -> None:
        count = self.getPageNumber() - 1
        self.beginForm(PAGE_COUNT, lowery=-FOOTER_SIZE)
        self.setFont(FONT, FOOTER_SIZE)
        self.setFillColor(GREY)
        self.drawString(0, 0, f" / {count}")
        self.endForm()
        super().save()


def report_pdf(report: Report, radiograph: Radiograph, settings: Settings) -> bytes:
    """In the settings' report language. Raises ProductError if their logo cannot be read."""
    with WRITING:
        return _write(first_page.TITLE, layout.story, _footer, report, radiograph, settings)


def family_pdf(report: Report, radiograph: Radiograph, settings: Settings) -> bytes:
    """Writes the family's page. Raises ProductError unless the report is signed and may be used."""
    with WRITING:
        return _write(family.TITLE, family.story, _disclaimer, report, radiograph, settings)


def _write(
    title: Message,
    story: Callable[[Report, Radiograph, Settings, Typesetter, float], list[Flowable]],
    footer: Callable[[Canvas, Report, Typesetter], None],
    report: Report,
    radiograph: Radiograph,
    settings: Settings,
) -> bytes:
    width, height = A4 if settings.paper == "A4" else LETTER
    setter, room = Typesetter(settings.report_language, width - 2 * MARGIN), height - 30 * mm

    def draw_footer(canvas: Canvas, _: Any) -> None:
        footer(canvas, report, setter)

    frame = Frame(MARGIN, 19 * mm, setter.width, room, 0, 0, 0, 0)
    file = BytesIO()
    BaseDocTemplate(
        file,
        pagesize=(width, height),
        pageTemplates=[PageTemplate(frames=[frame], onPage=draw_footer)],
        title=setter.string(title),
        author=settings.department,
        subject="",
        creator=PRODUCT_NAME,
        lang=settings.report_language.replace("_", "-"),
        initialFontName=FONT,
    ).build(story(report, radiograph, settings, setter, room), canvasmaker=_CountingCanvas)
    return file.getvalue()


def _footer(canvas: Canvas, report: Report, setter: Typesetter) -> None:
    """Whose report this is and its state, so that a loose page can be placed."""
    page = setter.string(msg("{stamp} · page {number}", stamp=report.stamp, number=canvas.getPageNumber()))
    whose = " · ".join(
        _shortened(setter.string(field.value), canvas, 0.3 * setter.width) for field in report.identity[:2]
    )
    if day := report.study.exposure_date:
        whose += f" · {day}"
    canvas.setStrokeColor(RULE)
    canvas.setLineWidth(0.4)
    canvas.line(MARGIN, 17 * mm, MARGIN + setter.width, 17 * mm)
    _disclaimer(canvas, report, setter)
    canvas.drawString(MARGIN, 13.5 * mm, whose)
    canvas.saveState()
    canvas.translate(MARGIN + setter.width - 10, 13.5 * mm)
    canvas.drawRightString(0, 0, page)
    canvas.doForm(PAGE_COUNT)
    canvas.restoreState()


def _disclaimer(canvas: Canvas, report: Report, setter: Typesetter) -> None:
    canvas.setFont(FONT, FOOTER_SIZE)
    canvas.setFillColor(GREY)
    canvas.drawString(MARGIN, 10 * mm, setter.string(report.disclaimer))


def _shortened(text: str, canvas: Canvas, width: float) -> str:
    kept = text[: int(width)]
    while canvas.stringWidth(kept, FONT, FOOTER_SIZE) > width:
        kept = kept[:-1]
    return text if kept == text else f"{kept}…"
