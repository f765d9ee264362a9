import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_dependency_has_a_notice():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = (*project["dependencies"], *project["optional-dependencies"]["train"])
    noticed = re.findall(r"[\w-]+", (ROOT / "docs" / "notices.md").read_text(encoding="utf-8").replace("_", "-"))
    assert {re.match(r"[\w-]+", need)[0] for need in needs} - set(noticed) == set()
