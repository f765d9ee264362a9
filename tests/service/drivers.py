"""Drives `di-desktop serve` and `di-desktop status` as real processes, and makes hands for them."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from functools import cache
from io import BytesIO

import msgspec
import numpy as np
from msgspec.structs import replace
from pydicom import dcmread

from di_desktop.settings.folders import HOME_VARIABLE, SAMPLE
from di_desktop.settings.pacs import Listening, Sender
from di_desktop.settings.preferences import Settings
from tests.imaging.builders import dicom_bytes
from tests.pacs.servers import LOOPBACK
from tests.records.builders import ROOT

COMMAND = "import sys; from di_desktop.cli.main import main; sys.exit(main())"


def wait_until(condition, seconds=180):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return value


def preliminary(pacs, port=None, sender="XRAY", **changes):
    listener = Listening(True, LOOPBACK, port, (Sender(sender, LOOPBACK),)) if port else Listening()
    return Settings(device="cpu", pacs=replace(pacs, listener=listener, send_preliminary=True, **changes))


def counts(archive):
    return archive.read(lambda store: store.services.counts())


@cache
def sample_pixels():
    return dcmread(SAMPLE).pixel_array


def hand(number, pixels=None, **tags):
    """Returns the file of the sample hand as child `number`'s, with its own pixels, patient ID and UIDs."""
    pixels = (sample_pixels() if pixels is None else pixels).copy()
    pixels[0] = np.random.default_rng(number).integers(1, 8, pixels.shape[1])
    pixels[-1] |= 1
    uids = {f"{level}InstanceUID": f"{study_uid(number)}.{place}" for place, level in enumerate(("Series", "SOP"), 1)}
    usual = {"PatientID": f"CHILD{number}", "StudyInstanceUID": study_uid(number), "BodyPartExamined": "HAND", **uids}
    return dicom_bytes(pixels, **usual | tags)


def study_uid(number):
    return f"2.25.4711{number}"


def results_in(orthanc, number):
    """Returns what Orthanc holds of child `number`'s study beside the radiograph, in the order of the series."""
    held = (dcmread(BytesIO(content)) for content in orthanc.files(study_uid(number)))
    return sorted((each for each in held if each.Modality != "CR"), key=lambda each: each.SeriesNumber)


class Serve:
    """One service with its own home folder. It can be started again after it has ended.

    `prelude` is Python that runs in the process first, to make a part of it fail.
    """

    def __init__(self, home, settings, watch=None, prelude="", environment=()):
        self.home, self._prelude, self._process = home, prelude, None
        self._arguments = ["--watch", str(watch)] if watch else []
        self._environment = os.environ | {HOME_VARIABLE: str(home)} | dict(environment)
        self._log = home / f"serve-{id(self)}.txt"
        (home / "settings").mkdir(parents=True, exist_ok=True)
        (home / "settings" / "settings.json").write_bytes(msgspec.json.encode(settings))

    @property
    def output(self):
        """All that its latest process has printed."""
        return self._log.read_text()

    @property
    def pid(self):
        return self._process.pid

    @property
    def exit_code(self):
        return self._process.poll()

    def start(self):
        command = [sys.executable, "-c", f"{self._prelude}\n{COMMAND}", "serve", *self._arguments]
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(command, cwd=ROOT, env=self._environment, stdout=log, stderr=log)
        return self

    def wait_for(self, *texts):
        """Waits until it has printed each text."""
        wait_until(lambda: self.exit_code is not None or all(text in self.output for text in texts))
        assert all(text in self.output for text in texts), self.output
        return self

    def wait(self):
        return self._process.wait(180)

    def terminate(self):
        """Sends SIGTERM, and returns the exit code."""
        self._process.send_signal(signal.SIGTERM)
        return self.wait()

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    close = kill

    def status(self):
        """Returns the exit code and the JSON of `di-desktop status`."""
        command = [sys.executable, "-c", COMMAND, "status", "--json"]
        ended = subprocess.run(command, cwd=ROOT, env=self._environment, capture_output=True, text=True)
        return ended.returncode, json.loads(ended.stdout)


@contextmanager
def serving(home, settings, watch=None, **options):
    """Starts a service, and kills it at the end if it is still running."""
    with closing(Serve(home, settings, watch, **options)) as service:
        yield service.start()
