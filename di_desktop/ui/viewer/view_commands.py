"""Binds the viewer's commands, and builds its context menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from di_desktop.ui.common.actions import Actions
from di_desktop.ui.common.language import say, tr
from di_desktop.ui.viewer.canvas import TOOLS, ZOOM_STEP
from di_desktop.ui.viewer.viewer import Viewer


def bind_viewer(viewer: Viewer, actions: Actions) -> None:
    editor, tools = viewer.editor, QActionGroup(viewer)
    for tool in TOOLS:
        action = tools.addAction(actions[f"tool_{tool}"])
        action.setCheckable(True)
        action.setChecked(tool == viewer.tool)
        actions.bind(f"tool_{tool}", partial(setattr, viewer, "tool", tool))
    for layer, is_shown in vars(viewer.layers).items():
        actions.bind_switch(layer, partial(viewer.set_layer, layer), is_shown)
    on_the_image: dict[str, Callable[[], object]] = {
        "focus_image": viewer.setFocus,
        "fit": viewer.fit,
        "zoom_in": partial(viewer.zoom, ZOOM_STEP),
        "zoom_out": partial(viewer.zoom, 1 / ZOOM_STEP),
        "turn_right": partial(viewer.turn, 90),
        "turn_left": partial(viewer.turn, -90),
        "invert": viewer.invert,
        "next_window": viewer.next_levels,
        "reset_view": viewer.reset_view,
        "measure": viewer.measure_with_keys,
    }
    for name, carry_out in on_the_image.items():
        actions.bind(name, carry_out, lambda: editor.radiograph)
    ruler = viewer.ruler
    actions.bind("remove_measurement", lambda: ruler.remove(ruler.removable[-1]), lambda: ruler.removable)
    ruler.ended.connect(actions.refresh)
    actions.bind("fit_hand", viewer.fit_hand, lambda: viewer.placement)
    actions.bind("zoom_to_roi", viewer.zoom_to_roi, lambda: viewer.placement and editor.selection)
    actions.bind(
        "place", viewer.placing.start, lambda: editor.is_editable and editor.reading and editor.reading.refusal
    )
    viewer.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    viewer.customContextMenuRequested.connect(partial(_show_menu, viewer, actions))


def _show_menu(viewer: Viewer, actions: Actions, position: QPoint) -> None:
    if viewer.radiograph is None:
        return
    menu = QMenu(viewer)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if line := viewer.ruler.line_at(viewer.from_middle(QPointF(position)), viewer.camera):
        menu.addAction(tr("Remove this measurement"), partial(viewer.ruler.remove, line))
    if viewer.editor.selection:
        menu.addActions([actions[name] for name in ("zoom_to_roi", "exclude", "reset_roi")])
    menu.addSeparator()
    for window in viewer.radiograph.windows:
        choice = menu.addAction(say(window.name).replace("&", "&&"), partial(viewer.set_levels, window))
        choice.setCheckable(True)
        choice.setChecked(window is viewer.levels)
    menu.addSeparator()
    menu.addActions([actions[name] for name in ("fit", "fit_hand", "turn_right", "invert", "overlay", "reset_view")])
    menu.popup(viewer.mapToGlobal(position))
