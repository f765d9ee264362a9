"""An audit as a PDF."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, KeepTogether, PageTemplate, Spacer

from di_desktop.domain.identity import PRODUCT_NAME, product_version
from di_desktop.domain.messages import msg
from di_desktop.reports.audit.build import TITLE, Audit
from di_desktop.reports.audit.pdf_plot import PlotDrawing
from di_desktop.reports.audit.section import Section
from di_desktop.reports.lettering import FONT
from di_desktop.reports.pdf import typesetter as look
from di_desktop.reports.pdf.document import FOOTER_SIZE, MARGIN, WRITING
from di_desktop.reports.pdf.letterhead import letterhead
from di_desktop.reports.pdf.typesetter import Typesetter, grid, ruled
from di_desktop.reports.report import Table
from di_desktop.settings.preferences import Settings

_SIDE_BY_SIDE = 3
_GAP = 10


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
    """Keeps a plot with its table or under its section's name, so that no page leaves its standard in doubt."""
    parts = [
        *setter.text(section.title, look.HEADING),
        ruled(setter.cells(section.table, figures_from=1), _widths(section.table, setter)),
        Spacer(0, 4),
        *setter.texts(section.notes, look.CELL),
    ]
    yield KeepTogether([*parts, PlotDrawing(section.plot, setter, setter.width, 175)] if section.plot else parts)
    width = setter.width / _SIDE_BY_SIDE
    if plots := [PlotDrawing(plot, setter, width, 125) for plot in section.row_plots[1:] if plot]:
        heading = setter.text(msg("{title}, by group", title=section.title), look.LABEL)
        blanks = [""] * _SIDE_BY_SIDE
        rows = [plots[start : start + _SIDE_BY_SIDE] for start in range(0, len(plots), _SIDE_BY_SIDE)]
        filled: list[list[Any]] = [[heading, *blanks[1:]], *([*row, *blanks[len(row) :]] for row in rows)]
        yield Spacer(0, 6)
        yield grid(filled, [width] * _SIDE_BY_SIDE, ("SPAN", (0, 0), (-1, 0)), headed=True)


def _widths(table: Table, setter: Typesetter) -> list[float]:
    """Gives each column of figures what it needs, and the names the rest."""
    _, *columns = zip(table.headings, *table.rows, strict=True)
    texts = ({setter.string(cell) for cell in column} for column in columns)
    widths = [_GAP + max(stringWidth(text, FONT, look.CELL.fontSize) for text in column) for column in texts]
    return [setter.width - sum(widths), *widths]
