"""Runs the service as a command without a window would, signs what it scores, and prints what happened."""

import json
import sys
from contextlib import closing
from queue import SimpleQueue

from di_desktop.records.archive import Archive
from di_desktop.service.service import Service
from di_desktop.settings.folders import archive_folder
from di_desktop.settings.preferences import load_settings
from di_desktop.workflow.studies.plausibility import doubts
from di_desktop.workflow.studies.signing import sign

settings, events = load_settings(), SimpleQueue()
with closing(Archive(archive_folder())) as archive, closing(Service(archive, settings)) as service:
    service.receiver.listening_changed.subscribe(lambda: events.put(service.receiver.port))
    service.scorer.scored.subscribe(events.put)
    for failed in (service.receiver.listening_failed, service.scorer.load_failed, service.scorer.failed):
        failed.subscribe(events.put)
    service.start()
    print(events.get(timeout=120), flush=True)
    reading = (record := events.get(timeout=120)).reading
    sign(archive, record.id, reading, settings, "Dr Rao", confirmed=doubts(reading))
    sys.stdin.read()  # The test closes it once the PACS has the report, which the service must find by itself.
    unwanted = {"PySide6", "shiboken6", "pyqtgraph", "di_desktop.ui"}.intersection(sys.modules)
    print(json.dumps({"months": round(reading.assessment.bone_age_months, 1), "qt": sorted(unwanted)}))
