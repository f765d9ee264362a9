"""An audit as a PDF."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, CondPageBreak, Flowable, Frame, PageTemplate, Spacer

from di_desktop.domain.identity import PRODUCT_NAME, product_version
from di_desktop.reports.audit.build import TITLE, Audit
from di_desktop.reports.audit.pdf_plot import PlotDrawing
from di_desktop.reports.audit.section import Section
from di_desktop.reports.lettering import FONT
from di_desktop.reports.pdf import typesetter as look
from di_desktop.reports.pdf.document import FOOTER_SIZE, MARGIN, WRITING
from di_desktop.reports.pdf.letterhead import letterhead
from di_desktop.reports.pdf.typesetter import Typesetter, grid, ruled
from di_desktop.settings.preferences import Settings

_SIDE_BY_SIDE = 3
_WIDEST_FIGURES, _NARROWEST_NAMES = 70, 115


def audit_pdf(audit: Audit, settings: Settings) -> bytes:
    """Writes it in the settings' report language. Raises ProductError if their logo cannot be read."""
    width, height = A4 if settings.paper == "A4" else LETTER
    setter, file = Typesetter(settings.report_language, width - 2 * MARGIN), BytesIO()

    def draw_footer(canvas: Canvas, _: Any) -> None:
        canvas.setFont(FONT, FOOTER_SIZE)
        canvas.setFillColor(look.GREY)
        canvas.drawString(MARGIN, 11 * mm, f"{PRODUCT_NAME} {product_version()} · {setter.string(audit.scope)}")
        canvas.drawRightString(MARGIN + setter.width, 11 * mm, str(canvas.getPageNumber()))

    frame = Frame(MARGIN, 17 * mm, setter.width, height - 30 * mm, 0, 0, 0, 0)
    with WRITING:
        story = [*letterhead(TITLE, [], settings, setter), *setter.text(audit.scope)]
        story += [part for section in audit.sections for part in _section(section, setter)]
        BaseDocTemplate(
            file,
            pagesize=(width, height),
            pageTemplates=[PageTemplate(frames=[frame], onPage=draw_footer)],
            title=setter.string(TITLE),
            author=settings.department,
            subject="",
            creator=PRODUCT_NAME,
            lang=settings.report_language.replace("_", "-"),
            initialFontName=FONT,
        ).build(story)
    return file.getvalue()


def _section(section: Section, setter: Typesetter) -> Iterator[Flowable]:
    columns = len(section.table.headings) - 1
    each = min(_WIDEST_FIGURES, (setter.width - _NARROWEST_NAMES) / columns)
    yield CondPageBreak(60 + 14 * min(len(section.table.rows), 14))
    yield from setter.text(section.title, look.HEADING)
    yield ruled(setter.cells(section.table, figures_from=1), [setter.width - columns * each, *[each] * columns])
    yield Spacer(0, 4)
    yield from setter.texts(section.notes, look.CELL)
    if section.plot:
        yield PlotDrawing(section.plot, setter, setter.width, 175)
    width = setter.width / _SIDE_BY_SIDE
    groups = [PlotDrawing(plot, setter, width, 125) for plot in section.row_plots[1:] if plot]
    for start in range(0, len(groups), _SIDE_BY_SIDE):
        row = groups[start : start + _SIDE_BY_SIDE]
        yield grid([row], [width] * len(row))
