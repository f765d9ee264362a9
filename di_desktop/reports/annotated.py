"""The radiograph with its ROIs drawn in: fingers up by quarter turns, and never mirrored."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.textsplit import wordSplit

from di_desktop.domain.anatomy import INDEX
from di_desktop.domain.assessment import Placement
from di_desktop.domain.geometry import Frame, Points
from di_desktop.domain.messages import msg
from di_desktop.domain.plane import Plane
from di_desktop.domain.radiograph import Radiograph
from di_desktop.domain.signature import is_first_edition
from di_desktop.reports.lettering import FONT, drawable
from di_desktop.reports.pictures import FONT_PATH, GROUP_COLOURS, Picture, stretched_greys
from di_desktop.reports.remarks import NOT_A_DEVICE
from di_desktop.reports.report import Report, RoiRow
from di_desktop.reports.text import summary_lines, warning_lines
from di_desktop.settings.translation import Language, translate

SIDE = 1100
LEGEND = msg("Circle: as found. Diamond and *: moved. Cross: excluded. !: see the warnings.")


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


def with_caption(picture: Picture, report: Report, language: Language) -> Picture:
    """`picture` above the result and every warning, for an image that travels without its report."""
    size, margin, width = 22, 16, max(picture.shape[1], 760)
    difference = None if is_first_edition(report.signature) else report.difference
    result = filter(None, (*summary_lines(report), difference))
    messages = (report.stamp, *result, *warning_lines(report), *report.changes, LEGEND, NOT_A_DEVICE)
    lines = [
        line
        for message in messages
        for _, line in wordSplit(drawable(translate(message, language)), width - 3 * margin, FONT, size)
    ]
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
    draw.text((x + 1.7 * r, y), label, font=font, fill="white", anchor="lm", stroke_width=2, stroke_fill="black")
