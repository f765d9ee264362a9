import pytest
from msgspec.structs import replace

from di_desktop.domain.errors import ProductError
from di_desktop.settings.pacs import DimseServer, PacsSettings, Tls, WebServer
from di_desktop.settings.preferences import Settings, load_settings, save_changes, save_settings

SERVER = DimseServer("pacs.example.org", 104, "PACS")


def with_server(server):
    return Settings(pacs=PacsSettings(server))


def test_only_what_was_changed_is_saved():
    save_settings(replace(with_server(replace(SERVER, port=11112)), paper="Letter", department="Theirs"))
    saved = save_changes(with_server(SERVER), replace(with_server(replace(SERVER, ae_title="NEW")), department="Ours"))
    both = with_server(replace(SERVER, port=11112, ae_title="NEW"))
    assert saved == load_settings() == replace(both, paper="Letter", department="Ours")


@pytest.mark.parametrize("theirs", [None, WebServer("https://pacs.example.org")])
def test_a_server_of_another_kind_is_replaced_whole(theirs):
    save_settings(with_server(theirs))
    ours = with_server(replace(SERVER, port=105))
    assert save_changes(with_server(SERVER), ours) == ours


def test_changes_that_cannot_work_together_are_refused():
    save_settings(theirs := with_server(replace(SERVER, tls=Tls())))
    with pytest.raises(ProductError, match="unencrypted"):
        save_changes(with_server(SERVER), with_server(replace(SERVER, retrieval="move")))
    assert load_settings() == theirs
