"""This package is the window. No other package knows Qt."""
