"""What can go wrong with the archive, in the reader's words."""

from pathlib import Path

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg

NOT_OWN_REPORT = msg("Only its writer or a reviewer may amend or withdraw this report.")
_MOST_NAMED = 10


class ArchiveError(ProductError):
    """The archive cannot be read or written. Whatever was being saved was not saved."""


class DamagedError(ArchiveError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            msg(
                "The archive in {path} is damaged and has been left as it is. "
                "Bring back a backup with: di-desktop restore FILE",
                path=path,
            )
        )


class DamagedRecordError(ArchiveError):
    def __init__(self) -> None:
        super().__init__(msg("The archive's copy of this study is damaged. Restore a backup, or delete and import it."))


class DamagedImagesError(ArchiveError):
    def __init__(self, names: list[str]) -> None:
        super().__init__(
            msg(
                "Images in the archive that do not match their checksums: {count}. Search the worklist for {names}. "
                "Restore an earlier backup, or delete those studies and import them again.",
                count=len(names),
                names=", ".join(names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED)),
            )
        )
        self.count = len(names)


class FullError(ArchiveError):
    def __init__(self, path: Path) -> None:
        super().__init__(msg("Not saved: the disk that holds {path} is full. Free some space.", path=path))


class NoRoomToUpgradeError(ArchiveError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            msg(
                "The archive in {path} is from an older release, and its disk is too full to bring it up to date. "
                "It has been left as it is. Free some space and start again. "
                "Meanwhile it can be copied to another disk with: di-desktop backup FILE",
                path=path,
            )
        )


class BusyError(ArchiveError):
    def __init__(self) -> None:
        super().__init__(msg("The archive is in use by another window or program. Close that and try again."))


class DeletedError(ProductError):
    def __init__(self) -> None:
        super().__init__(msg("This study has been deleted from the archive."))


class ConnectionLostError(ArchiveError):
    """The shared archive is out of reach, and the next call connects again. A change on its way may have arrived."""

    def __init__(self) -> None:
        super().__init__(msg("The department's archive cannot be reached. Check the network and the database server."))


class LoginError(ArchiveError):
    """The shared archive's server refused the login, or wants a password that it was not given."""

    def __init__(self, login: str) -> None:
        super().__init__(
            msg("The department's archive refused the login {login}. Check the name and the password.", login=login)
        )
        self.login = login


class NotAllowedError(ArchiveError):
    """The shared archive refused a change, because of the user's roles or because of what is signed."""
