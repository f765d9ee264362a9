"""Format 3 stores stages by standard, what a signed report withheld, pixel digests and removals from the PACS.

Only SQLite archives have format 2, so the statements are in its dialect. They rewrite as few rows as they can, because
the journal must hold every rewritten row with its PDF. Damaged JSON is left as it is.
"""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    _rename_columns()
    op.execute("DROP TRIGGER forget_links")  # The queries do its work, on every database engine.
    _store_stages_by_standard("records", "record")
    _store_stages_by_standard("versions", "signed")
    _store_redacted_readings()
    _add_pixels()
    _add_removals()
    _cancel_superseded_items()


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
        sa.Column("record_id", sa.Integer, sa.ForeignKey("files.record_id", ondelete="CASCADE"), primary_key=True),
        sa.Column("digest", sa.Text),
        sa.Column("is_misfiled", sa.Integer, nullable=False, server_default=sa.text("0")),
    )
    op.create_index("pixels_by_digest", "pixels", ["digest"])
    op.execute("INSERT INTO pixels (record_id) SELECT id FROM worklist")


def _add_removals() -> None:
    """Lists what was sent of a withdrawn report, or under a patient whom a later version corrected."""
    op.create_table(
        "removals",
        sa.Column("item_id", sa.Integer, sa.ForeignKey("outbox.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("is_done", sa.Integer, nullable=False, server_default=sa.text("0")),
    )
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
            )
        END"""
    )


def _cancel_superseded_items() -> None:
    op.execute(
        """UPDATE outbox SET state = 'cancelled', content = NULL WHERE state IN ('queued', 'held')
        AND version < (SELECT max(number) FROM versions WHERE versions.record_id = outbox.record_id)"""
    )
