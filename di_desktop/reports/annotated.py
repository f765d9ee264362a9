"""The radiograph with its ROIs drawn in: fingers up by quarter turns, and never mirrored."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Frame, Points
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.plane import Plane
from di_desktop.domain.radiograph import Radiograph
from di_desktop.reports.lettering import drawable
from di_desktop.reports.line_breaks import broken
from di_desktop.reports.pictures import FONT_PATH, GROUP_COLOURS, Picture, stretched_greys
from di_desktop.reports.report import Field, Report, RoiRow
from di_desktop.reports.text import field_lines, summary_lines, warning_lines
from di_desktop.reports.wording import calendar_age_text
from di_desktop.settings.translation import Language, translate

SIDE = 1100
LEGEND = msg("Circle: as found. Diamond and *: moved. Cross: excluded. !: named in the warnings.")
_KNUCKLES = ("mcp2", "mcp3", "mcp4", "mcp5")


def annotated_radiograph(report: Report, radiograph: Radiograph) -> Picture:
    """Rows x columns x RGB. Where the identity is left out, so is all but the hand: names are often burnt in."""
    placement = report.placement
    outline = _hand_outline(placement) if placement else _image_outline(radiograph)
    frame = _frame_around(outline, placement, radiograph.pixel_aspect)

    def to_picture(points: Points) -> Points:
        return (frame.from_pixels(points) + 0.5) * SIDE - 0.5

    shown, image = to_picture(outline), to_picture(_image_outline(radiograph))
    hull = np.zeros((SIDE, SIDE), np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(shown.astype(np.int32)), 1)
    pixels = Plane(radiograph.pixels).view(frame, SIDE, outside=np.nan)
    greys = stretched_greys(pixels, bool(placement and placement.is_inverted), hull > 0)
    if report.is_anonymous:
        greys *= hull if placement else 0
    start = np.clip(np.maximum(shown.min(axis=0), image.min(axis=0)), 0, SIDE - 1).astype(int)
    stop = np.clip(np.minimum(shown.max(axis=0), image.max(axis=0)), start + 1, SIDE).astype(int)

    picture = Image.fromarray(greys[start[1] : stop[1], start[0] : stop[0]]).convert("RGB")
    draw, font = ImageDraw.Draw(picture), ImageFont.truetype(FONT_PATH, SIDE // 38)
    for row in report.rois:
        x, y = to_picture(np.array(row.patch.centre)) - start
        _draw_roi(draw, font, row, x, y)
    return np.asarray(picture)


def caption(report: Report) -> tuple[Message, ...]:
    """Returns both ages, the verdict and every warning, for an image that travels without its report."""
    bone_age, *verdict = summary_lines(report)
    ages = [Field(msg("Chronological age"), calendar_age_text(report.calendar_age))]
    if report.difference:
        ages.append(Field(msg("Difference"), report.difference))
    remarks = (*warning_lines(report), *report.changes, *legend(report), report.disclaimer)
    return report.stamp, bone_age, *field_lines(ages), *verdict, *remarks


def legend(report: Report) -> tuple[Message, ...]:
    """Explains the marks on the radiograph, unless all are plain circles."""
    return (LEGEND,) if any(row.marks for row in report.rois) else ()


def captioned(picture: Picture, messages: Sequence[Message], language: Language) -> Picture:
    """Returns `picture` above these lines, in white on black."""
    size, margin, width = 22, 16, max(picture.shape[1], 760)
    texts = [drawable(translate(message, language)) for message in messages]
    lines = [line for text in texts for line in broken(text, size, width - 3 * margin)]
    page = Image.new("RGB", (width, len(picture) + 2 * margin + len(lines) * (size + 8)))
    page.paste(Image.fromarray(picture), ((width - picture.shape[1]) // 2, 0))
    draw, font = ImageDraw.Draw(page), ImageFont.truetype(FONT_PATH, size)
    for number, line in enumerate(lines):
        draw.text((margin, len(picture) + margin + number * (size + 8)), line, font=font, fill="white")
    return np.asarray(page)


def _image_outline(radiograph: Radiograph) -> Points:
    rows, columns = radiograph.pixels.shape
    return np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)]) - 0.5


def _hand_outline(placement: Placement) -> Points:
    """Points around the fingertips, the wrist and every patch."""
    patches = placement.patches
    tips = [patch.adjusted(1.3, shift=(0, -0.7)) for patch in patches[:5]]
    forearm = patches[INDEX["wrist"]].adjusted(1.1)
    return np.concatenate([frame.corners for frame in (*patches, *tips, forearm)])


def _frame_around(outline: Points, placement: Placement | None, pixel_aspect: float) -> Frame:
    square = np.array([1.0, pixel_aspect])
    fingers = -np.array(placement.hand.frame.down) * square if placement else np.array([0.0, -1.0])
    up = np.sign(fingers) * (np.arange(2) == np.abs(fingers).argmax())
    low, high = outline.min(axis=0), outline.max(axis=0)
    return Frame.upright((low + high) / 2, up, float(((high - low) * square).max()), False, pixel_aspect)


def _draw_roi(draw: ImageDraw.ImageDraw, font: ImageFont.FreeTypeFont, row: RoiRow, x: float, y: float) -> None:
    colour, r = GROUP_COLOURS[row.roi.group], SIDE / 95
    for ink, width in (("black", 8), (colour, 4)):
        if row.is_excluded:
            draw.line([x - r, y - r, x + r, y + r], ink, width)
            draw.line([x - r, y + r, x + r, y - r], ink, width)
        elif row.is_moved:
            reach = 1.4 * r
            draw.line([(x - reach, y), (x, y - reach), (x + reach, y), (x, y + reach), (x - reach, y)], ink, width)
        else:
            draw.circle((x, y), r + width / 2, outline=ink, width=width)
    label = row.roi.label + "*" * row.is_moved + "!" * (row.is_off_joint or row.is_disagreeing)
    # Between two knuckles, a label could belong to either.
    place, anchor = ((x, y - 2 * r), "ms") if row.roi.name in _KNUCKLES else ((x + 1.7 * r, y), "lm")
    draw.text(place, label, font=font, fill="white", anchor=anchor, stroke_width=2, stroke_fill="black")
