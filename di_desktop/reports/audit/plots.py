"""An audit's plots, as values that the window and the PDF both draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil, floor

from di_desktop.clinical.agreement import Agreement, Pair
from di_desktop.domain.messages import Message, msg

Place = tuple[float, float]
Ticks = tuple[tuple[float, str], ...]


@dataclass(frozen=True)
class Axis:
    label: Message
    ticks: Ticks
    low: float
    high: float


@dataclass(frozen=True)
class AuditPlot:
    title: Message
    x: Axis
    y: Axis
    points: tuple[Place, ...]
    bias: float | None = None
    limits: tuple[float, ...] = ()
    bars: tuple[tuple[float, float, float], ...] = ()
    """Each is upright, with its x and its two ends."""


def bland_altman_axes(pairs: Sequence[Pair], whole: Agreement) -> tuple[Axis, Axis]:
    """Returns axes that all the groups of one comparison share, so that their plots can be held side by side."""
    years = [pair.mean / 12 for pair in pairs]
    first, last = 2 * floor(min(years) / 2), 2 * floor(max(years) / 2) + 2
    across = Axis(msg("Mean of the two ages (years)"), _numbered(range(first, last + 1, 2)), first, last)
    differences = [*(pair.difference for pair in pairs), *(whole.limits or ())]
    return across, _around_zero(msg("AI minus reader (months)"), differences, least=12)


def bland_altman(title: Message, pairs: Sequence[Pair], found: Agreement, axes: tuple[Axis, Axis]) -> AuditPlot:
    points = sorted({(round(pair.mean / 12, 2), round(pair.difference, 1)) for pair in pairs})
    limits = tuple(limit for limit in found.limits or () if axes[1].low <= limit <= axes[1].high)
    return AuditPlot(title, *axes, tuple(points), found.bias, limits)


def drift_plot(title: Message, months: Mapping[date, Agreement]) -> AuditPlot | None:
    """Plots each month's bias with its confidence interval, where at least two months have one."""
    known = {
        12 * month.year + month.month - 1: (found.bias, *(found.bias_interval or (found.bias, found.bias)))
        for month, found in months.items()
        if found.bias is not None
    }
    if len(known) < 2:
        return None
    first, last = min(known), max(known)
    numbers = range(first, last + 1, ceil((last - first + 1) / 8))
    ticks = tuple((number, f"{number // 12}-{number % 12 + 1:02}") for number in numbers)
    return AuditPlot(
        title,
        Axis(msg("Month of the exposure"), ticks, first - 0.5, last + 0.5),
        _around_zero(msg("Bias (months)"), [each for figures in known.values() for each in figures], least=3),
        tuple((number, bias) for number, (bias, _, _) in known.items()),
        bars=tuple((number, low, high) for number, (_, low, high) in known.items()),
    )


def _around_zero(label: Message, values: Sequence[float], least: float) -> Axis:
    reach = max(least, *map(abs, values))
    step = next((step for step in (1, 2, 3, 6, 12, 24) if reach < 4 * step), 60)
    end = step * (floor(reach / step) + 1)
    return Axis(label, _numbered(range(-end, end + 1, step)), -end, end)


def _numbered(values: range) -> Ticks:
    return tuple((value, str(value)) for value in values)
