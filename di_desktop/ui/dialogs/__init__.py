"""This package holds the dialogs, except those of the PACS and of the settings."""
