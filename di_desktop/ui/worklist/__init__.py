"""This package shows the list of records beside the image."""
