"""The service's rate against that of `assess`: python -m tests.benchmarks.service [COUNT]

Start-up is left out of each rate. CPU time is given beside the clock's, because other work disturbs it less.
"""

import os
import resource
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from msgspec.structs import replace

from di_desktop.records.archive import Archive
from di_desktop.service.folder import Folder
from di_desktop.settings.folders import HOME_VARIABLE
from di_desktop.settings.pacs import DimseServer, PacsSettings
from di_desktop.settings.preferences import Settings
from tests.benchmarks.figures import ROOT, ms, row, typical
from tests.benchmarks.radiographs import FULL_SIZE_ROWS, megapixels, studies
from tests.pacs.servers import LOOPBACK, dcmtk, free_port, running
from tests.service.drivers import COMMAND, serving

LEAST_SHARE = 0.7
OLD_FILES = 100_000


def assessing(paths, home):
    """Returns the clock's and the CPU's seconds for each image but the first two."""

    def run(some):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        command = [sys.executable, "-c", COMMAND, "assess", "--json", *some]
        subprocess.run(command, cwd=ROOT, env=os.environ | {HOME_VARIABLE: str(home)}, capture_output=True, check=True)
        return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])

    run(paths[:2])
    return [(whole - start) / len(paths[2:]) for start, whole in zip(run(paths[:2]), run(paths), strict=True)]


def serving_rate(paths, home, settings):
    """The same for a watched folder, from the first image that is archived until nothing waits or is unsent."""
    (folder := home / "in").mkdir(parents=True)
    with serving(home, settings, folder) as service:
        service.wait_for("The model is loaded")
        process, marks = psutil.Process(service.pid), []
        with closing(Archive(home / "archive")) as archive:

            def wait_for(is_reached):
                while not is_reached(archive.read(lambda store: store.services.counts())):
                    time.sleep(0.05)

            for first, end in ((0, 2), (2, len(paths))):
                cpu = sum(process.cpu_times()[:2])
                for path in paths[first:end]:
                    os.link(path, folder / path.name)
                wait_for(lambda counts, first=first: counts.received > first)
                start = time.perf_counter()
                wait_for(lambda counts, end=end: (counts.received, counts.waiting, counts.unsent) == (end, 0, 0))
                marks = [time.perf_counter() - start, sum(process.cpu_times()[:2]) - cpu]
    return [each / len(paths[2:]) for each in marks]


def looking(root):
    """Returns the seconds of a look at a folder of old files in which nothing is new, and of one with a new file."""
    root.mkdir()
    for number in range(OLD_FILES):
        (root / f"IM{number}").touch()
    folder, numbers = Folder(root), iter(range(99))
    folder.changes()
    time.sleep(3)
    return typical(folder.changes, 5), typical(lambda: ((root / f"new{next(numbers)}").touch(), folder.changes()), 5)


def main(count):
    with TemporaryDirectory() as scratch:
        root, port = Path(scratch), free_port()
        paths = studies(root / "images", count + 2)
        clock, cpu = assessing(paths, root / "assess")
        row(f"`assess`, {megapixels(FULL_SIZE_ROWS)}", f"{ms(clock)} an image, {ms(cpu)} of CPU")
        pacs = PacsSettings(DimseServer(LOOPBACK, port, "PACS"))
        with running([dcmtk("storescp"), "--ignore", str(port)], port):
            for name, sends in (("`serve`", False), ("`serve` with preliminary results", True)):
                settings = Settings(pacs=replace(pacs, send_preliminary=sends))
                own_clock, own_cpu = serving_rate(paths, root / f"serve-{sends}", settings)
                measured = f"{ms(own_clock)} an image, {ms(own_cpu)} of CPU; {clock / own_clock:.0%} of that rate"
                row(name, measured, f"{LEAST_SHARE:.0%}", clock / own_clock >= LEAST_SHARE)
        idle, changed = looking(root / "old")
        row(f"a look at a watched folder of {OLD_FILES:,} files", f"{ms(idle)}; {ms(changed)} when one is new")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
