"""Times the audit of a large archive: python -m tests.benchmarks.audit"""

import json
import os
import sys
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from di_desktop.cli.main import main
from di_desktop.records.archive import Archive
from di_desktop.settings.folders import HOME_VARIABLE, archive_folder
from tests.benchmarks.figures import FULL, figures_of, row, seconds

MOST_GROWTH = 1.25
"""A study of the large archive may take so many times as long as one of the small."""


def rows(effort):
    small, large = (2000, 20_000) if effort is FULL else (50, 200)
    few, many = (figures_of("audit", count) for count in (small, large))
    for key, what in (("summary", "the summary"), ("files", "with CSV and PDF")):
        growth = (many[key] / large) / (few[key] / small)
        measured = f"{many[key]:.1f} s; {few[key]:.1f} s for {small:,}"
        row(f"audit of {large:,} studies, {what}", measured, "grows no faster than the archive", growth <= MOST_GROWTH)


def figures(count):
    from tests.workflow.audited import fill

    def audit(*arguments):
        with redirect_stdout(StringIO()):
            assert main(["audit", *arguments]) == 0

    with TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        with closing(Archive(archive_folder())) as archive:
            fill(archive, count)
        files = "--csv", str(Path(home, "audit.csv")), "--pdf", str(Path(home, "audit.pdf"))
        return {"summary": seconds(audit), "files": seconds(lambda: audit(*files))}


if __name__ == "__main__":
    print(json.dumps(figures(int(sys.argv[1])))) if sys.argv[1:] else rows(FULL)
