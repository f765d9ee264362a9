"""Format 3 stores stages by standard, what a signed report estimated and withheld, copies, removals from the PACS,
arrivals, claims, the service's state, the site's rules and the trail.

Only SQLite archives have format 2, so the statements are in its dialect. They rewrite as few rows as they can, because
the journal must hold every rewritten row with its PDF. Damaged JSON is left as it is.
"""

from math import fsum

import msgspec
import sqlalchemy as sa
from alembic import op

from di_desktop.clinical.chn_fits.estimates import bone_scores, maturities_on_fits, roi_maturities
from di_desktop.clinical.joints import disagreeing
from di_desktop.clinical.standards.chn import CHN
from di_desktop.domain.anatomy import CHN_ROIS
from di_desktop.domain.assessment import Assessment
from di_desktop.domain.fits import Fits, SignedEstimates
from di_desktop.records.names import names_agree
from di_desktop.records.sqlite.connections import driver

revision = "3"
down_revision = "2"

_WIDEST_GAP_MONTHS = 17
_OLDEST_SHIFTED_MONTHS = 192

_FILLER = "filler BLOB DEFAULT (zeroblob(4096))"
_RECORD_ID = "INTEGER NOT NULL REFERENCES files ON DELETE CASCADE"
_DEPARTMENT = f"""
CREATE TABLE arrivals (record_id {_RECORD_ID} PRIMARY KEY, at REAL, unit TEXT);
CREATE TABLE claims (
    record_id {_RECORD_ID} PRIMARY KEY, token TEXT NOT NULL, login TEXT NOT NULL, name TEXT NOT NULL,
    computer TEXT NOT NULL, renewed_at REAL NOT NULL
);
CREATE TABLE preliminaries (record_id {_RECORD_ID} PRIMARY KEY);
CREATE TABLE attempts (record_id {_RECORD_ID} PRIMARY KEY, holder TEXT NOT NULL, count INTEGER NOT NULL);
CREATE TABLE services (id TEXT NOT NULL PRIMARY KEY, seen_at REAL NOT NULL, health TEXT NOT NULL);
CREATE TABLE watched (key TEXT NOT NULL PRIMARY KEY, attempts INTEGER NOT NULL, is_done INTEGER NOT NULL);
CREATE TABLE strays (
    id INTEGER PRIMARY KEY AUTOINCREMENT, version INTEGER NOT NULL, kind TEXT NOT NULL,
    {_FILLER}, uid TEXT NOT NULL, study_uid TEXT NOT NULL
);
CREATE TABLE site (name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE trail (
    id INTEGER PRIMARY KEY, at REAL NOT NULL, login TEXT NOT NULL, name TEXT NOT NULL, computer TEXT NOT NULL,
    action TEXT NOT NULL, record_id INTEGER, detail TEXT NOT NULL
);
CREATE INDEX trail_by_record_id ON trail (record_id);
CREATE TRIGGER trail_is_not_changed BEFORE UPDATE ON trail BEGIN SELECT RAISE(ABORT, 'The trail only grows.'); END;
CREATE TRIGGER trail_is_not_cut BEFORE DELETE ON trail BEGIN SELECT RAISE(ABORT, 'The trail only grows.'); END;
INSERT INTO arrivals (record_id) SELECT id FROM worklist
"""


def upgrade() -> None:
    _rename_columns()
    op.execute("DROP TRIGGER forget_links")  # The queries do its work, on every database engine.
    for table, column in (("records", "record"), ("versions", "signed")):
        _store_stages_by_standard(table, column)
        _store_signed_estimates(table, column)
        _keep_signed_ages_exact(table, column)
    _store_redacted_readings()
    _add_pixels()
    _add_unread_headers()
    _add_answers()
    _add_removals()
    _cancel_superseded_items()
    _add_department()


