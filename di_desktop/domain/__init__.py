"""Anatomy, the value types and the errors."""
