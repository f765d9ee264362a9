import pytest

from di_desktop.domain.errors import ProductError
from di_desktop.pacs.connect import connect
from di_desktop.pacs.interface import PacsError, Query
from di_desktop.pacs.queries import matching_keys
from di_desktop.settings.pacs import DimseServer, Listening, PacsSettings, Sender, SettingError, Tls, WebServer
from di_desktop.settings.preferences import Settings, load_settings, save_settings, settings_path


@pytest.mark.parametrize(
    "server", [DimseServer("::1", 104, "MY PACS", "get", tls=Tls()), WebServer("https://[::1]:8/a-b", "password", "me")]
)
def test_settings_are_saved_and_read_back(server):
    settings = Settings(pacs=PacsSettings(server, listener=Listening(True, senders=(Sender("XRAY", "localhost"),))))
    save_settings(settings)
    assert load_settings() == settings


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: DimseServer("localhost:104", 104, "A"), "Leave out the port"),
        (lambda: DimseServer("", 104, "A"), "no host name"),
        (lambda: DimseServer("localhost", 0, "A"), "65535"),
        (lambda: DimseServer("localhost", 104, "A" * 17), "no AE title"),
        (lambda: Sender("影像", "localhost"), "no AE title"),
        (lambda: WebServer("localhost/dicom-web"), "https://host"),
        (lambda: WebServer("https://[:::]/dicom-web"), "no host name"),
        (lambda: WebServer("https://me:secret@localhost/dicom-web"), "without a password"),
        (lambda: WebServer("https://localhost:99999"), "65535"),
        (lambda: WebServer("http://pacs.invalid", "token"), "only over TLS"),
        (lambda: PacsSettings(DimseServer("localhost", 104, "A", "move", tls=Tls())), "unencrypted"),
        (lambda: Listening(enabled=True), "at least one sender"),
        (lambda: Listening(tls=Tls()), "our certificate"),
        (lambda: PacsSettings(timeout_seconds=float("nan")), "time-out"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(make, advice):
    with pytest.raises(SettingError, match=advice):
        make()


def test_a_bad_value_in_the_file_is_located():
    save_settings(Settings())
    settings_path().write_text('{"pacs": {"listener": {"port": 0}}}')
    with pytest.raises(ProductError, match=r"65535.*pacs\.listener"):
        load_settings()


def test_nothing_is_called_by_default():
    with pytest.raises(PacsError, match="No PACS"):
        connect(PacsSettings())


@pytest.mark.parametrize("query", [Query(patient_id="1\\2"), Query(name="x" * 100)])
def test_a_search_term_that_dicom_cannot_carry_is_refused(query):
    with pytest.raises(PacsError, match="search term"):
        matching_keys(query)
