from dataclasses import replace
from datetime import UTC, datetime

import pytest
from PySide6.QtCore import QPoint

from di_desktop.domain.geometry import Point
from di_desktop.domain.measurement import Measurement
from di_desktop.domain.radiograph import Spacing
from di_desktop.domain.signature import Submission
from di_desktop.ui.viewer.ruler import length_basis, length_text
from di_desktop.workflow.studies.editing import choose_frame
from di_desktop.workflow.studies.storing import put
from tests.reports import readings
from tests.ui.keys import keys

LINE = Measurement(Point(0, 0), Point(300, 400))


def test_a_length_says_what_its_unit_rests_on():
    plain = readings.radiograph()
    spaced = replace(plain, pixel_width_mm=0.1, spacing=Spacing.DETECTOR)
    assert [(str(length_text(LINE, each, None)), str(length_basis(each, None))) for each in (spaced, plain)] == [
        ("50.0 mm", "Lengths are at the detector"),
        ("500 px", "The file gives no pixel spacing"),
    ]


def test_a_line_is_stored_in_the_images_pixels_and_moves_no_roi(empty):
    empty.show(readings.reading(placed=readings.placement(up=(-1, 0))))
    keys("M")
    start, end = empty.spot_of("mcp3"), empty.spot_of("wrist")
    empty.click(start)
    empty.drag(start, (end - start).x(), (end - start).y())
    empty.settle()
    stored = empty.stored().reading
    (line,) = stored.measurements
    assert (empty.spot(line.start), empty.spot(line.end), stored.placement.moved) == (start, end, set())
    empty.drag(end + QPoint(2, 0), 30, 0)
    assert [empty.spot(each.end) for each in empty.reading.measurements] == [end + QPoint(32, 0)]
    keys("Ctrl+Z")
    assert empty.reading.measurements == (line,)


@pytest.mark.parametrize("before", [(), ("S",)])
def test_the_keys_make_and_remove_a_line(reader, before):
    keys(*before, "N")
    start, plate = reader.spot_of("dip5"), reader.window.comparison.plate
    keys("Shift+M", "Left", "Return", "Shift+Down", "Right", "Return", "Shift+M", "Return", "Down", "Esc")
    (line,) = reader.reading.measurements
    assert (reader.spot(line.start) - start, reader.spot(line.end) - start) == (QPoint(-2, 0), QPoint(0, 20))
    assert (reader.reading.placement.moved, reader.window.comparison.plate) == (set(), plate)
    keys("Ctrl+Shift+M")
    assert reader.reading.measurements == ()


def test_a_signed_image_is_measured_without_a_change_and_the_line_leaves_with_it(reader):
    reader.sign()
    ruler, before = reader.window.viewer.ruler, reader.reading
    keys("M")
    reader.drag(reader.spot_of("mcp3"), 0, 80)
    assert (len(ruler.finished), ruler.hint, reader.reading) == (1, "This measurement is not saved", before)
    reader.show(readings.reading(name="Other^Child"))
    assert ruler.finished == ()


def test_lines_do_not_carry_over_to_another_frame(empty):
    archive, record_id = empty.session.archive, empty.add(readings.reading(measurements=(LINE,)))
    archive.write(put, replace(empty.stored(record_id), frame_count=2))
    assert empty.stored(record_id).reading.measurements == (LINE,)
    assert choose_frame(archive, record_id, 1).reading.measurements == ()


@pytest.mark.parametrize(
    ("width", "has_hand", "is_believed"),
    [(0.3, True, True), (1, True, False), (0.01, True, False), (0.3, False, True), (1, False, False)],
)
def test_a_spacing_that_no_hand_could_have_gives_no_millimetres(width, has_hand, is_believed):
    """Converters write a spacing of 1, and shrink an image without changing its spacing."""
    radiograph = replace(readings.radiograph(), pixel_width_mm=width, spacing=Spacing.DETECTOR)
    hand = readings.placement().hand if has_hand else None
    shown = str(length_text(LINE, radiograph, hand)), str(length_basis(radiograph, hand))
    believed = "150.0 mm", "Lengths are at the detector"
    assert shown == (believed if is_believed else ("500 px", "The file’s pixel spacing does not fit a hand"))


def test_measuring_does_not_take_a_report_out_of_review(reader):
    case, ruler = reader.editor.case, reader.window.viewer.ruler
    submission = Submission("Dr Rao", "rao", datetime(2026, 3, 14, tzinfo=UTC))
    reader.editor.case = replace(case, record=replace(case.record, submission=submission))
    keys("Shift+M", "Return", "Shift+Down", "Return")
    assert (len(ruler.finished), reader.editor.record.submission, reader.reading.measurements) == (1, submission, ())
