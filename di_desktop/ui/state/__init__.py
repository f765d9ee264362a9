"""This package holds what the window shows and the work behind it. It has no widgets, and outlives a window."""
