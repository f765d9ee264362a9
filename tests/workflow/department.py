"""What a department's people do in a shared archive, without a window."""

from di_desktop.settings.preferences import Settings
from di_desktop.workflow.site.rules import Rules, set_rules
from di_desktop.workflow.studies.editing import load
from di_desktop.workflow.studies.review import approve, submit
from di_desktop.workflow.studies.trail import trail_page


def require_review(department):
    set_rules(department.open("admin"), Rules(requires_review=True))


def submitted(archive, record_id, settings=None, **answers):
    return submit(archive, record_id, load(archive, record_id).reading, settings or Settings(), **answers)


def approved(archive, record_id, settings=None, **answers):
    return approve(archive, record_id, load(archive, record_id), settings or Settings(), **answers)


def let_claims_lapse(department):
    """Does to every claim what half a minute without a renewal would."""
    department.sql("SET ROLE boneage_owner; UPDATE claims SET renewed_at = renewed_at - 31")


def trail(archive, record_id=None, but=("scored", "user_added")):
    """Returns who did what, oldest first."""
    entries = reversed(trail_page(archive, record_id).entries)
    return [(each.login, f"{each.action} {each.detail}".strip()) for each in entries if each.action not in but]
