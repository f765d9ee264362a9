"""What a user who types SQL into psql can and cannot do to a shared archive."""

from dataclasses import replace
from datetime import timedelta

import pytest

from di_desktop.domain.signature import Returned, Signature, Submission, Withdrawal
from di_desktop.records.errors import NotAllowedError
from di_desktop.records.queries.tables import metadata
from di_desktop.records.queries.values import to_json
from di_desktop.records.record import SignedVersion, State
from di_desktop.settings.preferences import save_settings
from di_desktop.workflow.studies.editing import load, worklist_rows
from di_desktop.workflow.studies.signing import amend, discard_amendment, history
from tests.records.builders import add, python
from tests.reports.readings import reading

TABLES = (*metadata.tables, "about", "users", "signed_rows")


def everything(department, tables=TABLES):
    return {table: sorted(department.sql(f"SELECT t::text FROM {table} t")) for table in tables}


def own_signature(store, **changes):
    return replace(Signature(store.user.name, store.now(), is_typed=False, login=store.user.login), **changes)


def store_version(store, record_id, signature, **changes):
    """Signs through the queries alone, so that no check but the server's is made."""
    record = store.records.get(record_id)
    signed = replace(SignedVersion(signature, record.reading, None, (), "Text"), **changes)
    store.versions.add(record_id, signed, b"PDF")
    locked = replace(record, reading=signed.reading, signature=signature, amendment_reason="", submission=None)
    store.records.put(locked, State.SIGNED)


def sign(archive, record_id, **changes):
    archive.write(lambda store: store_version(store, record_id, own_signature(store, **changes)))


def change(archive, record_id, state, **changes):
    archive.write(lambda store: store.records.put(replace(store.records.get(record_id), **changes), state))


def submit(archive, record_id, **changes):
    submission = Submission(archive.user.name, archive.user.login, archive.read(lambda store: store.now()))
    change(archive, record_id, State.SUBMITTED, submission=replace(submission, **changes))


def approve(archive, record_id, version=None, **changes):
    def keep(store):
        submission, user = store.records.get(record_id).submission, store.user
        signature = own_signature(store, reviewer=user.name, reviewer_login=user.login, reviewed_at=store.now())
        signature = replace(signature, signer=submission.writer, login=submission.login, signed_at=submission.at)
        store_version(store, record_id, replace(signature, **changes), **version or {})

    archive.write(keep)


@pytest.fixture
def signed(department):
    """Record 1 is signed by Dr Li and queued, and record 2 is a draft."""
    li = department.open("li")
    sign(li, add(li, content=b"image"))
    li.write(lambda store: store.outbox.add(1, 1, "pdf", "2.25.1", b"object"))
    add(li)
    return li


def copied_version(record_id, number):
    signed = f"""replace(signed, '"version":1', '"version":{number}')"""
    return f"INSERT INTO versions SELECT {record_id}, {number}, {signed}, pdf FROM versions"


def edited(column, old, new):
    return f"SET {column} = replace({column}, '{old}', '{new}') WHERE record_id = 1"


FINDINGS = '"findings":""', '"findings":"Forged"'
FORBIDDEN = [
    f"UPDATE versions {edited('signed', *FINDINGS)}",
    f"UPDATE versions {edited('signed', 'Dr Li', 'Dr Rao')}",
    "UPDATE versions SET pdf = 'other'",
    "UPDATE versions SET record_id = 2",
    f"UPDATE records {edited('record', *FINDINGS)}",
    f"UPDATE records {edited('record', 'Dr Li', 'Dr Rao')}",
    f"UPDATE records {edited('line', 'signed', 'draft')}",
    "UPDATE records SET record = (record::jsonb || '{\"signature\": null}')::text WHERE record_id = 1",
    "UPDATE records SET record = left(record, -1) || ',\"signatur\\u0065\":null}' WHERE record_id = 1",
    "UPDATE records SET record = (SELECT replace(record, '{\"id\":1', '{\"id\":2') FROM records WHERE record_id = 1)"
    " WHERE record_id = 2",
    "UPDATE files SET content = 'other', digest = encode(sha256('other'), 'hex')",
    "INSERT INTO files VALUES (99, 'chosen id', '', '')",
    "SELECT setval('files_record_id_seq', 1)",
    "UPDATE outbox SET content = 'other'",
    "UPDATE outbox SET content = NULL",
    "UPDATE outbox SET uid = '2.25.2'",
    "INSERT INTO outbox (record_id, version, kind, uid, content) VALUES (2, 1, 'pdf', '2.25.3', 'unsigned')",
    "UPDATE trail SET login = 'chen'",
    "UPDATE arrivals SET at = 0",
    "UPDATE users SET name = 'Dr Li'",
    "UPDATE about SET format = 4",
    "UPDATE signed_rows SET line = ''",
    copied_version(1, 2),
    copied_version(2, 1),
    *(f"DELETE FROM {table}" for table in ("versions", "records", "worklist", "outbox", "trail", "users")),
    *(f"TRUNCATE {table} CASCADE" for table in ("files", "versions", "trail")),
    "ALTER TABLE versions DISABLE TRIGGER ALL",
    "DROP TRIGGER guard_record ON records",
    "CREATE TRIGGER last BEFORE UPDATE ON records FOR EACH ROW EXECUTE FUNCTION stamp()",
    "CREATE OR REPLACE FUNCTION own_name() RETURNS text LANGUAGE sql RETURN 'Dr Li'",
    "SET session_replication_role = replica",
    "SET ROLE boneage_owner",
    "SET ROLE li",
    "SET SESSION AUTHORIZATION li",
    "GRANT boneage_reviewer TO CURRENT_USER",
    f"SET ROLE boneage_reader; UPDATE records {edited('record', *FINDINGS)}",
    "BEGIN ISOLATION LEVEL REPEATABLE READ; UPDATE records SET line = line WHERE record_id = 2",
    "CREATE TEMP TABLE bait (record_id int); CREATE TRIGGER t AFTER INSERT ON bait EXECUTE FUNCTION keep_turns()",
    "CREATE TEMP TABLE users AS SELECT session_user::text AS login, 'Dr Li' AS name;"
    "SET search_path = pg_temp, archive;"
    + copied_version(2, 1).replace("signed, '", "replace(signed, '\"li\"', to_json(session_user)::text), '"),
    "CREATE TEMP TABLE versions (LIKE versions); SET search_path = pg_temp, archive;"
    "UPDATE records SET record = (record::jsonb || '{\"signature\": null}')::text WHERE record_id = 1",
]
ADMINISTRATIVE = ["DELETE FROM files", "INSERT INTO site VALUES ('requires_review', 'false')", "DELETE FROM site"]


