"""Preliminary results and OAuth in the window."""

from di_desktop.pacs.secrets import load_secret
from di_desktop.settings.pacs import OAuth, PacsSettings, WebServer
from di_desktop.settings.preferences import Settings, load_settings
from di_desktop.workflow.studies.editing import delete
from tests.records.builders import archive
from tests.ui.test_pacs import pacs_page
from tests.workflow.test_preliminary import pushed, score, server, settings

__all__ = ["archive", "server", "settings"]


def test_oauth_and_what_returns_are_set_on_the_pacs_page(empty, ring):
    dialog, page = pacs_page(empty)
    page.protocol.put("web")
    page.url.setText("https://localhost/dicom-web")
    page.authentication.put("oauth")
    for field, text in ((page.token_url, "https://localhost/token"), (page.client_id, "us"), (page.secret, "s3cret")):
        field.setText(text)
    page.receiving.preliminary.setChecked(True)
    page.receiving.procedures.setPlainText("24724-7\n\n bone age ")
    dialog.accept()
    pacs = load_settings().pacs
    assert (pacs.send_preliminary, pacs.procedures) == (True, ("24724-7", "bone age"))
    assert (pacs.server.oauth, load_secret(pacs.server)) == (OAuth("https://localhost/token", "us"), "s3cret")


def test_the_page_keeps_a_secrets_file_and_never_gives_it_to_another_address(start, networks, ring):
    web = WebServer("https://localhost/one", "token", secret_file="pacs")
    reader = start(networks, Settings(pacs=PacsSettings(web)))
    reader.command("settings")
    reader.dialog().pages[-1].own_title.setText("OTHER")
    reader.dialog().accept()
    assert (load_settings().pacs.own_ae_title, load_settings().pacs.server.secret_file) == ("OTHER", "pacs")
    reader.command("settings")
    reader.dialog().pages[-1].url.setText("https://localhost/two")
    reader.dialog().accept()
    assert "Type the password" in reader.dialog().problem.text()


def test_the_outbox_lists_a_deleted_studys_preliminary_result_until_it_is_removed(
    start, networks, archive, server, settings
):
    record_id = pushed(archive, settings)
    score(archive, settings)
    server.take(archive)
    delete(archive, [record_id])
    reader = start(networks)
    reader.command("outbox")
    dialog = reader.dialog()
    reader.wait_until(lambda: dialog.table.topLevelItemCount() == 3)
    cells = [dialog.table.topLevelItem(0).text(column) for column in (0, 1, 3)]
    assert cells == ["A deleted study", "Preliminary", "Remove it from the PACS"]
    assert server.stored[0].StudyInstanceUID in dialog.detail.text()
    dialog.removed.click()
    reader.wait_until(lambda: dialog.table.topLevelItemCount() == 0)
