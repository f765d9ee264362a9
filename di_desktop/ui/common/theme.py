"""Gives the window the dark look of a reading room, in which nothing is brighter than the bones."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPainter, QPalette
from PySide6.QtWidgets import QApplication

from di_desktop.reports.pictures import FONT_PATH
from di_desktop.settings.folders import RESOURCES

ICONS = RESOURCES / "icons"
ICON_SIZE = QSize(20, 20)

GROUND = "#07090b"
WINDOW = "#161a1f"
FIELD = "#0f1216"
RAISED = "#242a32"
LINE = "#303842"
TEXT = "#dbe1e8"
MUTED = "#97a2af"
DISABLED = "#59626d"
ACCENT = "#6cb2ee"
SELECTED = "#23405a"
WARNING = "#f0bd5e"
DANGER = "#ff8078"
GOOD = "#7ed0a4"
RULER = "#f2b6e6"

_STYLE = f"""
QToolTip {{ color: {TEXT}; background: {RAISED}; border: 1px solid {LINE}; padding: 4px; }}
QMenuBar::item {{ padding: 4px 9px; background: transparent; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {SELECTED}; }}
QMenu {{ background: {RAISED}; border: 1px solid {LINE}; padding: 4px; }}
QMenu::item {{ padding: 5px 24px 5px 10px; }}
QMenu::item:disabled {{ color: {DISABLED}; }}
QMenu::separator {{ height: 1px; background: {LINE}; margin: 4px 6px; }}
QToolBar {{ border: none; border-bottom: 1px solid {LINE}; padding: 3px 6px; spacing: 2px; }}
QToolBar::separator {{ width: 1px; background: {LINE}; margin: 6px; }}
QToolButton {{ border: none; border-radius: 5px; padding: 5px; }}
QToolButton:hover {{ background: {RAISED}; }}
QToolButton:checked {{ background: {SELECTED}; }}
QFileDialog QToolButton {{ background: {DISABLED}; }}
QStatusBar {{ border-top: 1px solid {LINE}; color: {MUTED}; }}
QStatusBar::item {{ border: none; }}
QSplitter::handle, QMainWindow::separator {{ background: {LINE}; width: 1px; }}
QPushButton, #framed {{
    background: {RAISED}; border: 1px solid {LINE}; border-radius: 5px; padding: 5px 12px; outline: 0;
}}
QPushButton:hover, #framed:hover {{ background: {LINE}; }}
QPushButton:default, QPushButton:checked {{ background: {SELECTED}; }}
QPushButton:focus, #framed:focus {{ border-color: {ACCENT}; }}
QPushButton:disabled, #framed:disabled {{ color: {DISABLED}; background: transparent; }}
QLineEdit, QPlainTextEdit {{ background: {FIELD}; border: 1px solid {LINE}; border-radius: 4px; padding: 3px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {ACCENT}; }}
QLineEdit[unreadable="true"] {{ border-color: {DANGER}; color: {DANGER}; }}
QComboBox {{ background: {RAISED}; border: 1px solid {LINE}; border-radius: 4px; padding: 4px 6px; }}
QComboBox:editable {{ background: {FIELD}; }}
QComboBox:focus {{ border-color: {ACCENT}; }}
QComboBox::drop-down {{ border: none; width: 20px; }}
QComboBox::down-arrow {{ image: url("{ICONS.as_posix()}/arrow.svg"); width: 12px; height: 12px; }}
QAbstractSpinBox {{ background: {FIELD}; border: 1px solid {LINE}; border-radius: 4px; padding: 3px; }}
QRadioButton::indicator, QCheckBox::indicator {{
    width: 12px; height: 12px; border: 1px solid {MUTED}; border-radius: 3px; background: {FIELD};
}}
QRadioButton::indicator {{ border-radius: 7px; }}
QRadioButton::indicator:checked, QCheckBox::indicator:checked {{ background: {ACCENT}; border-color: {ACCENT}; }}
QCheckBox::indicator:checked {{ image: url("{ICONS.as_posix()}/tick.svg"); }}
QRadioButton::indicator:disabled, QCheckBox::indicator:disabled {{ border-color: {DISABLED}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {LINE}; }}
QTabBar::tab {{ color: {MUTED}; padding: 7px 9px; border-bottom: 2px solid transparent; }}
QTabBar::tab:hover {{ color: {TEXT}; }}
QTabBar::tab:selected {{ color: {TEXT}; border-bottom-color: {ACCENT}; }}
QTreeView, QListView, QTableView {{ background: {FIELD}; border: none; outline: 0; }}
QTreeView::item, QListView::item {{ padding: 2px 3px; }}
QTreeView::item:selected, QListView::item:selected {{ background: {SELECTED}; }}
QListWidget::item {{ border-bottom: 1px solid {LINE}; padding: 3px; }}
QHeaderView::section {{
    color: {MUTED}; background: {WINDOW}; border: none; border-bottom: 1px solid {LINE}; padding: 4px 6px;
}}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QScrollArea {{ border: none; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {DISABLED}; border-radius: 3px; margin: 2px; min-height: 24px; min-width: 6px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QProgressBar {{ background: {RAISED}; border: none; max-height: 4px; }}
QProgressBar::chunk {{ background: {ACCENT}; }}
#prompt {{ background: {RAISED}; border-left: 3px solid {WARNING}; }}
#alerts {{ background: {RAISED}; border-left: 3px solid {DANGER}; border-bottom: 1px solid {LINE}; }}
#prompt QPushButton, #alerts QPushButton, #primary:enabled {{ background: {SELECTED}; }}
#joints::item {{ padding: 0 3px; }}
#keys::item {{ padding: 1px 3px; }}
#footer {{ border-top: 1px solid {LINE}; }}
#link {{ color: {ACCENT}; padding: 0 4px; }}
QLabel[tone="danger"] {{ color: {DANGER}; }}
QLabel[tone="muted"] {{ color: {MUTED}; }}
QLabel[tone="warning"] {{ color: {WARNING}; }}
QLabel[tone="good"] {{ color: {GOOD}; }}
QLabel[tone="heading"] {{ font-weight: bold; }}
QLabel[tone="figure"] {{ font-size: 28px; font-weight: bold; }}
QLabel:disabled {{ color: {DISABLED}; }}
"""


def for_text(colour: str) -> str:
    """Lightens a colour for text, because thin strokes of a deep colour are lost on a dark ground."""
    tint = QColor(colour)
    return QColor.fromHsvF(tint.hsvHueF(), tint.hsvSaturationF(), max(tint.valueF(), 0.82)).lighter(112).name()


def icon(name: str) -> QIcon:
    drawing, made = QIcon(str(ICONS / f"{name}.svg")), QIcon()
    for scale in (1, 2, 3):
        pixmap = drawing.pixmap(ICON_SIZE * scale, 1.0)
        made.addPixmap(pixmap)
        dimmed = pixmap.copy()
        with QPainter(dimmed) as painter:  # Qt's own greying leaves a light icon as bright as it was.
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(dimmed.rect(), QColor(DISABLED))
        made.addPixmap(dimmed, QIcon.Mode.Disabled)
    return made


def apply_theme(application: QApplication) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(WINDOW))
    for roles, colour in (
        ((role.Base,), FIELD),
        ((role.AlternateBase,), WINDOW),
        ((role.Highlight,), SELECTED),
        ((role.Accent, role.Link), ACCENT),
        ((role.PlaceholderText,), DISABLED),
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), TEXT),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(DISABLED))
    QFontDatabase.addApplicationFont(str(FONT_PATH))  # A system may have no font for Chinese names.
    application.setStyle("Fusion")
    application.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)
    application.setWindowIcon(QIcon(str(ICONS / "app.svg")))