@pytest.mark.parametrize("login", ["rao", "service", "admin"])
def test_psql_neither_alters_a_signed_report_nor_signs_as_another(department, signed, login):
    before = everything(department)
    refusals = "permission denied|must be owner|must have admin|cannot be changed|your own login|roles do not|isolation"
    for statement in FORBIDDEN + ADMINISTRATIVE * (login != "admin"):
        said = department.psql(login, statement).stderr
        assert any(refusal in said for refusal in refusals.split("|")), (statement, said)
    assert everything(department) == before


def test_nobody_who_logs_in_owns_anything(department):
    owners = "SELECT relowner FROM pg_class WHERE relnamespace = 'archive'::regnamespace"
    assert department.sql(f"SELECT rolname, rolcanlogin FROM pg_roles WHERE oid IN ({owners})") == [
        ("boneage_owner", False)
    ]


def test_a_signed_row_of_the_worklist_is_put_back(department, signed):
    before = everything(department, ["worklist", "records"])
    assert not department.psql("rao", "UPDATE worklist SET state = 'draft', name = 'other' WHERE id = 1").stderr
    opened, closed = '"amendment_reason":"x"', '"amendment_reason":""'
    script = f"""UPDATE records {edited("record", closed, opened)}; UPDATE records {edited("line", "126", "100")};
        UPDATE records {edited("record", opened, closed)}"""
    assert not department.psql("rao", script).stderr
    assert everything(department, ["worklist", "records"]) == before


def test_what_psql_may_do_is_in_the_trail_under_its_own_login(department, signed):
    department.psql("rao", f"UPDATE records {edited('record', *FINDINGS).replace('= 1', '= 2')}")
    department.psql("chen", f"""UPDATE records {edited("record", '_reason":""', '_reason":"x"')}""")
    department.psql(
        "rao",
        "INSERT INTO trail (at, login, name, computer, action, detail) VALUES (0, 'li', 'Dr Li', '', 'opened', '')",
    )
    department.psql("admin", "DELETE FROM files WHERE record_id = 1; INSERT INTO site VALUES ('standard', '\"chn\"')")
    entries = signed.read(lambda store: store.trail.entries(count=7))[::-1]
    assert [(each.login, each.name, each.action, each.record_id) for each in entries] == [
        ("li", "Dr Li", "signed", 1),
        ("li", "Dr Li", "queued", 1),
        ("rao", "Dr Rao", "changed", 2),
        ("chen", "陈医生", "amended", 1),
        ("rao", "Dr Rao", "opened", None),
        ("admin", "Ms Okafor", "deleted", 1),
        ("admin", "Ms Okafor", "configured", None),
    ]
    assert entries == sorted(entries, key=lambda entry: entry.at)


@pytest.mark.parametrize(
    ("statement", "action"),
    [
        ("INSERT INTO rulings VALUES (1, '[]')", "changed"),
        ("INSERT INTO outbox (record_id, version, kind, uid, content) VALUES (1, 0, 'pdf', '2.25.2', 'x')", "queued"),
    ],
)
def test_nor_does_a_reader_void_a_report_or_send_an_object_unrecorded(department, signed, statement, action):
    assert not department.psql("rao", statement).stderr
    entry = signed.read(lambda store: store.trail.last(1))
    assert (entry.login, entry.action) == ("rao", action)


