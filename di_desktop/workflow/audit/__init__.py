"""Checking the automatic ages against a site's own readings. `run.audit_archive` is where to begin."""
