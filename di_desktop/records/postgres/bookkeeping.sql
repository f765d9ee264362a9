-- What the server keeps up by itself: the trail's completeness, signed worklist rows, turns and notifications.

-- Adds an entry for a change that its transaction left out of the trail, as one made with psql would.
CREATE OR REPLACE FUNCTION complete_trail() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    done text := TG_ARGV[0];
    subject integer;
BEGIN
    IF TG_TABLE_NAME <> 'site' THEN
        subject := coalesce(NEW.record_id, OLD.record_id);
    END IF;
    IF TG_TABLE_NAME = 'outbox' THEN
        IF NEW.version = 0 AND pg_has_role(session_user, :'service', 'USAGE') THEN
            RETURN NULL;
        END IF;
    ELSIF TG_TABLE_NAME = 'records' THEN
        IF part(parsed(NEW.record), 'amendment_reason') <> part(parsed(OLD.record), 'amendment_reason') THEN
            done := 'amended';
        ELSIF part(parsed(NEW.record), 'submission') <> coalesce(part(parsed(OLD.record), 'submission'), '') THEN
            done := 'submitted';
        ELSIF pg_has_role(session_user, :'service', 'USAGE') OR parsed(OLD.line) ->> 'state' = 'waiting' THEN
            done := 'scored';
        END IF;
    END IF;
    -- One entry stands for a run of edits.
    IF done IN ('changed', 'scored') AND (
        SELECT login = session_user AND action IN ('changed', done) FROM trail WHERE record_id = subject
        ORDER BY id DESC LIMIT 1
    ) THEN
        RETURN NULL;
    END IF;
    IF NOT EXISTS (
        SELECT FROM trail WHERE (record_id = subject OR record_id IS NULL AND subject IS NULL)
        AND xmin = pg_current_xact_id()::xid AND (action = done OR TG_ARGV[0] IN ('changed', 'queued'))
    ) THEN
        INSERT INTO trail (computer, action, record_id, detail)
        VALUES (coalesce(host(inet_client_addr()), ''), done, subject, '');
    END IF;
    RETURN NULL;
END $$;

-- Notes how a newly signed record is listed, and from then on puts that back. The server cannot work it out itself.
CREATE OR REPLACE FUNCTION keep_signed_row(wanted integer) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    present signed_rows;
    kept signed_rows;
BEGIN
    SELECT record_id, standing_signature(parsed(record)), line, to_jsonb(worklist) INTO present
    FROM records JOIN worklist ON id = record_id WHERE record_id = wanted;
    SELECT * INTO kept FROM signed_rows WHERE record_id = wanted;
    IF present.signature IS NULL OR present = kept THEN
        RETURN;
    ELSIF present.signature = kept.signature THEN
        UPDATE records SET line = kept.line WHERE record_id = wanted;
        DELETE FROM worklist WHERE id = wanted;
        INSERT INTO worklist SELECT * FROM jsonb_populate_record(NULL::worklist, kept.listed);
    ELSE
        PERFORM require(
            shown = CASE WHEN part(present.signature::json, 'withdrawal') IS NULL THEN 'signed' ELSE 'withdrawn' END,
            'signed'
        ) FROM unnest(ARRAY[present.listed ->> 'state', parsed(present.line) ->> 'state']) AS shown;
        DELETE FROM signed_rows WHERE record_id = wanted;
        INSERT INTO signed_rows SELECT present.*;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION keep_signed_rows() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_TABLE_NAME = 'worklist' THEN
        PERFORM keep_signed_row(NEW.id);
    ELSE
        PERFORM keep_signed_row(NEW.record_id);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION keep_turns() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO turns VALUES (NEW.record_id, 'score'), (NEW.record_id, 'send');
    ELSE
        DELETE FROM turns WHERE (record_id, task) IN (
            SELECT record_id, task FROM turns WHERE record_id = OLD.record_id FOR UPDATE SKIP LOCKED
        );
    END IF;
    RETURN NULL;
END $$;

-- Locks the first of the records on which nobody does a task, until the transaction ends.
CREATE OR REPLACE FUNCTION first_free(wanted text, candidates integer[]) RETURNS integer
LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT AS $$
    SELECT record_id FROM turns WHERE task = wanted AND record_id = ANY (candidates)
    ORDER BY array_position(candidates, record_id) LIMIT 1 FOR UPDATE SKIP LOCKED
$$;

-- A notification says nothing of what changed, because any login may listen.
CREATE OR REPLACE FUNCTION announce() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    NOTIFY changes;
    RETURN NULL;
END $$;


DO $$
DECLARE
    kind record;
    shown text;
BEGIN
    FOR kind IN SELECT * FROM (VALUES
        ('note_signed', 'versions', 'INSERT', 'true', 'complete_trail(signed)'),
        ('note_withdrawn', 'versions', 'UPDATE', 'true', 'complete_trail(withdrawn)'),
        ('note_changed', 'records', 'UPDATE', 'NEW.record <> OLD.record', 'complete_trail(changed)'),
        ('note_queued', 'outbox', 'INSERT', 'true', 'complete_trail(queued)'),
        ('note_ruled', 'rulings', 'INSERT OR DELETE', 'true', 'complete_trail(changed)'),
        ('note_deleted', 'files', 'DELETE', 'true', 'complete_trail(deleted)'),
        ('note_configured', 'site', 'INSERT OR DELETE', 'true', 'complete_trail(configured)'),
        ('keep_signed_rows', 'records', 'UPDATE', 'true', 'keep_signed_rows()'),
        ('keep_signed_rows', 'worklist', 'UPDATE', 'true', 'keep_signed_rows()')
    ) AS triggers (name, target, event, condition, call) LOOP
        EXECUTE format('DROP TRIGGER IF EXISTS %I ON %I', kind.name, kind.target);
        EXECUTE format(
            'CREATE CONSTRAINT TRIGGER %I AFTER %s ON %I INITIALLY DEFERRED '
            'FOR EACH ROW WHEN (current_user <> %L AND %s) EXECUTE FUNCTION %s',
            kind.name, kind.event, kind.target, :'owner', kind.condition, kind.call
        );
    END LOOP;

    FOREACH shown IN ARRAY '{records, answers, pixels, rulings, outbox, removals, strays, site, about}'::text[] LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON %I '
            'FOR EACH ROW EXECUTE FUNCTION announce()', shown
        );
    END LOOP;
END $$;

CREATE OR REPLACE TRIGGER announce AFTER INSERT OR DELETE ON claims FOR EACH ROW EXECUTE FUNCTION announce();
CREATE OR REPLACE TRIGGER keep_turns AFTER INSERT OR DELETE ON files FOR EACH ROW EXECUTE FUNCTION keep_turns();
