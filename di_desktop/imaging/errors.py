"""Why a file gives no radiograph."""

from collections.abc import Iterator
from contextlib import contextmanager

from di_desktop.domain.errors import NeedsInputError, ProductError, RefusedError
from di_desktop.domain.messages import Message, msg


class NothingToScoreError(RefusedError):
    """A sound DICOM object that is no input of ours: it has no pixels, or we exported it."""


class UnknownFormatError(RefusedError):
    """Neither DICOM nor a picture."""


class UnreadPictureError(RefusedError):
    """A picture in a format that is not read."""


class SeveralFramesError(NeedsInputError):
    def __init__(self, count: int) -> None:
        super().__init__(
            msg("The file holds {count} frames. Choose the one to read (--frame on the command line).", count=count)
        )
        self.count = count


class CutShortError(RefusedError):
    def __init__(self) -> None:
        super().__init__(msg("The file is cut short, as if a copy had stopped part way. Copy or export it again."))


class DamagedError(RefusedError):
    def __init__(self) -> None:
        super().__init__(msg("The file is damaged, and its image cannot be decoded. Copy or export it again."))


class CorruptHeaderError(RefusedError):
    def __init__(self) -> None:
        super().__init__(
            msg("The file's header is damaged: the length of an element is wrong. Export the image again.")
        )


class ContradictionError(RefusedError):
    def __init__(self, declared: Message, found: Message) -> None:
        super().__init__(
            msg(
                "The header describes {declared}, but the pixel data does not match: {found}. Export the image again.",
                declared=declared,
                found=found,
            )
        )


class NoLayoutError(RefusedError):
    def __init__(self) -> None:
        super().__init__(msg("The header does not give the image's size and depth. Export the image again."))


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Parsers and codecs answer bad bytes with errors of almost any type."""
    try:
        yield
    except ProductError:
        raise
    except MemoryError as error:
        raise RefusedError(msg("There is too little memory for this image. Close other programs.")) from error
    except Exception as error:
        raise DamagedError from error
