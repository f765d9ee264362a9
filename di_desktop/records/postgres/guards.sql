-- The rules that hold for every user, also for one who types SQL. Only the tables' owner is exempt.
-- Every function has the search path of the session that installs it, so no user's table can stand in for ours.
-- JSON is compared as text: two texts that mean the same to PostgreSQL need not do so to another parser.

CREATE OR REPLACE FUNCTION begin_writing() RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE insufficient_privilege USING MESSAGE = 'Changes need the isolation level READ COMMITTED.';
    END IF;
    LOCK about IN EXCLUSIVE MODE;
    RETURN (SELECT format FROM about);
END $$;

CREATE OR REPLACE FUNCTION require(holds boolean, rule text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        RAISE insufficient_privilege USING CONSTRAINT = rule, MESSAGE = CASE rule
            WHEN 'user' THEN 'This login is not a user of the archive.'
            WHEN 'role' THEN 'Your roles do not allow this.'
            WHEN 'name' THEN 'Only your own login and name are taken.'
            WHEN 'time' THEN 'The time must be the server''s.'
            WHEN 'review' THEN 'Another person must review this report.'
            WHEN 'reopen' THEN 'Only its writer or a reviewer may amend or withdraw this report.'
            WHEN 'submitted' THEN 'This differs from what was submitted.'
            WHEN 'signed' THEN 'What is signed cannot be changed.'
        END;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION require_role(role name) RETURNS void
LANGUAGE sql SET search_path FROM CURRENT
RETURN require(pg_has_role(session_user, role, 'USAGE'), 'role');

CREATE OR REPLACE FUNCTION own_name() RETURNS text
LANGUAGE sql STABLE SET search_path FROM CURRENT
RETURN (SELECT name FROM users WHERE login = session_user);

-- Requires that a login, a name and a time are this session's. A report takes a while to draw, hence the margin.
CREATE OR REPLACE FUNCTION require_own(login text, name text, at text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM require(login = session_user AND name = own_name(), 'name');
    PERFORM require(at ~ '^\d{4}-\d\d-\d\dT[0-2]\d:\d\d:[0-5]\d(\.\d+)?(Z|[+-]\d\d:\d\d)$', 'time');
    PERFORM require(clock_timestamp() - at::timestamptz BETWEEN '-5 s' AND '10 min', 'time');
END $$;

-- PostgreSQL's JSON functions fail at an escaped NUL, which a DICOM header may hold.
CREATE OR REPLACE FUNCTION parsed(content text) RETURNS json
LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT
RETURN replace(content, '\u0000', '\uFFFE')::json;

-- Returns a member of an object, or NULL where it is missing or null.
CREATE OR REPLACE FUNCTION part(whole json, key text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT
RETURN nullif((whole -> key)::text, 'null');

CREATE OR REPLACE FUNCTION has_unique_keys(whole json) RETURNS boolean
LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT
RETURN (SELECT count(*) = count(DISTINCT key) FROM json_object_keys(whole) AS key);

-- Returns whether two values agree but for the order of their lists, which is arbitrary for a set.
CREATE OR REPLACE FUNCTION are_alike(one jsonb, other jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT
RETURN one @> other AND other @> one;

CREATE OR REPLACE FUNCTION latest_version(wanted integer) RETURNS json
LANGUAGE sql STABLE SET search_path FROM CURRENT
RETURN (SELECT parsed(signed) FROM versions WHERE record_id = wanted ORDER BY number DESC LIMIT 1);

-- Returns the signature by which a record is locked, or NULL for a draft.
CREATE OR REPLACE FUNCTION standing_signature(stored json) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT
RETURN CASE WHEN coalesce(stored ->> 'amendment_reason', '') = '' THEN part(stored, 'signature') END;

CREATE OR REPLACE FUNCTION requires_review() RETURNS boolean
LANGUAGE sql STABLE SET search_path FROM CURRENT
RETURN EXISTS (SELECT FROM site WHERE name = 'requires_review' AND value <> 'false');

-- Where review is required, only its writer or a reviewer amends or withdraws a report that is in force.
CREATE OR REPLACE FUNCTION require_right_to_reopen(signature json) RETURNS void
LANGUAGE sql SET search_path FROM CURRENT
RETURN require(
    NOT requires_review() OR part(signature, 'withdrawal') IS NOT NULL OR signature ->> 'login' = session_user
    OR pg_has_role(session_user, :'reviewer', 'USAGE'),
    'reopen'
);


CREATE OR REPLACE FUNCTION guard_statement() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM begin_writing();
    PERFORM require(own_name() IS NOT NULL, 'user');
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION guard_record() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    was json := parsed(OLD.record);
    becomes json := parsed(NEW.record);
    latest json := latest_version(NEW.record_id);
    submission json := part(becomes, 'submission');
    returned json := part(becomes, 'returned');
BEGIN
    PERFORM require(has_unique_keys(becomes) AND part(becomes, 'id') = NEW.record_id::text, 'signed');
    PERFORM require(part(becomes, 'signature') IS NOT DISTINCT FROM part(latest, 'signature'), 'signed');
    IF latest IS NOT NULL THEN
        PERFORM require(part(becomes, 'file_name') = part(was, 'file_name'), 'signed');
        PERFORM require(json_typeof(becomes -> 'amendment_reason') = 'string', 'signed');
        IF becomes ->> 'amendment_reason' IS DISTINCT FROM was ->> 'amendment_reason' THEN
            PERFORM require_role(:'reader');
        END IF;
        IF standing_signature(was) IS NOT NULL AND standing_signature(becomes) IS NULL THEN
            PERFORM require_right_to_reopen(latest -> 'signature');
        END IF;
    END IF;

    IF standing_signature(becomes) = standing_signature(was) THEN
        PERFORM require(NEW = OLD, 'signed');
    ELSIF standing_signature(becomes) IS NOT NULL THEN
        PERFORM require(part(becomes, 'reading') = part(latest, 'reading') AND submission IS NULL, 'signed');
        PERFORM require(part(becomes, 'frame') IS NOT DISTINCT FROM part(latest, 'frame'), 'signed');
    END IF;

    IF submission::text = part(was, 'submission') THEN
        PERFORM require(part(becomes, key) IS NOT DISTINCT FROM part(was, key), 'submitted')
        FROM unnest(ARRAY['reading', 'frame', 'amendment_reason']) AS key;
    ELSIF submission IS NOT NULL THEN
        PERFORM require_role(:'reader');
        PERFORM require_own(submission ->> 'login', submission ->> 'writer', submission ->> 'at');
    END IF;

    IF returned IS NOT NULL AND returned::text IS DISTINCT FROM part(was, 'returned') THEN
        PERFORM require_role(:'reviewer');
        PERFORM require(was #>> '{submission,login}' <> session_user, 'review');
        PERFORM require_own(session_user, returned ->> 'by', returned ->> 'at');
    END IF;
    RETURN NEW;
END $$;

CREATE OR REPLACE FUNCTION guard_new_version() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    signed json := parsed(NEW.signed);
    signature json := signed -> 'signature';
    draft json := (SELECT parsed(record) FROM records WHERE record_id = NEW.record_id);
    submission json := part(draft, 'submission');
    former integer := (SELECT max(number) FROM versions WHERE record_id = NEW.record_id);
    redacted jsonb := part(signed, 'redacted');
BEGIN
    PERFORM require_role(:'reader');
    PERFORM require(draft IS NOT NULL AND standing_signature(draft) IS NULL, 'signed');
    PERFORM require(has_unique_keys(signed) AND has_unique_keys(signature), 'name');
    PERFORM require(part(signature, 'is_typed') = 'false', 'name');
    PERFORM require(
        NEW.number = coalesce(former, 0) + 1 AND part(signature, 'version') = NEW.number::text
        AND part(signature, 'amends') IS NOT DISTINCT FROM former::text
        AND signature ->> 'reason' = draft ->> 'amendment_reason'
        AND part(signature, 'withdrawal') IS NULL
        AND part(parsed(withdrawn(NEW.signed, '1')) -> 'signature', 'withdrawal') = '1',
        'signed'
    );

    IF signature ->> 'reviewer_login' = '' THEN
        PERFORM require_own(signature ->> 'login', signature ->> 'signer', signature ->> 'signed_at');
        PERFORM require(signature ->> 'reviewer' = '' AND part(signature, 'reviewed_at') IS NULL, 'name');
        PERFORM require(NOT requires_review(), 'review');
        RETURN NEW;
    END IF;

    PERFORM require_own(signature ->> 'reviewer_login', signature ->> 'reviewer', signature ->> 'reviewed_at');
    PERFORM require_role(:'reviewer');
    PERFORM require(submission ->> 'login' <> session_user, 'review');
    PERFORM require(
        signature ->> 'login' = submission ->> 'login' AND signature ->> 'signer' = submission ->> 'writer'
        AND signature ->> 'signed_at' = submission ->> 'at'
        AND part(signed, 'reading') = part(draft, 'reading')
        AND part(signed, 'frame') IS NOT DISTINCT FROM part(draft, 'frame')
        AND are_alike((signed -> 'earlier')::jsonb, (submission -> 'earlier')::jsonb),
        'submitted'
    );
    IF redacted IS NOT NULL THEN  -- It may lack the networks' figures, and differs in nothing else.
        PERFORM require(
            are_alike(redacted, (draft -> 'reading')::jsonb || '{"found": null}')
            OR are_alike(redacted, (draft -> 'reading')::jsonb || '{"found": null, "assessment": null}'),
            'submitted'
        );
    END IF;
    RETURN NEW;
END $$;

-- Returns a version's text with a withdrawal in it, as queries/versions.py writes it.
CREATE OR REPLACE FUNCTION withdrawn(signed text, withdrawal text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path FROM CURRENT
RETURN replace(signed, '"withdrawal":null', '"withdrawal":' || withdrawal);

CREATE OR REPLACE FUNCTION guard_withdrawal() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    withdrawal json := part(parsed(NEW.signed) -> 'signature', 'withdrawal');
BEGIN
    PERFORM require_role(:'reader');
    PERFORM require(
        NEW.signed <> OLD.signed AND parsed(NEW.signed)::text = withdrawn(parsed(OLD.signed)::text, withdrawal::text)
        AND has_unique_keys(withdrawal) AND json_typeof(withdrawal -> 'reason') = 'string',
        'signed'
    );
    PERFORM require_own(withdrawal ->> 'login', withdrawal ->> 'by', withdrawal ->> 'at');
    PERFORM require_right_to_reopen(latest_version(NEW.record_id) -> 'signature');
    RETURN NEW;
END $$;

-- Requires, at the end of a transaction, that a record bears its latest signature and that a withdrawal is whole.
CREATE OR REPLACE FUNCTION guard_history() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM require(part(parsed(record), 'signature') = part(latest_version(record_id), 'signature'), 'signed')
    FROM records WHERE record_id = NEW.record_id;
    PERFORM require(part(parsed(signed) -> 'signature', 'withdrawal') IS NOT NULL, 'signed')
    FROM versions WHERE record_id = NEW.record_id AND TG_OP = 'UPDATE';
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION guard_outbox() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        PERFORM require(NEW.content IS NULL OR NEW.content = OLD.content, 'signed');
        PERFORM require((NEW.content IS NULL) = (NEW.state IN ('sent', 'cancelled')), 'signed');
        PERFORM require(NEW.attempts >= OLD.attempts AND (OLD.state <> 'sent' OR NEW.state = 'sent'), 'signed');
    ELSIF NEW.version <> 0 THEN  -- Version 0 is the preliminary result, which nobody signs.
        PERFORM require_role(:'reader');
        PERFORM require(NEW.version IN (SELECT number FROM versions WHERE record_id = NEW.record_id), 'signed');
    END IF;
    RETURN NEW;
END $$;

-- A worklist row goes only with its file, and that deletion is made in the owner's name.
CREATE OR REPLACE FUNCTION guard_listing() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM require(false, 'signed');
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION stamp() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    seconds double precision := date_part('epoch', clock_timestamp());
BEGIN
    IF TG_TABLE_NAME = 'claims' THEN
        NEW.renewed_at := seconds;
    ELSE
        NEW.at := seconds;
    END IF;
    IF TG_TABLE_NAME <> 'arrivals' THEN
        NEW.login := session_user;
        NEW.name := own_name();
    END IF;
    RETURN NEW;
END $$;


DO $$
DECLARE
    owned text;
BEGIN
    FOR owned IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema AND tablename <> 'turns' LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER guard_statement BEFORE INSERT OR UPDATE OR DELETE ON %I '
            'WHEN (current_user <> %L) EXECUTE FUNCTION guard_statement()', owned, :'owner'
        );
    END LOOP;
END $$;

CREATE OR REPLACE TRIGGER guard_record BEFORE INSERT OR UPDATE ON records
FOR EACH ROW WHEN (current_user <> :'owner') EXECUTE FUNCTION guard_record();
CREATE OR REPLACE TRIGGER guard_new_version BEFORE INSERT ON versions
FOR EACH ROW WHEN (current_user <> :'owner') EXECUTE FUNCTION guard_new_version();
CREATE OR REPLACE TRIGGER guard_withdrawal BEFORE UPDATE ON versions
FOR EACH ROW WHEN (current_user <> :'owner') EXECUTE FUNCTION guard_withdrawal();
CREATE OR REPLACE TRIGGER guard_outbox BEFORE INSERT OR UPDATE ON outbox
FOR EACH ROW WHEN (current_user <> :'owner') EXECUTE FUNCTION guard_outbox();
CREATE OR REPLACE TRIGGER guard_listing BEFORE DELETE ON worklist
FOR EACH ROW WHEN (current_user <> :'owner') EXECUTE FUNCTION guard_listing();
CREATE OR REPLACE TRIGGER stamp BEFORE INSERT ON trail
FOR EACH ROW WHEN (current_user <> :'owner') EXECUTE FUNCTION stamp();
CREATE OR REPLACE TRIGGER stamp BEFORE INSERT ON arrivals
FOR EACH ROW WHEN (current_user <> :'owner') EXECUTE FUNCTION stamp();
CREATE OR REPLACE TRIGGER stamp BEFORE INSERT OR UPDATE ON claims
FOR EACH ROW WHEN (current_user <> :'owner') EXECUTE FUNCTION stamp();
DROP TRIGGER IF EXISTS guard_history ON versions;
CREATE CONSTRAINT TRIGGER guard_history AFTER INSERT OR UPDATE ON versions INITIALLY DEFERRED
FOR EACH ROW WHEN (current_user <> :'owner') EXECUTE FUNCTION guard_history();
