"""What is refused before any decoding. Each limit lies far above real use."""

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg

MAXIMUM_PIXELS = 100_000_000
MAXIMUM_SIDE = 30_000
MAXIMUM_FILE_BYTES = 1_000_000_000
MAXIMUM_FRAMES = 1_000
MAXIMUM_HEADER_READS = 300_000
"""A DICOM element takes two or three."""
MAXIMUM_ZIP_MEMBERS = 100_000
MAXIMUM_ZIP_RATIO = 100
"""Of unpacked to packed size, for a zip that unpacks to more than the largest file."""


def check_dimensions(rows: int, columns: int) -> None:
    if rows * columns > MAXIMUM_PIXELS or max(rows, columns) > MAXIMUM_SIDE:
        raise too_many_pixels()


def too_many_pixels() -> RefusedError:
    return RefusedError(
        msg(
            "The image is larger than the limit of {megapixels} megapixels or {side} pixels a side. Export it smaller.",
            megapixels=MAXIMUM_PIXELS // 10**6,
            side=MAXIMUM_SIDE,
        )
    )


def check_file_size(size: int) -> None:
    if size > MAXIMUM_FILE_BYTES:
        limit = MAXIMUM_FILE_BYTES // 10**6
        raise RefusedError(msg("The file holds more than the limit of {limit} MB. Export one image.", limit=limit))


def check_frame_count(count: int) -> None:
    if count > MAXIMUM_FRAMES:
        raise RefusedError(msg("The file holds more than {limit} frames. Export one image.", limit=MAXIMUM_FRAMES))
