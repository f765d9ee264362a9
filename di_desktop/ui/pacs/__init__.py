"""This package shows the PACS in the window: the search, the outbox and what became of each object."""
