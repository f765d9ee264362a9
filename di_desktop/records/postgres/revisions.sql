-- Numbers each change of the worklist, so that a window mends its list and need not fetch it again.
-- Writers take turns, so the numbers become visible in their order.

CREATE OR REPLACE FUNCTION note_revision() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO revisions (record_id) VALUES (coalesce(NEW.id, OLD.id))
    ON CONFLICT (record_id) DO UPDATE SET revision = excluded.revision;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER note_listed AFTER INSERT OR DELETE ON worklist FOR EACH ROW EXECUTE FUNCTION note_revision();
CREATE OR REPLACE TRIGGER note_relisted AFTER UPDATE ON worklist
FOR EACH ROW WHEN (OLD IS DISTINCT FROM NEW) EXECUTE FUNCTION note_revision();
