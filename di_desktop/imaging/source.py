"""Where an image's bytes come from."""

import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.limits import check_file_size

_MISSING = msg("There is no such file or folder. Check the name, or insert the disc.")
_INVALID_NAME = 123
"""Windows' error for a name that no file can have, such as `*.dcm`."""
_ENCRYPTED_FLAG = 0x1


@dataclass(frozen=True)
class Source:
    """A file, a member of a zip, or bytes in memory."""

    path: Path
    """Of the file or the zip; only a name where there is `content`."""
    member: str = ""
    member_index: int = 0
    """Its place in the zip, where two members may share a name."""
    content: bytes | None = field(default=None, repr=False)
    frame: int | None = None
    """From 0; None until the reader has chosen among several."""

    @classmethod
    def of_bytes(cls, content: bytes, name: str = "", frame: int | None = None) -> Self:
        return cls(Path(name), content=content, frame=frame)

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    def with_frame(self, frame: int | None) -> Self:
        return replace(self, frame=frame)

    def loaded(self) -> Self:
        """With its bytes in memory, so that every later use sees the same ones."""
        return replace(self, content=self.read_bytes())

    def read_bytes(self, count: int | None = None, opened_zip: ZipFile | None = None) -> bytes:
        """All, or the first `count`. Whoever reads many members of a zip passes it in, to read its index once."""
        if self.content is not None:
            return self.content[:count]
        with refusing_unreadable():
            if opened_zip:
                return self._read_member(opened_zip, count)
            if self.member:
                with ZipFile(self.path) as archive:
                    return self._read_member(archive, count)
            return self._read_file(count)

    def _read_file(self, count: int | None) -> bytes:
        status = self.path.stat()
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
            raise RefusedError(msg("This is no ordinary file. Choose an image file."))
        if count is None:
            check_file_size(status.st_size)
        with self.path.open("rb") as file:
            return file.read(count)

    def _read_member(self, archive: ZipFile, count: int | None) -> bytes:
        member = archive.infolist()[self.member_index]
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise RefusedError(msg("The zip file needs a password. Unpack it first."))
        # zipfile unpacks bzip2 and LZMA with no bound on the output.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise RefusedError(msg("The zip file uses an unusual compression. Unpack it first."))
        check_file_size(member.file_size)
        with archive.open(member) as file:
            return file.read(member.file_size if count is None else count)


@contextmanager
def refusing_unreadable() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise RefusedError(_MISSING) from error
    except PermissionError as error:
        raise RefusedError(msg("You have no permission to read this. Ask for access, or for a copy.")) from error
    except OSError as error:
        if getattr(error, "winerror", None) == _INVALID_NAME:
            raise RefusedError(_MISSING) from error
        raise RefusedError(msg("This cannot be read ({cause}). Copy it again.", cause=error.strerror)) from error
    except (BadZipFile, zlib.error, EOFError, IndexError, NotImplementedError, ValueError) as error:
        raise RefusedError(msg("The zip file is damaged or cut short. Copy it again.")) from error
