"""After a new scorer, a site's own CHN fits wait until the site adopts those that the service has prepared."""

from PySide6.QtWidgets import QApplication

from di_desktop.clinical.chn_fits.files import active_fits, site_fits_path, write_fits
from di_desktop.networks.description import shipped_version
from di_desktop.workflow.site.refitting import prepared
from tests.reports import readings
from tests.service.site import site_with_former_fits

NOTICE = "the CHN estimate waits"


def test_the_reader_is_told_and_finds_the_proposal_ready(start, networks):
    site_with_former_fits(networks)
    reader = start(networks)
    reader.wait_until(lambda: NOTICE in reader.alert and prepared(shipped_version()))
    assert active_fits(shipped_version()).model_version == readings.VERSION
    reader.click_button("The site’s own CHN fits…", reader.window.alerts)
    dialog = reader.dialog()
    assert (dialog.comparison.topLevelItemCount(), dialog.name.text(), reader.alert) == (44, "Ward 7", "")
    assert "earlier model" in dialog.in_use.text()
    dialog.adopt.click()
    fits = active_fits(shipped_version())
    assert (fits.name, fits.model_version, fits.is_site) == ("Ward 7", shipped_version(), True)


def test_an_open_draft_gets_its_estimate_when_the_fits_are_adopted(start, networks):
    site_with_former_fits(networks)
    reader = start(networks)
    reader.go_to(reader.add(readings.unscored(name="Other^Child", fits=None)))
    reader.wait_until(lambda: prepared(shipped_version()))
    reader.settle()
    reader.session._polling.setInterval(3_600_000)
    assert reader.editor.report.chn.total is None
    reader.command("site_fits")
    dialog = reader.dialog()
    dialog.adopt.click()
    dialog.reject()
    reader.settle()
    assert reader.editor.report.chn.total is not None
    reader.command("sign")
    assert reader.dialog().problem.text() == ""
    reader.dialog().is_checked.setChecked(True)  # The stand-in's hand is far from this child's age.
    reader.fill_in(signer="Dr Rao")
    assert reader.stored().standing_signature


def test_the_notice_comes_once_and_ages_are_still_given(start, networks):
    write_fits(site_fits_path(), readings.proportional_fits("former"))
    reader = start(networks)
    reader.go_to(reader.add(readings.unscored(fits=None)))
    reader.wait_until(lambda: NOTICE in reader.alert)
    assert (reader.headline, reader.editor.report.chn.total) == ("10 y 0 m", None)
    reader.click_button("Dismiss", reader.window.alerts)
    reader.quit()
    again = start(networks)
    again.wait_until(lambda: again.session.service.refitter.awaited_version)
    QApplication.processEvents()
    assert again.alert == ""
