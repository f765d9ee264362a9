"""This package runs the loops that receive, fetch, score and send. It needs neither Qt nor a display."""
