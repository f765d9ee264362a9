"""This package holds the main window, its bars and commands, and the session that builds the other parts."""