def test_a_forged_signature_is_refused(department):
    rao = department.open("rao")
    record_id, now = add(rao), rao.read(lambda store: store.now())
    forgeries = [
        {"signer": "Dr Li"},
        {"login": "li"},
        {"signer": "Dr Li", "login": "li"},
        {"is_typed": True},
        {"reviewer": "Dr Li"},
        {"reviewed_at": now},
        {"reviewer": "Dr Li", "reviewer_login": "li", "reviewed_at": now},
        {"reviewer": "Dr Rao", "reviewer_login": "rao", "reviewed_at": now},
        {"signed_at": now - timedelta(hours=1)},
        {"signed_at": now + timedelta(hours=1)},
        {"signed_at": now.replace(tzinfo=None)},
        {"version": 2},
        {"withdrawal": Withdrawal("Dr Li", now, "Wrong", "li")},
    ]
    for forgery in forgeries:
        with pytest.raises(NotAllowedError):
            sign(rao, record_id, **forgery)
    for login in ("service", "admin"):
        with pytest.raises(NotAllowedError):
            sign(department.open(login), record_id)
    sign(rao, record_id)
    assert [each.signature.login for each in history(rao, record_id)] == ["rao"]


def test_a_version_cannot_be_stored_beside_its_record(department, signed):
    def slip_in(store):
        store.versions.add(2, SignedVersion(own_signature(store), reading(), None, (), ""), b"")

    with pytest.raises(NotAllowedError):
        signed.write(slip_in)


def test_a_withdrawal_is_ones_own_whole_and_final(department, signed):
    rao = department.open("rao")
    own = Withdrawal("Dr Rao", rao.read(lambda store: store.now()), "Wrong", "rao")

    def withdraw(store, withdrawal, state=State.WITHDRAWN):
        store.versions.withdraw(1, withdrawal)
        store.records.put(replace(store.records.get(1), signature=store.versions.get(1, 1).signature), state)

    for forged in (replace(own, by="Dr Li"), replace(own, login="li"), replace(own, at=own.at - timedelta(days=1))):
        with pytest.raises(NotAllowedError):
            rao.write(withdraw, forged)
    with pytest.raises(NotAllowedError):
        rao.write(lambda store: store.versions.withdraw(1, own))
    with pytest.raises(NotAllowedError):
        rao.write(withdraw, own, State.SIGNED)
    rao.write(withdraw, own)
    assert (
        "cannot be changed"
        in department.psql("rao", f"UPDATE versions {edited('signed', to_json(own), 'null')}").stderr
    )
    assert (history(rao, 1)[0].signature.withdrawal, worklist_rows(rao, [1])[0].state) == (own, State.WITHDRAWN)


def test_required_review_takes_two_people_and_the_very_reading(department):
    rao, chen, li = map(department.open, ("rao", "chen", "li"))
    department.open("admin").write(lambda store: store.site.set_requires_review(True))
    ours, own = add(rao), add(li)
    other = replace(load(rao, ours).reading, findings="Other")
    submit(li, own)
    for forbidden in (
        lambda: sign(rao, ours),
        lambda: sign(li, ours),
        lambda: submit(li, ours, writer="Dr Rao", login="rao"),
        lambda: submit(department.open("service"), ours),
        lambda: approve(li, own),
    ):
        with pytest.raises(NotAllowedError):
            forbidden()
    submit(rao, ours)
    now = load(rao, ours).submission.at
    for forbidden in (
        lambda: change(li, ours, State.SUBMITTED, reading=other),
        lambda: change(chen, ours, State.DRAFT, submission=None, returned=Returned("陈医生", now, "No")),
        lambda: change(li, ours, State.DRAFT, submission=None, returned=Returned("Dr Wu", now, "No")),
        lambda: approve(chen, ours),
        lambda: approve(li, ours, {"reading": other}),
        lambda: approve(li, ours, {"redacted": other}),
        lambda: approve(li, ours, {"frame": 3}),
        lambda: approve(li, ours, signer="陈医生", login="chen"),
        lambda: approve(li, ours, signed_at=now - timedelta(minutes=1)),
    ):
        with pytest.raises(NotAllowedError):
            forbidden()
    approve(li, ours, {"redacted": replace(load(rao, ours).reading, found=None)})
    signature = load(rao, ours).signature
    assert (signature.signer, signature.reviewer, signature.signed_at) == ("Dr Rao", "Dr Li", now)


ELSEWHERE = """
from di_desktop.records.archive import open_archive
from di_desktop.settings.preferences import load_settings
from di_desktop.workflow.studies.signing import withdraw
from tests.records.test_shared_rules import approve
archive = open_archive(load_settings())
approve(archive, 1)
withdraw(archive, 1, "", "Wrong")
"""


def test_another_process_may_order_a_readings_sets_otherwise(department, monkeypatch):
    rao, scored = department.open("rao"), reading()
    placement = replace(scored.placement, outside=frozenset(["dip2", "dip3", "dip4", "dip5", "pip2", "pip3", "pip4"]))
    submit(rao, add(rao, replace(scored, placement=placement, findings="Nul \0 and \\u0000")))
    save_settings(department.settings("li"))
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    with python(ELSEWHERE) as reviewer:
        assert reviewer.wait() == 0
    amend(rao, 1, "Second look")
    assert discard_amendment(rao, 1).reading.placement == placement
