import io
import subprocess
from contextlib import closing

import pytest

from di_desktop.cli.main import main
from di_desktop.clinical.chn_fits.files import site_fits_path, write_fits
from di_desktop.records.archive import open_archive
from di_desktop.records.department import Role, User
from di_desktop.records.errors import ArchiveError, NotAllowedError
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.preferences import save_settings
from di_desktop.workflow.studies.signing import history
from tests.postgres import Department, program
from tests.records.builders import add
from tests.records.older import unpack
from tests.records.test_shared_rules import everything
from tests.reports.readings import proportional_fits


@pytest.fixture
def new(department):
    """A database that does not exist yet, and that the settings name."""
    with closing(Department(department.server)) as made:
        save_settings(made.settings())
        yield made


@pytest.fixture
def database(capsys, monkeypatch):
    def run(*words, login="postgres", typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        code = main(["database", *words, "--login", login])
        return code, "".join(capsys.readouterr())

    return run


def test_a_department_is_set_up_with_three_commands(new, database):
    assert "database create" in database("users")[1]
    assert database("create")[0] == 0
    assert database("create") == (1, "This database holds an archive already. Nothing was changed.\n")
    login, password = 'Wu"; DROP --%s', "it's 秘密 %s"
    words = ("add-user", login, "--name", "吴医生", "--role", "reviewer", "--password-stdin")
    assert database(*words, typed=f"{password}\n")[0] == 0
    assert "There is no archive" in database("import")[1]
    archive_folder().mkdir()
    unpack(2, archive_folder())
    save_settings(new.settings(standard="rus_chn"))
    write_fits(site_fits_path(), fits := proportional_fits())
    said = database("import")[1]
    assert "Studies: 5. Signed versions, marked as typed: 3." in said
    assert "rus_chn, is now the department's" in said
    assert database("import")[0] == 1
    assert database("users") == (0, f"{login}\t吴医生\treader reviewer\n")
    with closing(open_archive(new.settings(), password, login)) as archive:
        assert archive.user == User(login, "吴医生", frozenset([Role.READER, Role.REVIEWER]))
        assert archive.read(lambda store: (store.site.standard(), store.site.fits())) == ("rus_chn", fits)
        assert database("migrate")[0] == 0
        add(archive)
        assert database("remove-user", login)[0] == 0
        with pytest.raises(NotAllowedError):
            add(archive)
    assert "秘密" not in new.server.log()


def test_an_archive_made_anew_lets_in_none_of_its_forerunners_users(new, database):
    assert database("create")[0] == 0
    assert database("add-user", "rao", "--name", "Dr Rao", "--role", "reader")[0] == 0
    new.close()
    new.sql(f"CREATE DATABASE {new.name}", dbname="postgres")
    new.sql("CREATE EXTENSION pg_trgm SCHEMA public")
    assert database("create")[0] == 0
    assert "permission denied" in new.psql("rao", "SELECT * FROM archive.records").stderr


def test_an_administrator_need_not_be_a_superuser(new, database):
    new.sql(f"CREATE ROLE dba LOGIN CREATEDB CREATEROLE PASSWORD '{new.password}'", dbname="postgres")
    assert database("create", login="dba")[0] == 0
    assert database("add-user", "rao", "--name", "Dr Rao", "--role", "reader", login="dba")[0] == 0
    assert database("migrate", login="dba")[0] == 0
    assert add(new.open("rao")) == 1
    with pytest.raises(ArchiveError):  # The users of one archive are not those of another on the same server.
        new.open("li")


def test_no_user_administers_the_server(department, database, tmp_path):
    save_settings(department.settings())
    before = everything(department)
    for words in (
        ["migrate"],
        ["add-user", "rao", "--name", "Dr Li", "--role", "reviewer"],
        ["remove-user", "li"],
        ["import", str(unpack(2, tmp_path))],
    ):
        code, said = database(*words, login="admin")
        assert (code, "server's administrator" in said) == (1, True)
    assert "bypass" in database("add-user", "postgres", "--name", "Root", "--role", "reader")[1]
    assert "no other role" in database("add-user", "x", "--name", "X", "--role", "reader", "--role", "service")[1]
    assert everything(department) == before


@pytest.mark.parametrize(
    "words", [["add-user"], ["add-user", "x", "--role", "reader"], ["create", "--url", "postgresql://a:secret@b/c"]]
)
def test_wrong_usage_is_told(words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["database", *words])
    assert "secret" not in capsys.readouterr().err


def test_backup_and_restore_point_to_postgresqls_tools_which_keep_the_rules(department, new, tmp_path, capsys):
    save_settings(department.settings())
    assert main(["database", "import", str(unpack(2, tmp_path)), "--login", "postgres"]) == 0
    for command in ("backup", "restore"):
        assert main([command, str(tmp_path / "archive.sqlite")]) == 1
        assert "pg_dump" in capsys.readouterr().err
    dump = tmp_path / "dump"
    subprocess.run([program("pg_dump"), "--format=custom", f"--file={dump}", department.url("postgres")], check=True)
    new.sql(f"CREATE DATABASE {new.name} TEMPLATE template0", dbname="postgres")
    subprocess.run([program("pg_restore"), "--exit-on-error", f"--dbname={new.url('postgres')}", dump], check=True)
    assert everything(new) == everything(department)
    held = "SET search_path = archive; SET ROLE boneage_owner; UPDATE outbox SET state = 'held' WHERE state = 'queued'"
    assert not new.psql("postgres", held).stderr
    assert (len(history(new.open("rao"), 2)), add(new.open("rao"))) == (2, 6)
    assert "cannot be changed" in new.psql("rao", "UPDATE versions SET signed = signed || ' '").stderr
