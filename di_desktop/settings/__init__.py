"""This package holds the settings, the folders, the languages and the log."""
