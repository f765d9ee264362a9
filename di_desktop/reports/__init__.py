"""The `Report` and its writers."""
