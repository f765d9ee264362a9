"""The window never waits for the archive. The `start` fixture holds every test of the window to that."""

from contextlib import contextmanager
from threading import Event, current_thread, main_thread

from PySide6.QtWidgets import QApplication

from di_desktop.workflow.studies.editing import delete, load
from tests.ui.archive_watch import watch
from tests.ui.test_keyboard import keys, write


@contextmanager
def stalled(archive):
    """Every other thread that uses the archive waits until the block ends."""
    usual, go_on = type(archive), Event()

    class Stalled(usual):
        def __getattribute__(self, name):
            assert current_thread() is main_thread() or go_on.wait(60)
            return super().__getattribute__(name)

    archive.__class__ = Stalled
    try:
        yield
    finally:
        archive.__class__ = usual
        go_on.set()


def test_the_watch_notices_a_query_on_the_gui_thread(start, networks):
    reader = start(networks)
    record_id, places = reader.add(), watch(reader.session.archive)
    load(reader.session.archive, record_id)
    assert places == set()
    reader.session.opening._load(record_id)
    assert "di_desktop.ui.state.opening.Opening._load" in places
    reader.queries_on_gui_thread.clear()


def test_the_window_takes_keys_and_draws_while_the_archive_stalls(reader):
    with stalled(reader.session.archive):
        keys("Ctrl+5")
        write("typed meanwhile")
        reader.window.repaint()
        keys("Ctrl+B")
        reader.dialog().reject()
        assert (reader.reading.findings, reader.footer) == ("typed meanwhile", "Draft · Saving…")
        assert (reader.window.close(), reader.window.isVisible()) == (False, True)
    reader.wait_until(reader.window.isHidden)
    assert reader.stored().reading.findings == "typed meanwhile"


def test_the_signed_versions_of_one_child_do_not_open_over_another(reader):
    other = reader.add(name="Other^Child")
    reader.sign()
    go_on = Event()
    reader.session.queries.ask(lambda archive: go_on.wait(60), lambda _: None)
    reader.command("versions")
    reader.session.opening.open(other)
    reader.wait_until(lambda: reader.editor.record_id == other)
    go_on.set()
    reader.settle()
    assert QApplication.activeModalWidget() is None


def test_a_window_whose_last_record_has_been_deleted_starts_empty_and_silent(reader, start, networks):
    record_id = reader.editor.record_id
    reader.quit()
    delete(reader.session.archive, [record_id])
    again = start(networks)
    again.wait_until(lambda: again.session.scoring.device_name)
    assert (again.reading, again.alert) == (None, "")
