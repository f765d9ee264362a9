"""The PACS in the window: searching, receiving and the outbox."""
