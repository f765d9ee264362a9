"""Settings, folders and languages."""
