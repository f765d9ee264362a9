-- What each role may do. A reviewer is a member of the readers, and guards.sql tells the two apart.

REVOKE ALL ON ALL TABLES IN SCHEMA archive FROM PUBLIC, :"reader", :"reviewer", :"service", :"administrator";
GRANT USAGE ON SCHEMA archive TO :"reader", :"service", :"administrator";
GRANT USAGE ON ALL SEQUENCES IN SCHEMA archive TO :"reader", :"service", :"administrator";
GRANT SELECT ON ALL TABLES IN SCHEMA archive TO :"reader", :"service", :"administrator";

-- Nobody chooses an id, so none is ever used twice.
GRANT INSERT (identity, digest, content) ON files TO :"reader", :"service", :"administrator";
GRANT INSERT (at, login, name, computer, action, record_id, detail) ON trail TO :"reader", :"service", :"administrator";
GRANT INSERT (version, kind, uid, study_uid), DELETE ON strays TO :"reader", :"service", :"administrator";
GRANT INSERT (record_id, version, kind, uid, content), UPDATE (state, attempts, due, outcome, content) ON outbox
TO :"reader", :"service", :"administrator";

GRANT INSERT, UPDATE (line, record) ON records TO :"reader", :"service", :"administrator";
GRANT INSERT, UPDATE (
    state, search, name, patient_id, birth_date, sex, exposure_date, calendar_months, bone_months, z, verdict,
    confirmed_fitted_bones, child, study_uid, instance_uid
) ON worklist TO :"reader", :"service", :"administrator";
GRANT INSERT, UPDATE (digest, image) ON pixels TO :"reader", :"service", :"administrator";
GRANT INSERT, UPDATE (unit) ON arrivals TO :"reader", :"service", :"administrator";
GRANT INSERT, UPDATE, DELETE ON unread_headers, removals, preliminaries, attempts, services, watched
TO :"reader", :"service", :"administrator";

GRANT INSERT, UPDATE (signed) ON versions TO :"reader";
GRANT INSERT, DELETE ON answers, rulings TO :"reader";
GRANT DELETE ON answers TO :"service", :"administrator";  -- A link lapses when a header changes the patient.
GRANT INSERT ON waivers TO :"reader";
GRANT INSERT, UPDATE (renewed_at), DELETE ON claims TO :"reader", :"administrator";

GRANT DELETE ON files, worklist TO :"administrator";
GRANT INSERT, DELETE ON site TO :"administrator";

-- These run as the owner, so no user may hang them on a temporary table.
REVOKE EXECUTE ON FUNCTION keep_turns, note_revision, keep_signed_rows FROM PUBLIC;
