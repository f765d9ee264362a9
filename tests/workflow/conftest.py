from tests.records.builders import archive  # noqa: F401
