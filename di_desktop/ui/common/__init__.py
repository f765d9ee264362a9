"""Every part of the window uses these widgets, words, colours and commands."""
