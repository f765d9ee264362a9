"""What each user of a shared archive may do. The embedded archive has no logins, and its one user may do all."""

from di_desktop.domain.messages import msg
from di_desktop.records.department import Role, User
from di_desktop.records.errors import NotAllowedError
from di_desktop.records.record import Record

REFUSALS = {
    Role.READER: msg("Your login may look at studies, but only a reader may change or sign them."),
    Role.REVIEWER: msg("Only a reviewer may approve or return a report."),
    Role.ADMINISTRATOR: msg("Only an administrator of the department’s archive may do that."),
}


def has_role(user: User | None, role: Role) -> bool:
    return user is None or role in user.roles


def require_role(user: User | None, role: Role) -> None:
    if not has_role(user, role):
        raise NotAllowedError(REFUSALS[role])


def may_reopen(record: Record, user: User | None, requires_review: bool) -> bool:
    """Returns whether a reader may amend or withdraw. With required review, that takes its writer or a reviewer."""
    signature = record.signature
    if not (user and requires_review and signature) or signature.withdrawal:
        return True
    return signature.login == user.login or has_role(user, Role.REVIEWER)
