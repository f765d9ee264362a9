"""Asks for files and folders. `chosen` is called only if the reader chooses."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from di_desktop.ui.common.language import tr
from di_desktop.ui.common.widgets import present

Chosen = Callable[[str], object]


def ask_for_file(parent: QWidget, title: str, chosen: Chosen, kinds: str = "") -> None:
    dialog = QFileDialog(parent, title, filter=kinds, fileMode=QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(chosen)
    _present(dialog)


def ask_for_files(parent: QWidget, title: str, chosen: Callable[[list[str]], object]) -> None:
    dialog = QFileDialog(parent, title, fileMode=QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(chosen)
    _present(dialog)


def ask_for_folder(parent: QWidget, title: str, chosen: Chosen, start: Path | str = "") -> None:
    dialog = QFileDialog(parent, title, str(start), fileMode=QFileDialog.FileMode.Directory)
    dialog.fileSelected.connect(chosen)
    _present(dialog)


def ask_where_to_save(parent: QWidget, title: str, chosen: Chosen, proposal: Path, may_replace: bool = True) -> None:
    kind = proposal.suffix.removeprefix(".")
    dialog = QFileDialog(parent, title, str(proposal.parent), f"{kind.upper()} (*.{kind})", defaultSuffix=kind)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not may_replace)
    dialog.selectFile(proposal.name)
    dialog.fileSelected.connect(chosen)
    _present(dialog)


def _present(dialog: QFileDialog) -> None:
    # Qt's own Chinese catalogue lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("Files of type:"))
    present(dialog)