def _rename_columns() -> None:
    for table in ("files", "records", "versions", "answers", "outbox"):
        op.alter_column(table, "study", new_column_name="record_id")
    op.alter_column("answers", "other", new_column_name="other_id")
    op.alter_column("worklist", "confirmed_chn_bones", new_column_name="confirmed_fitted_bones")


def _store_stages_by_standard(table: str, column: str) -> None:
    """Moves confirmed stages into `Reading.stages`. A standard without any gets no key there."""
    staged = f"""json_each({column}, '$.reading') WHERE key IN ('chn_stages', 'rus_chn_stages') AND value != '{{}}'"""
    op.execute(
        f"""UPDATE {table} SET {column} = json_set(
            json_remove({column}, '$.reading.chn_stages', '$.reading.rus_chn_stages'),
            '$.reading.stages',
            json((SELECT json_group_object(replace(key, '_stages', ''), json(value)) FROM {staged}))
        ) WHERE CASE WHEN json_valid({column}) THEN EXISTS (SELECT 1 FROM {staged}) END"""
    )


def _is_signed(column: str) -> str:
    return f"""json_extract({column}, '$.signature') IS NOT NULL
        AND coalesce(json_extract({column}, '$.amendment_reason'), '') = '' """


def _keep_signed_ages_exact(table: str, column: str) -> None:
    """Marks the signed ages of hands without a wrist, which today's rules may call lower limits."""
    for path in ("$.reading.assessment", "$.reading.found"):
        op.execute(
            f"""UPDATE {table} SET {column} = json_set({column}, '{path}.was_signed_as_exact', json('true'))
            WHERE CASE WHEN json_valid({column}) THEN {_is_signed(column)}
                AND 'wrist' IN (SELECT value FROM json_each({column}, '{path}.placement.excluded'))
            END"""
        )


def _store_signed_estimates(table: str, column: str) -> None:
    """Fixes the CHN estimates of each signed reading for which today's rules might give others, or none."""
    connection = op.get_bind()
    found = connection.exec_driver_sql(
        f"""SELECT rowid, json_extract({column}, '$.reading.assessment', '$.reading.fits') FROM {table}
        WHERE CASE WHEN json_valid({column}) THEN {_is_signed(column)} END"""
    )
    fixed = [(msgspec.json.encode(each).decode(), row) for row, stored in found if (each := _signed_estimates(stored))]
    update = f"UPDATE {table} SET {column} = json_set({column}, '$.reading.fits.as_signed', json(?)) WHERE rowid = ?"
    driver(connection).executemany(update, fixed)


def _signed_estimates(stored: str) -> SignedEstimates | None:
    """Applies the rule of releases up to 0.3.0, which shifted all scores until the CHN age was near the bone age."""
    try:
        assessment, fits = msgspec.json.decode(stored, type=tuple[Assessment, Fits])
    except (msgspec.DecodeError, UnicodeError):  # It has no scores or no fits, or is damaged.
        return None
    if fits.model_version != assessment.model_version:
        return None
    maturities, months, shift = maturities_on_fits(assessment, fits), assessment.bone_age_months, 0
    unshifted = maturities
    if not fits.is_site and len(maturities) == len(CHN_ROIS) and months <= _OLDEST_SHIFTED_MONTHS:
        for _ in range(_OLDEST_SHIFTED_MONTHS):
            total = round(fsum(bone_scores(maturities, assessment.sex, fits).values()))
            gap = (CHN.age_months(assessment.sex, total) or 0) - months
            if abs(gap) <= _WIDEST_GAP_MONTHS:
                break
            shift += -1 if gap > 0 else 1
            maturities = roi_maturities(assessment, shift)
    if maturities == unshifted and not disagreeing(assessment):
        return None
    return SignedEstimates(maturities, bone_scores(maturities, assessment.sex, fits))


