"""The 17 ROIs, their groups and graphs, and the bones that are read at each."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

Group = Literal["A", "B", "C", "D"]
GROUPS: tuple[Group, ...] = ("A", "B", "C", "D")


@dataclass(frozen=True)
class Roi:
    name: str
    group: Group
    number: int
    side: float
    """Of its square patch, in hand lengths."""
    axis: tuple[str, str]
    """The patch's up is the direction from the first of these ROIs to the second."""
    chn_bones: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.group}{self.number}"


ROIS = (
    Roi("dip5", "A", 5, 0.15, ("pip5", "dip5"), ("distal_phalanx_5",)),
    Roi("dip4", "A", 4, 0.15, ("pip4", "dip4")),
    Roi("dip3", "A", 3, 0.15, ("pip3", "dip3"), ("distal_phalanx_3",)),
    Roi("dip2", "A", 2, 0.15, ("pip2", "dip2")),
    Roi("ip1", "A", 1, 0.18, ("mcp1", "ip1"), ("distal_phalanx_1",)),
    Roi("pip5", "B", 5, 0.17, ("mcp5", "dip5"), ("middle_phalanx_5",)),
    Roi("pip4", "B", 4, 0.17, ("mcp4", "dip4")),
    Roi("pip3", "B", 3, 0.17, ("mcp3", "dip3"), ("middle_phalanx_3",)),
    Roi("pip2", "B", 2, 0.17, ("mcp2", "dip2")),
    Roi("mcp1", "B", 1, 0.20, ("cmc1", "ip1"), ("proximal_phalanx_1",)),
    Roi("mcp5", "C", 5, 0.21, ("carpus", "pip5"), ("proximal_phalanx_5", "metacarpal_5")),
    Roi("mcp4", "C", 4, 0.21, ("carpus", "pip4")),
    Roi("mcp3", "C", 3, 0.21, ("carpus", "pip3"), ("proximal_phalanx_3", "metacarpal_3")),
    Roi("mcp2", "C", 2, 0.21, ("carpus", "pip2")),
    Roi("cmc1", "C", 1, 0.21, ("cmc1", "mcp1"), ("metacarpal_1",)),
    Roi("carpus", "D", 1, 0.40, ("wrist", "mcp3"), ("capitate", "hamate")),
    Roi("wrist", "D", 2, 0.40, ("wrist", "mcp3"), ("radius",)),
)
"""Every sequence of 17 values in the product has this order."""

INDEX = {roi.name: index for index, roi in enumerate(ROIS)}
DIGIT_ROI_COUNT = sum(roi.group != "D" for roi in ROIS)
CHN_ROIS = tuple(roi for roi in ROIS if roi.chn_bones)
ROI_OF_BONE = {bone: roi for roi in ROIS for bone in roi.chn_bones} | {"ulna": ROIS[INDEX["wrist"]]}

DIGITS = tuple(
    tuple(index for index, roi in enumerate(ROIS[:DIGIT_ROI_COUNT]) if roi.number == number) for number in range(1, 6)
)
"""For each digit from the thumb, the indices of its A, B and C."""

JOINT_EDGES = (
    *(edge for a, b, c in DIGITS for edge in ((a, b), (b, c), (c, INDEX["carpus"]))),
    (INDEX["carpus"], INDEX["wrist"]),
)
"""Graph G1: the skeleton."""

GROUP_EDGES = tuple((a, b) for a, b in combinations(range(len(ROIS)), 2) if ROIS[a].group == ROIS[b].group)
"""Graph G2: all ROIs of one group."""
