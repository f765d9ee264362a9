"""The SQLite archive. Its functions take a connection, so that a caller can join several in one transaction."""
