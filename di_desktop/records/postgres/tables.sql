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

CREATE INDEX worklist_by_search ON worklist USING gin (search gin_trgm_ops);
CREATE INDEX worklist_by_instance_uid ON worklist (instance_uid);
CREATE INDEX arrivals_by_at ON arrivals (at);
