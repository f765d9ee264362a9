"""Tells Alembic to run the migrations on the connection that `records.upgrade` was given."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
