"""What a shared archive sets for every window and service: required review, the site's standard and its CHN fits."""

from dataclasses import dataclass

from msgspec.structs import replace

from di_desktop.clinical.chn_fits.files import mirror_shared_fits, stop_mirroring
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import msg
from di_desktop.domain.standards import GREULICH_PYLE, Standard
from di_desktop.records.archive import Archive
from di_desktop.records.department import Role
from di_desktop.records.store import Store
from di_desktop.settings.preferences import Settings, known_standards
from di_desktop.workflow.studies.roles import require_role
from di_desktop.workflow.studies.trail import Action, note


@dataclass(frozen=True)
class Rules:
    requires_review: bool = False
    standard: Standard = GREULICH_PYLE
    has_pacs: bool = False
    """A service or another window sends what is signed here. Nobody sets this: it is observed."""


def follow_rules(archive: Archive) -> Rules | None:
    """Puts a shared archive's fits in use on this computer, and returns its rules. The embedded archive has none."""
    try:
        if archive.user is None:
            stop_mirroring()
            return None
        rules, fits = archive.read(lambda store: (_rules(store), store.site.fits()))
        mirror_shared_fits(fits)
    except OSError as error:
        raise ProductError(msg("The fits could not be saved ({cause}).", cause=error.strerror)) from error
    return rules


def under(rules: Rules | None, settings: Settings) -> Settings:
    """Returns the settings with the shared archive's standard in place of this computer's."""
    return replace(settings, standard=rules.standard) if rules else settings


def follow_site(archive: Archive, settings: Settings) -> Settings:
    """Returns the settings to work with. A program calls it before it scores or imports, and then every few seconds."""
    return under(follow_rules(archive), settings)


def set_rules(archive: Archive, rules: Rules, shown: Rules | None = None) -> None:
    """Stores what differs from `shown`, so that another administrator's change to the rest stays."""
    if archive.user is None or rules.standard not in known_standards():
        raise ValueError("rules need a shared archive and a known standard")

    def keep(store: Store) -> None:
        require_role(store.user, Role.ADMINISTRATOR)
        before = shown or _rules(store)
        if rules.requires_review != before.requires_review:
            note(store, None, Action.CONFIGURED, "review_required" if rules.requires_review else "review_not_required")
            store.site.set_requires_review(rules.requires_review)
        if rules.standard != before.standard:
            note(store, None, Action.CONFIGURED, rules.standard)
            store.site.set_standard(rules.standard)

    archive.write(keep)


def _rules(store: Store) -> Rules:
    return Rules(store.site.requires_review(), store.site.standard() or GREULICH_PYLE, store.services.have_pacs())
