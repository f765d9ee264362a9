"""Shows the PDF's own pages, and prints or saves them."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPixmap
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QLabel, QWidget

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.identity import free_text
from di_desktop.settings.preferences import Settings
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.common.widgets import Dialog, Text, button, column, present, row, scrolling, show_error
from di_desktop.ui.dialogs.pdf_export import PdfExport
from di_desktop.ui.dialogs.privacy import Privacy
from di_desktop.ui.state.editor import Editor
from di_desktop.ui.state.notifications import Notifications
from di_desktop.ui.state.worker import Task, Worker
from di_desktop.workflow.studies.trail import Output

_SCREEN_DPI, _PRINT_DPI = 96, 300


def page_images(pdf: bytes, dpi: float) -> Iterator[QImage]:
    """Renders each page. Only the PDF worker may call it, because PDFium is not thread-safe."""
    import pypdfium2

    document = pypdfium2.PdfDocument(pdf)
    try:
        for page in document:
            pixels = page.render(scale=dpi / 72, rev_byteorder=True).to_numpy().copy()
            height, width, _ = pixels.shape
            yield QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
    finally:
        document.close()


def print_pdf(pdf: bytes, printer: QPrinter) -> None:
    printer.setFullPage(True)
    painter, ranges = QPainter(), printer.pageRanges()
    if not painter.begin(printer):
        raise ProductError(msg("The printer did not take the job. Check it, or export the PDF instead."))
    try:
        pages = enumerate(page_images(pdf, _PRINT_DPI), 1)
        for place, image in enumerate(image for number, image in pages if ranges.isEmpty() or ranges.contains(number)):
            if place:
                printer.newPage()
            size = image.size().scaled(painter.viewport().size(), Qt.AspectRatioMode.KeepAspectRatio)
            painter.drawImage(QRectF(0, 0, size.width(), size.height()), image)
    finally:
        painter.end()


class PreviewDialog(Dialog):
    """Previews the record on which it was opened, even if another record opens meanwhile."""

    def __init__(
        self,
        editor: Editor,
        export_of: Callable[[bool, None, bool], PdfExport],
        save: Callable[[PdfExport, QWidget], None],
        pdf_worker: Worker,
        notifications: Notifications,
        settings: Settings,
        parent: QWidget,
    ) -> None:
        super().__init__(parent, tr("Preview"))
        self._worker, self._notifications, self._settings = pdf_worker, notifications, settings
        self._exports = {
            (is_anonymous, adds_text): export_of(is_anonymous, None, adds_text)
            for is_anonymous, adds_text in product((False, True), repeat=2)
        }
        self._task: Task | None = None
        self._pdf = b""
        self.privacy = Privacy(editor.is_identity_hidden, self)
        self.privacy.offer(can_be_anonymous=True, has_text=bool(editor.reading and free_text(editor.reading)))
        if self._export.is_for_family:
            self.setWindowTitle(tr("Page for the family"))
            self.privacy.free_text.hide()
        self.privacy.changed.connect(self._render)
        self.pages: list[QLabel] = []
        self._state, self._sheets = Text(tone="muted"), column(spacing=12)
        self.print = button(tr("Print…"), self._choose_printer)
        self.save = button(tr("Export PDF…"), lambda: save(self._export, self))
        area = scrolling(column(self._sheets, None))
        area.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        ticks = column(self.privacy.anonymous, self.privacy.free_text, spacing=2)
        foot = row(ticks, self._state, None, self.print, self.save, button(tr("Close"), self.reject))
        foot.setStretch(1, 100)
        self.setLayout(column(area, foot, margin=10, spacing=10))
        self.resize(860, parent.height() - 30)
        self.finished.connect(self._cancel)
        notifications.announced.connect(self._announce)
        notifications.changed.connect(self._show_alert)
        self._render()

    @property
    def _export(self) -> PdfExport:
        return self._exports[self.privacy.is_anonymous, self.privacy.adds_free_text]

    def _render(self) -> None:
        self._cancel()
        self._show((b"", []))
        self._state.setText(tr("Preparing the pages…"))
        make_pdf, dpi = self._export.make_pdf, _SCREEN_DPI * self.devicePixelRatioF()
        self._task = self._worker.run(
            lambda: (pdf := make_pdf(), list(page_images(pdf, dpi))), self._show, self._failed
        )

    def _show(self, rendered: tuple[bytes, list[QImage]]) -> None:
        self._pdf, images = rendered
        self._state.clear()
        self.print.setEnabled(bool(images))
        while self.pages:
            self.pages.pop().deleteLater()
        for image in images:
            image.setDevicePixelRatio(self.devicePixelRatioF())
            self.pages.append(QLabel(pixmap=QPixmap.fromImage(image), alignment=Qt.AlignmentFlag.AlignHCenter))
            self._sheets.addWidget(self.pages[-1])

    def _failed(self, error: ProductError) -> None:
        self._state.put(say(error.message), "warning")

    def _announce(self, message: Message) -> None:
        self._state.put(say(message), "muted")

    def _show_alert(self) -> None:
        for alert in self._notifications.alerts[-1:]:
            self._state.put(say(alert.message), "warning")

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def _choose_printer(self) -> None:
        printer, sizes = QPrinter(QPrinter.PrinterMode.HighResolution), QPageSize.PageSizeId
        printer.setPageSize(QPageSize(sizes.A4 if self._settings.paper == "A4" else sizes.Letter))
        dialog = QPrintDialog(printer, self)
        dialog.setMinMax(1, len(self.pages))
        dialog.finished.connect(partial(self._send, printer))
        present(dialog)

    def _send(self, printer: QPrinter, answer: int) -> None:
        if answer != self.DialogCode.Accepted:
            return
        pdf, export = self._pdf, self._export

        def work() -> None:
            # A family's page is made again, because its report may have been withdrawn while the preview was open.
            print_pdf(export.make_pdf() if export.is_for_family else pdf, printer)
            export.note(Output.FAMILY_PAGE if export.is_for_family else Output.PRINT)

        self._worker.run(work, lambda _: None, partial(show_error, self.parentWidget()))
        self.accept()
