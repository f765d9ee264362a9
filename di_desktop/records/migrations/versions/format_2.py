"""Format 2 takes the networks' age from drafts whose ROIs are mostly off their joints.

Only SQLite archives have format 1, so the statements are in its dialect.
"""

from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.execute(
        """UPDATE records SET line = json_set(line, '$.state', 'needs_input', '$.final', NULL, '$.verdict', NULL)
        WHERE study IN (SELECT id FROM worklist WHERE state = 'draft')
        AND CASE WHEN json_valid(line) AND json_valid(record) THEN
            json_extract(line, '$.final.origin') = 'networks' AND 0.5 < (
                SELECT avg(json_extract(value, '$.is_off_joint')) FROM json_each(record, '$.reading.assessment.scores')
                WHERE json_extract(value, '$.weight')
            )
        END"""
    )
    op.execute(
        """UPDATE worklist SET state = 'needs_input', bone_months = NULL, z = NULL, verdict = NULL
        WHERE state = 'draft' AND (SELECT instr(line, '"state":"needs_input"') FROM records WHERE study = id)"""
    )
