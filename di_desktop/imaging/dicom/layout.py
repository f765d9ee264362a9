"""The size and depth that a header gives its pixels, and the checks that the pixels agree.

Pixels that are laid out wrongly look like stripes or noise, and would be refused as showing no hand.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import Message, msg
from di_desktop.imaging.dicom.tags import Tags
from di_desktop.imaging.errors import ContradictionError, NoLayoutError
from di_desktop.imaging.limits import check_dimensions

_PROBES = np.sort(np.random.default_rng(0).random(4096))
"""Where the pixels are looked at, as shares of their number."""
_NARROWEST = 32
_MOST_LOST = 0.02
"""The share of an image's rows that a header may leave out without harm."""


@dataclass(frozen=True)
class Layout:
    rows: int
    columns: int
    samples: int
    bits_allocated: int
    frames: int
    photometric: str
    is_planar: bool

    @classmethod
    def of(cls, tags: Tags) -> Self:
        rows, columns, bits = (tags.word(keyword) for keyword in ("Rows", "Columns", "BitsAllocated"))
        if not (rows and columns and bits):
            raise NoLayoutError
        check_dimensions(rows, columns)
        samples, frames = tags.word("SamplesPerPixel") or 1, max(int(tags.number("NumberOfFrames") or 1), 1)
        is_planar = samples > 1 and tags.word("PlanarConfiguration") == 1
        return cls(rows, columns, samples, bits, frames, tags.code("PhotometricInterpretation"), is_planar)

    @property
    def size(self) -> Message:
        return msg(
            "{columns} × {rows} pixels of {samples} × {bits} bits",
            columns=self.columns,
            rows=self.rows,
            samples=self.samples,
            bits=self.bits_allocated,
        )

    def check_depth(self) -> None:
        """For pixel data that does not state its own depth."""
        if self.bits_allocated not in (8, 16, 32) or self.samples not in (1, 3):
            raise RefusedError(
                msg(
                    "Pixels of {samples} × {bits} bits are not read. Export the image with 8 or 16 bits.",
                    samples=self.samples,
                    bits=self.bits_allocated,
                )
            )


def check_rows_and_columns(layout: Layout, values: NDArray[Any]) -> None:
    """Exchanged rows and columns fill the same bytes, so only the pixels can show it."""
    flat, probes = values.reshape(layout.rows * layout.columns, -1)[:, 0], _PROBES[::4]
    as_declared, sideways = _mean_steps(flat, [layout.columns, 1], probes)
    # A grid's lines also make rows differ, but far less than unrelated pixels do.
    if sideways and as_declared > max(2 * sideways, flat[(probes * flat.size).astype(int)].std() / 5):
        step, length = _best_other_row(flat, layout.columns)
        if step < as_declared / 2:
            raise ContradictionError(layout.size, msg("its rows are {count} pixels long", count=length))


def check_colour_planes(layout: Layout, values: NDArray[Any]) -> None:
    """A radiograph's three colours are nearly equal, unless planes were taken for triples or the reverse."""
    stored = (np.moveaxis(values, -1, 0) if layout.is_planar else values).reshape(-1)
    as_triples, as_planes = stored.reshape(-1, 3), stored.reshape(3, -1).T
    declared, other = (
        np.ptp(colours[:: len(colours) // _PROBES.size + 1], axis=1).mean()
        for colours in ((as_planes, as_triples) if layout.is_planar else (as_triples, as_planes))
    )
    if declared > 4 * other:
        raise ContradictionError(layout.size, msg("its colours are not ordered as PlanarConfiguration says"))


def check_surplus(layout: Layout, data: memoryview, row_bytes: int) -> None:
    """Bytes beyond the header's frames may be padding or further frames. They may not be more of the same image."""
    needed, contradiction = layout.frames * layout.rows * row_bytes, wrong_length(layout, len(data), row_bytes)
    width = layout.bits_allocated // 8
    flat, row = np.frombuffer(data, f"<u{width}", len(data) // width), row_bytes // width
    if _best_other_row(flat, row)[0] < 0.95 * _mean_steps(flat, [row])[0]:
        raise contradiction
    if len(data) - needed > max(row_bytes, _MOST_LOST * layout.rows * row_bytes):
        surplus = flat[needed // width :]
        last, following = flat[needed // width - row :][: 2 * row].astype(np.float64).reshape(2, -1)
        is_continued = np.abs(following - last).mean() < min(last.std(), following.std()) / 3
        is_image = _mean_steps(surplus, [row])[0] < surplus[(_PROBES * surplus.size).astype(int)].std() / 3
        if is_continued or (is_image and len(data) % (layout.rows * row_bytes) > 1):
            raise contradiction


def wrong_length(layout: Layout, length: int, row_bytes: int) -> ContradictionError:
    needed = layout.frames * layout.rows * row_bytes
    size = layout.size if layout.frames == 1 else msg("{count} frames of {size}", count=layout.frames, size=layout.size)
    return ContradictionError(size, msg("it holds {length} bytes and not {needed}", length=length, needed=needed))


def _best_other_row(flat: NDArray[Any], row: int) -> tuple[float, int]:
    """Of the other row lengths that the values would fill, the smoothest one's mean step, and that length."""
    lengths = np.arange(max(_NARROWEST, row // 4), min(8 * row, flat.size // 2))
    fitting = lengths[(flat.size % lengths <= (flat.itemsize == 1)) & (lengths != row)].tolist()  # One byte may pad.
    return min(zip(_mean_steps(flat, fitting), fitting, strict=True), default=(np.inf, row))


def _mean_steps(flat: NDArray[Any], distances: list[int], probes: NDArray[Any] = _PROBES) -> list[float]:
    """For each distance, the mean difference between values that lie so far apart. It is least for the row's length."""
    places = (probes * max(flat.size - max(distances, default=0), 1)).astype(int)
    here = flat[places].astype(np.float64)
    return [float(np.abs(flat[np.minimum(places + distance, flat.size - 1)] - here).mean()) for distance in distances]
