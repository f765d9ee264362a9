"""The locator and the scorer."""
