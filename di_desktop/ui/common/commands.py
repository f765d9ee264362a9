"""Lists every command with its keys. The menus, the toolbar and the list of shortcuts are made from this table.

The digits and the letters A to E belong to the worksheets. One whose stages are letters takes those too while it has
the focus.
"""

from dataclasses import dataclass

from di_desktop.clinical.standards.registry import STAGING
from di_desktop.domain.messages import Message, msg

_WORKSHEET_KEYS = ("Ctrl+2", "Ctrl+3", "Ctrl+8", "Ctrl+9")


@dataclass(frozen=True)
class Command:
    name: str
    text: Message
    keys: tuple[str, ...] = ()
    icon: str = ""
    """A command with an icon is on the toolbar."""


Section = tuple[Command, ...]

MENUS: dict[Message, tuple[Section, ...]] = {
    msg("&File"): (
        (
            Command("open", msg("Open…"), ("Ctrl+O",), "open"),
            Command("open_folder", msg("Open folder…"), ("Ctrl+Shift+O",)),
            Command("open_sample", msg("Open the sample")),
        ),
        (
            Command("backup", msg("Back up the archive…")),
            Command("whole_trail", msg("Audit trail of the archive…")),
            Command("audit", msg("Check the AI on this archive…")),
        ),
        (
            Command("settings", msg("Settings…"), ("Ctrl+,",)),
            Command("department", msg("The department’s rules…")),
            Command("site_fits", msg("The site’s own CHN fits…")),
        ),
        (Command("quit", msg("Quit"), ("Ctrl+Q",)),),
    ),
    msg("&Studies"): (
        (
            Command("worklist", msg("Show the worklist"), ("Ctrl+L",), "list"),
            Command("find", msg("Find a study"), ("Ctrl+F",)),
            Command("previous_record", msg("Previous study"), ("F3", "Ctrl+PgUp")),
            Command("next_record", msg("Next study"), ("F4", "Ctrl+PgDown")),
        ),
        (
            Command("search_pacs", msg("Search the PACS…"), ("Ctrl+K",), "pacs"),
            Command("earlier_hands", msg("Earlier hands in the PACS…"), ("Ctrl+Shift+K",)),
            Command("outbox", msg("Outbox…"), ("Ctrl+B",)),
        ),
        (
            Command("export_records", msg("Export the selected…"), ("Ctrl+Shift+E",)),
            Command("stop", msg("Stop the transfer"), ("Ctrl+.",)),
        ),
        (Command("delete", msg("Delete the selected…")),),
    ),
    msg("&Edit"): (
        (
            Command("undo", msg("Undo"), ("Ctrl+Z",), "undo"),
            Command("redo", msg("Redo"), ("Ctrl+Shift+Z", "Ctrl+Y"), "redo"),
        ),
        (
            Command("patient", msg("Patient, dates and standard…"), ("F2",), "patient"),
            Command("frame", msg("Choose the frame…")),
            Command("rescore", msg("Score again with today’s model…")),
            Command("take_over", msg("Take over this study…")),
            Command("focus_bar", msg("Go to the question"), ("F7",)),
        ),
    ),
    msg("&View"): (
        (
            Command("tool_window", msg("Drag to set window and level"), ("W",), "window"),
            Command("tool_pan", msg("Drag to pan"), ("T",), "pan"),
            Command("tool_zoom", msg("Drag to zoom"), ("Z",), "zoom"),
            Command("tool_rotate", msg("Drag to rotate"), ("R",), "rotate"),
            Command("tool_ruler", msg("Drag to measure"), ("M",), "ruler"),
        ),
        (
            Command("fit", msg("Fit the image"), ("F",), "fit"),
            Command("fit_hand", msg("Fit the hand"), ("Shift+F",)),
            Command("zoom_in", msg("Zoom in"), ("+", "=")),
            Command("zoom_out", msg("Zoom out"), ("-",)),
            Command("turn_right", msg("Turn right"), ("Ctrl+R",)),
            Command("turn_left", msg("Turn left"), ("Ctrl+Shift+R",)),
            Command("invert", msg("Invert greys"), ("I",), "invert"),
            Command("next_window", msg("Next stored window"), ("Shift+W",)),
            Command("reset_view", msg("Reset the view"), ("Ctrl+0",)),
        ),
        (
            Command("overlay", msg("Show the overlay"), ("O",), "overlay"),
            Command("age_labels", msg("Show each joint’s age"), ("L",)),
            Command("patches", msg("Show every ROI’s patch"), ("P",), "patches"),
            Command("joint_graph", msg("Show the graph of joints"), ("G",), "graph"),
            Command("group_graph", msg("Show the graph of groups"), ("Shift+G",)),
        ),
        (
            Command("measure", msg("Measure with the keys"), ("Shift+M",)),
            Command("remove_measurement", msg("Remove the last measurement"), ("Ctrl+Shift+M",)),
        ),
        (Command("hide_identity", msg("Hide the patient’s identity"), ("Ctrl+Shift+H",), "hidden"),),
    ),
    msg("R&OIs"): (
        (
            Command("focus_image", msg("Go to the image"), ("F6",)),
            Command("next_roi", msg("Next ROI"), ("N",)),
            Command("previous_roi", msg("Previous ROI"), ("Shift+N",)),
            Command("zoom_to_roi", msg("Zoom to the ROI"), ("Shift+Z",)),
        ),
        (
            Command("exclude", msg("Exclude or include the ROI"), ("X",)),
            Command("reset_roi", msg("Reset the ROI"), ("Backspace",)),
            Command("reset_rois", msg("Reset all ROIs"), ("Ctrl+Backspace",)),
        ),
        (
            Command("other_hand", msg("Read the other hand"), ("H",)),
            Command("place", msg("Place the ROIs by hand")),
        ),
    ),
    msg("&Compare"): (
        (
            Command("compare_atlas", msg("Compare with the computed atlas"), ("S",), "atlas"),
            Command("compare_earlier", msg("Compare with the earlier hand"), ("V",)),
            Command("all_joints", msg("All 17 joints in pairs"), ("J",)),
        ),
        (
            Command("younger", msg("Younger, or earlier"), ("Left",)),
            Command("older", msg("Older, or later"), ("Right",)),
            Command("take_age", msg("Take the age shown as mine"), ("Y",)),
        ),
    ),
    msg("&Report"): (
        (
            Command("page_joints", msg("Joints"), ("Ctrl+1",)),
            *(
                Command(
                    f"page_{key}", msg("{standard} worksheet", standard=own.title), _WORKSHEET_KEYS[place : place + 1]
                )
                for place, (key, own) in enumerate(STAGING.items())
            ),
            Command("page_growth", msg("Growth"), ("Ctrl+4",)),
            Command("page_conclusion", msg("Final age and findings"), ("Ctrl+5",)),
            Command("page_follow_up", msg("Follow-up"), ("Ctrl+6",)),
            Command("fit_plots", msg("The 11 CHN fits…"), ("Ctrl+7",)),
        ),
        (
            Command("draft_impression", msg("Draft the impression"), ("F5",)),
            Command("copy", msg("Copy as text"), ("F8", "Ctrl+Shift+C"), "copy"),
            Command("preview", msg("Preview and print…"), ("Ctrl+P",), "print"),
            Command("export_pdf", msg("Export PDF…"), ("Ctrl+E",), "pdf"),
            Command("family_page", msg("Page for the family…"), ("Ctrl+Shift+P",)),
        ),
        (
            Command("sign", msg("Sign…"), ("F9",)),
            Command("return_report", msg("Return to the writer…")),
            Command("amend", msg("Amend…"), ("Shift+F9",)),
            Command("discard_amendment", msg("Discard the amendment…")),
            Command("withdraw", msg("Withdraw…")),
            Command("versions", msg("Signed versions…")),
            Command("trail", msg("Audit trail of this study…")),
            Command("send", msg("Send to the PACS"), ("Ctrl+Shift+S",)),
        ),
    ),
    msg("&Help"): ((Command("shortcuts", msg("Keys and mouse"), ("F1",)), Command("about", msg("About"))),),
}

GESTURES: dict[Message, tuple[tuple[Message, Message], ...]] = {
    msg("On the image"): (
        (msg("Move an ROI"), msg("Drag its centre")),
        (msg("Nudge the selected ROI"), msg("Arrow keys; further with Shift")),
        (msg("Zoom"), msg("Wheel")),
        (msg("Pan"), msg("Middle button")),
        (msg("Stored windows"), msg("Right button")),
    ),
    msg("While comparing"): (
        (msg("Select a joint"), msg("Up and down arrows")),
        (msg("Stop comparing"), msg("Esc")),
    ),
    msg("In the worklist"): (
        (msg("Open a study"), msg("Click, or up and down")),
        (msg("Select several"), msg("With Shift or Ctrl")),
    ),
    msg("In a worksheet"): (
        (msg("Confirm the stage shown"), msg("Enter key")),
        (msg("Choose a stage"), msg("Its number or letter")),
        (msg("Choose a sub-stage, such as 5(2)"), msg("5, then 2")),
        (msg("Look through the stages"), msg("Left and right arrows")),
        (msg("Clear a stage"), msg("Delete key")),
    ),
}
"""The list of shortcuts shows these too, though they are no commands."""
