"""The tables and their queries, in SQLAlchemy Core. Nothing here depends on the database engine."""
