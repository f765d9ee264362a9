"""A shared archive's rules, standard and fits hold on every computer, and leave each one's own as they are."""

from contextlib import closing
from dataclasses import replace

import pytest

from di_desktop.clinical.chn_fits.files import active_fits, read_fits
from di_desktop.networks.description import shipped_version
from di_desktop.records.archive import open_archive
from di_desktop.records.errors import NotAllowedError
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.site.rules import Rules, follow_rules, follow_site, set_rules
from di_desktop.workflow.site.site_fits import adopt
from tests.reports.readings import proportional_fits
from tests.workflow.department import trail


def fits(name):
    return replace(proportional_fits(shipped_version()), name=name, is_site=True)


def test_an_administrator_sets_the_rules_for_all(department):
    admin, li = department.open("admin"), department.open("li")
    assert follow_site(li, Settings(standard="chn")).standard == "greulich_pyle"
    with pytest.raises(NotAllowedError):
        set_rules(li, Rules(requires_review=True))
    set_rules(admin, Rules(requires_review=True), shown=Rules())
    set_rules(admin, Rules(standard="rus_chn"), shown=Rules())
    assert follow_rules(li) == Rules(True, "rus_chn")
    assert follow_site(department.open("service"), Settings()).standard == "rus_chn"
    assert trail(admin) == [("admin", "configured review_required"), ("admin", "configured rus_chn")]


def test_the_departments_fits_hold_on_another_computer_and_its_own_are_kept(department, monkeypatch, tmp_path):
    admin, rao = department.open("admin"), department.open("rao")

    def at(computer):
        monkeypatch.setenv("DI_DESKTOP_HOME", str(tmp_path / computer))

    at("ward")
    adopt(fits("The ward's own"))
    follow_rules(rao)
    assert not active_fits(shipped_version()).is_site
    with pytest.raises(NotAllowedError):
        adopt(fits("Dr Rao's"), rao)
    at("office")
    assert adopt(fits("The department's"), admin) is None
    at("ward")
    follow_rules(rao)
    assert active_fits(shipped_version()) == fits("The department's")
    at("office")
    assert read_fits(adopt(None, admin)).name == "The department's"
    at("ward")
    follow_rules(rao)
    assert not active_fits(shipped_version()).is_site
    with closing(open_archive(Settings())) as own:
        assert follow_site(own, Settings(standard="chn")).standard == "chn"
    assert active_fits(shipped_version()).name == "The ward's own"
