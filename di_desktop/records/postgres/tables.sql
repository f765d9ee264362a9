-- What a new archive has beside the tables of queries/tables.py.

CREATE TABLE about (format integer NOT NULL, role_prefix text NOT NULL);
CREATE TABLE users (login text PRIMARY KEY, name text NOT NULL);

-- A program locks one of these rows while it scores or sends a record. No foreign key makes a deletion wait for that.
CREATE TABLE turns (record_id integer, task text, PRIMARY KEY (record_id, task));

-- How the worklist showed each record when it was signed or withdrawn.
CREATE TABLE signed_rows (
    record_id integer PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    signature text NOT NULL,
    line text NOT NULL,
    listed jsonb NOT NULL
);

ALTER TABLE worklist ADD FOREIGN KEY (id) REFERENCES files ON DELETE CASCADE;
ALTER TABLE trail ALTER id TYPE bigint;
ALTER SEQUENCE trail_id_seq AS bigint;

-- Compressing images and PDFs would keep other writers waiting.
ALTER TABLE files ALTER content SET STORAGE EXTERNAL;
ALTER TABLE versions ALTER pdf SET STORAGE EXTERNAL;
ALTER TABLE outbox ALTER content SET STORAGE EXTERNAL;

-- The database may have had pg_trgm already, in any schema.
DO $$ BEGIN
    EXECUTE format(
        'CREATE INDEX worklist_by_search ON worklist USING gin (search %s.gin_trgm_ops)',
        (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm')
    );
END $$;
CREATE FUNCTION foreign_letters(words text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN string_to_array(regexp_replace(words COLLATE "C", '[\x01-\x7f]+', '', 'g'), NULL);
CREATE INDEX worklist_by_foreign_letters ON worklist USING gin (foreign_letters(search));
CREATE INDEX worklist_by_instance_uid ON worklist (instance_uid);
CREATE INDEX arrivals_by_at ON arrivals (at);

-- The whole worklist is sorted from an index alone. Unknown values come last in both directions, so each needs its own.
DO $$
DECLARE
    sorted text;
BEGIN
    FOREACH sorted IN ARRAY '{state,name,patient_id,sex,exposure_date,calendar_months,bone_months,z}'::text[] LOOP
        EXECUTE format('DROP INDEX worklist_by_%s', sorted);
        EXECUTE format('CREATE INDEX worklist_by_%1$s ON worklist (%1$s, id)', sorted);
        EXECUTE format('CREATE INDEX worklist_down_%1$s ON worklist (%1$s DESC NULLS LAST, id DESC)', sorted);
    END LOOP;
END $$;
