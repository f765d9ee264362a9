from tests.records.builders import archive_on_both_engines  # noqa: F401
