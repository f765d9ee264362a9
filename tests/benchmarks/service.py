"""The service's rate against that of `assess`: python -m tests.benchmarks.service [COUNT]

Start-up is left out of each rate. CPU time is given beside the clock's, because other work disturbs it less.
"""

import os
import resource
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from msgspec.structs import replace
from pynetdicom import AE, StoragePresentationContexts, evt

from di_desktop.pacs.dimse.link import PDU_BYTES
from di_desktop.records.archive import Archive
from di_desktop.service.folder import Folder
from di_desktop.settings.folders import HOME_VARIABLE
from di_desktop.settings.pacs import DimseServer, PacsSettings
from di_desktop.settings.preferences import Settings
from tests.benchmarks.figures import FULL, ROOT, ms, row, typical
from tests.benchmarks.radiographs import FULL_SIZE_ROWS, megapixels, studies
from tests.benchmarks.shared_search import has_postgresql
from tests.postgres import LOOPBACK, Department, running_server
from tests.service.drivers import COMMAND, serving

LEAST_SHARE = 0.7
IMAGES, OLD_FILES = 60, 100_000


def assessing(paths, home):
    """Returns the clock's and the CPU's seconds for each image but the first two."""

    def run(some):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        command = [sys.executable, "-c", COMMAND, "assess", "--device=cpu", "--json", *some]
        subprocess.run(command, cwd=ROOT, env=os.environ | {HOME_VARIABLE: str(home)}, capture_output=True, check=True)
        return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])

    run(paths[:2])
    return [(whole - start) / len(paths[2:]) for start, whole in zip(run(paths[:2]), run(paths), strict=True)]


def serving_rate(paths, home, settings, archive, server=None):
    """The same for a watched folder, from the first image that is archived until nothing waits or is unsent.

    The third figure is the CPU's seconds in the database's server.
    """
    (folder := home / "in").mkdir(parents=True)
    with serving(home, settings, folder) as service:
        service.wait_for("The model is loaded")

        def wait_for(is_reached, pause):
            while not is_reached(archive.read(lambda store: store.services.counts())):
                assert service.exit_code is None, service.output
                time.sleep(pause)

        def used():
            return np.array([cpu_seconds(service.pid), cpu_seconds(server.pid) if server else 0])

        for first, end in ((0, 2), (2, len(paths))):
            before = used()
            for path in paths[first:end]:
                os.link(path, folder / path.name)
            wait_for(lambda counts, first=first: counts.received > first, 0.05)
            start = time.perf_counter()
            wait_for(lambda counts, end=end: (counts.received, counts.waiting, counts.unsent) == (end, 0, 0), 0.15)
            marks = [time.perf_counter() - start, *(used() - before)]
    return [each / len(paths[2:]) for each in marks]


def cpu_seconds(pid):
    """Counts the process's children too, also those that have ended."""
    process, total = psutil.Process(pid), 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


@contextmanager
def discarding_pacs():
    entity = AE("PACS")
    entity.supported_contexts, entity.maximum_pdu_size = StoragePresentationContexts, PDU_BYTES
    server = entity.start_server((LOOPBACK, 0), block=False, evt_handlers=[(evt.EVT_C_STORE, lambda event: 0)])
    try:
        yield PacsSettings(DimseServer(LOOPBACK, server.server_address[1], "PACS"))
    finally:
        server.shutdown()


def on_sqlite(paths, home, settings):
    with closing(Archive(home / "archive")) as archive:
        return serving_rate(paths, home, settings, archive)


def on_postgresql(paths, home, settings):
    with running_server(fsync="on") as server, closing(Department(server)) as department:
        department.set_up()
        (passwords := home / "pgpass").write_text(f"*:*:*:*:{department.password}\n")
        passwords.chmod(0o600)
        settings = replace(settings, database=f"{department.url('service')}?passfile={passwords}")
        return serving_rate(paths, home, settings, department.open("admin"), server)


def looking(root, count):
    """Returns the seconds of a look at a folder of old files in which nothing is new, and of one with a new file."""
    for number in range(count):
        (root / f"IM{number}").touch()
    folder, numbers = Folder(root), iter(range(99))
    folder.changes()
    time.sleep(3)
    return typical(folder.changes, 5), typical(lambda: ((root / f"new{next(numbers)}").touch(), folder.changes()), 5)


def rates(count):
    engines = {"SQLite": on_sqlite} | ({"PostgreSQL": on_postgresql} if has_postgresql() else {})
    with TemporaryDirectory() as root, discarding_pacs() as pacs:
        paths = studies(Path(root, "images"), count + 2)
        clock, cpu = assessing(paths, Path(root, "assess"))
        row(f"`assess`, {count} files of {megapixels(FULL_SIZE_ROWS)}", f"{ms(clock)} an image, {ms(cpu)} of CPU")
        for (engine, run), sends in product(engines.items(), (False, True)):
            settings = Settings(device="cpu", pacs=replace(pacs, send_preliminary=sends))
            with TemporaryDirectory(dir=root) as home:
                own_clock, own_cpu, servers = run(paths, Path(home), settings)
            used = f"{ms(own_cpu)} of CPU" + (f" and {ms(servers)} in the server" if servers else "")
            measured = f"{ms(own_clock)} an image, {used}; {clock / own_clock:.0%} of the rate of `assess`"
            name = f"`serve` on {engine}" + ", with preliminary results" * sends
            row(name, measured, f"{LEAST_SHARE:.0%}", clock / own_clock >= LEAST_SHARE)


def rows(effort):
    rates(IMAGES if effort is FULL else effort.batch)
    count = OLD_FILES if effort is FULL else 100
    with TemporaryDirectory() as root:
        idle, changed = looking(Path(root), count)
    row(f"a look at a watched folder of {count:,} files", f"{ms(idle)}; {ms(changed)} when one is new")


if __name__ == "__main__":
    rates(int(sys.argv[1])) if sys.argv[1:] else rows(FULL)
