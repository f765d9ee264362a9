"""From the inspector's findings and the header's flags to the faults that the reader is told of."""

import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.quality import Fault
from di_desktop.domain.radiograph import Radiograph

WARNED_MOVE_MONTHS = 1.2
"""Of images whose faults move an age this far on average, about one in a hundred moves by over 6 months."""
REFUSED_MOVE_MONTHS = 7.0
FLAGGED_ODDS, FLAGGED_MOVE_FACTOR = 3.0, 1.25
"""What a header's flag adds to the odds of its fault, and to that fault's weight where it is the likeliest."""
SECOND_FAULT_SHARE = 0.3


def faults(move_months: float, fault_logits: NDArray[np.float32], radiograph: Radiograph) -> tuple[Fault, ...]:
    """The likeliest fault and any close second, or none where the age is safe from them."""
    flagged = {Fault.COMPRESSION: radiograph.is_lossy, Fault.OVERLAY: radiograph.has_burnt_in_text}
    odds = {
        fault: float(own) * (FLAGGED_ODDS if flagged.get(fault) else 1)
        for fault, own in zip(Fault, np.exp(fault_logits - fault_logits.max()), strict=True)
    }
    first, second, *_ = sorted(odds, key=lambda fault: -odds[fault])
    if move_months * (FLAGGED_MOVE_FACTOR if flagged.get(first) else 1) < WARNED_MOVE_MONTHS:
        return ()
    return (first, second) if odds[second] > SECOND_FAULT_SHARE * sum(odds.values()) else (first,)
