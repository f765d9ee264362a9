"""A day's reading in the archive: importing, scoring, editing, signing and sending."""
