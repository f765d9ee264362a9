"""The archive. No other package knows SQL or opens a transaction: see `archive.Archive` and `store.Store`."""
