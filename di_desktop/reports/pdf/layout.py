"""The order of the PDF's parts: one page with pictures as large as fit, or else the referrer's part first."""

from reportlab.platypus import Flowable, KeepTogether

from di_desktop.domain.radiograph import Radiograph
from di_desktop.reports.annotated import annotated_radiograph
from di_desktop.reports.pdf import sections
from di_desktop.reports.pdf.typesetter import Typesetter, jpeg
from di_desktop.reports.pictures import patch_picture
from di_desktop.reports.report import Report
from di_desktop.settings.preferences import Settings

SIZES = ((215, 15), (235, 15), (255, 17), (275, 19), (295, 22), (315, 26), (340, 30))
"""The radiograph's height and a patch's least side, in points."""
CROWDED_SIZES = ((160, 12), (185, 12))
"""A page that has to hold warnings or a table of stages too may shrink its pictures this far."""
LARGEST_PATCH = 38
PATCH_PIXELS = 160


def story(
    report: Report, radiograph: Radiograph, settings: Settings, setter: Typesetter, room: float
) -> list[Flowable]:
    """`room` is the height of a page between its margins."""
    is_inverted = bool(report.placement and report.placement.is_inverted)
    picture = jpeg(annotated_radiograph(report, radiograph))
    patches = [jpeg(patch_picture(radiograph, row.patch, PATCH_PIXELS, is_inverted)) for row in report.rois]
    letterhead = list(sections.letterhead(report, settings, setter))
    growth = list(sections.growth(report.growth, setter)) if report.growth else []
    follow_up = list(sections.follow_up(report.follow_up, setter)) if report.follow_up else []
    stages = list(sections.leading_stages(report, setter))
    worksheets = list(sections.worksheets(report, setter))
    signing, notes = list(sections.signing(report, setter)), list(sections.notes(report, setter))

    def one_page(picture_height: float, patch_side: float) -> list[Flowable]:
        return [
            *letterhead,
            *sections.result(report, picture, picture_height, setter),
            *stages,
            *growth,
            *sections.brief_text(report, setter),
            *sections.joints(report, patches, patch_side, setter),
            *signing,
            *notes,
        ]

    best = None
    for picture_height, side in (*CROWDED_SIZES, *SIZES) if stages or report.warnings else SIZES:
        if (spare := room - _height(one_page(picture_height, side), setter.width, room)) < 0:
            break
        best = picture_height, min(side + spare / sections.JOINT_ROWS, LARGEST_PATCH)
    if best:
        return [*one_page(*best), *follow_up, *_together(worksheets)]
    joints = list(sections.joints(report, patches, 19 if follow_up else LARGEST_PATCH, setter))
    return [
        *letterhead,
        *sections.result(report, picture, 255 if growth else 340, setter),
        *_together(stages),
        *_together(growth),
        *sections.free_text(report, setter),
        *_together(signing),
        *follow_up,
        *_together(joints if worksheets else []),
        *_together([*(worksheets or joints), *notes]),  # The small print gets no page of its own.
    ]


def _height(parts: list[Flowable], width: float, room: float) -> float:
    """With a point to spare, against rounding."""
    return 1 + float(sum(part.wrap(width, room)[1] + part.getSpaceBefore() + part.getSpaceAfter() for part in parts))


def _together(parts: list[Flowable]) -> list[Flowable]:
    return [KeepTogether(parts)] if parts else []