def _store_redacted_readings() -> None:
    """Gives each version that withheld figures its reading without them. Format 2 only noted the rule that applied."""

    def is_mostly_off_joint(assessment: str) -> str:
        return f"""0.5 < (
            SELECT avg(json_extract(value, '$.is_off_joint')) FROM json_each(signed, '$.reading.{assessment}.scores')
            WHERE json_extract(value, '$.weight')
        )"""

    op.execute(
        f"""UPDATE versions SET signed = json_set(
            json_remove(signed, '$.withholds_off_joint'),
            '$.redacted',
            json_set(json_extract(signed, '$.reading'), '$.found', NULL, '$.assessment', json(
                CASE WHEN {is_mostly_off_joint("assessment")} THEN NULL
                ELSE json_extract(signed, '$.reading.assessment') END
            ))
        ) WHERE CASE WHEN json_valid(signed) THEN
            json_extract(signed, '$.withholds_off_joint')
            AND ({is_mostly_off_joint("assessment")} OR {is_mostly_off_joint("found")})
        END"""
    )


def _add_pixels() -> None:
    """Adds a row for each image. Its digest is taken later, in the background."""
    op.create_table(
        "pixels",
        _record_id(),
        sa.Column("digest", sa.Text),
        sa.Column("image", sa.Integer, nullable=False),
    )
    op.create_index("pixels_by_digest", "pixels", ["digest"])
    op.create_index("pixels_by_image", "pixels", ["image"])
    op.execute("INSERT INTO pixels (record_id, image) SELECT id, id FROM worklist")


def _add_unread_headers() -> None:
    op.create_table("unread_headers", _record_id())
    op.execute("INSERT INTO unread_headers SELECT id FROM worklist WHERE state NOT IN ('signed', 'withdrawn')")


def _add_answers() -> None:
    op.create_table(
        "rulings",
        _record_id(),
        sa.Column("filler", sa.LargeBinary, server_default=sa.text("(zeroblob(4096))")),
        sa.Column("patients", sa.Text, nullable=False),
    )
    op.create_table(
        "waivers",
        _record_id(),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("citation", sa.Integer, primary_key=True),
    )


def _record_id() -> sa.Column[int]:
    return sa.Column("record_id", sa.Integer, sa.ForeignKey("files.record_id", ondelete="CASCADE"), primary_key=True)


def _add_removals() -> None:
    """Lists what was sent of a withdrawn report, or under a patient whom a later version corrected."""
    op.create_table(
        "removals",
        sa.Column("item_id", sa.Integer, sa.ForeignKey("outbox.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("is_done", sa.Integer, nullable=False, server_default=sa.text("0")),
    )
    driver(op.get_bind()).create_function("names_agree", 2, lambda one, other: names_agree(str(one), str(other)))
    op.execute(
        """INSERT INTO removals (item_id) SELECT outbox.id FROM outbox
        JOIN versions AS sent ON sent.record_id = outbox.record_id AND sent.number = outbox.version
        JOIN versions AS latest ON latest.record_id = outbox.record_id
            AND latest.number = (SELECT max(number) FROM versions WHERE versions.record_id = outbox.record_id)
        WHERE attempts > 0 AND CASE WHEN json_valid(sent.signed) AND json_valid(latest.signed) THEN
            json_extract(sent.signed, '$.signature.withdrawal') IS NOT NULL OR EXISTS (
                SELECT 1 FROM json_each(sent.signed, '$.reading.patient') AS old
                JOIN json_each(latest.signed, '$.reading.patient') AS new ON old.key = new.key
                WHERE old.key IN ('name', 'id', 'birth_date', 'sex')
                AND old.value != '' AND new.value != '' AND lower(old.value) != lower(new.value)
                AND (old.key != 'name' OR NOT names_agree(old.value, new.value))
            )
        END"""
    )


def _cancel_superseded_items() -> None:
    op.execute(
        """UPDATE outbox SET state = 'cancelled', content = NULL WHERE state IN ('queued', 'held')
        AND version < (SELECT max(number) FROM versions WHERE versions.record_id = outbox.record_id)"""
    )


def _add_department() -> None:
    for statement in _DEPARTMENT.split(";\n"):
        op.execute(statement)
