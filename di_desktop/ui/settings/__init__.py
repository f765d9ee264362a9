"""This package is the settings dialog, with a file for each page."""
