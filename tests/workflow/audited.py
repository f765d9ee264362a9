"""Archives with many signed reports for the audit, made without the networks or a PDF."""

import csv
import random
from dataclasses import replace
from datetime import date, timedelta
from io import BytesIO, StringIO
from pathlib import Path
from uuid import uuid4

from di_desktop.domain.errors import NO_HAND
from di_desktop.domain.patient import Sex
from di_desktop.domain.reading import FinalChoice, Origin
from di_desktop.domain.signature import EDITION, Signature
from di_desktop.records.record import Record, SignedVersion
from di_desktop.reports.audit.build import build_audit
from di_desktop.reports.audit.findings import Period
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.audit.independent import ReadingsTable
from di_desktop.workflow.audit.run import Target, audit_archive
from di_desktop.workflow.studies.storing import put
from tests.reports import readings

UNITS = ("SIEMENS Ysio Max ROOM1", "Philips DigitalDiagnost C90 PAED", "联影 uDR 780i DR2")
WHOLE = Period()


def typed(before, months, standard="greulich_pyle"):
    return replace(before, final=FinalChoice(Origin.READER, standard, months))


def of_child(before, patient_id, day=readings.EXPOSURE, **study):
    shift = day - readings.EXPOSURE if day else timedelta()
    patient = replace(before.patient, id=patient_id, birth_date=before.patient.birth_date + shift)
    return replace(before, patient=patient, study=replace(before.study, exposure_date=day, **study))


def keep(store, reading, signer=None, hours=1.0, unit=UNITS[0], digest=None):
    """Stores a record. With a signer it is signed so many hours after its arrival, which only SQLite allows."""
    record_id = store.records.add_file(b"", uuid4().hex, unit)
    store.pixels.put(record_id, digest or uuid4().hex)
    signature = None
    if signer:
        signature = Signature(signer, store.arrivals.of(record_id).at + timedelta(hours=hours), edition=EDITION)
        store.versions.add(record_id, SignedVersion(signature, reading, None, (), ""), b"")
    return put(store, Record(record_id, "IM1", reading, signature=signature)).id


def fill(archive, count):
    """Adds a year of a department's work, in which the last unit drifts."""
    chance = random.Random(1)

    def add_one(store, number):
        months, sex, unit = chance.uniform(36, 190), chance.choice(list(Sex)), chance.choice(UNITS)
        day = date(2025, 1, 1) + timedelta(number * 365 // count)
        reading = readings.reading(months, max(round(months + chance.gauss(0, 12)), 12), sex)
        reading = readings.with_proposal(reading, stage=min(2 + int(months / 30), 7))
        drift, kind = day.month / 2 * (unit == UNITS[-1]), chance.random()
        if kind < 0.04:
            reading = readings.unscored(refusal=NO_HAND, fits=None)
        elif kind < 0.6:
            reading = typed(reading, round(months - drift + chance.gauss(0, 7)))
        elif kind < 0.75:
            reading = readings.finished(
                replace(reading, final=FinalChoice(standard="rus_chn")), stage=int(2 + months / 32)
            )
        signer = chance.choice(("Dr Rao", "Dr Chen", "李医生")) if 0.04 <= kind < 0.95 else None
        keep(store, of_child(reading, f"P{number}", day), signer, chance.expovariate(0.2), unit)

    for start in range(0, count, 500):
        archive.write(
            lambda store, start=start: [add_one(store, each) for each in range(start, min(start + 500, count))]
        )


def audited(archive, period=WHOLE, table=None):
    """Returns the findings and the CSV's rows."""
    file = BytesIO()
    independent = table and ReadingsTable(table, period)
    findings = audit_archive(archive, Settings(), period, independent, Target(Path("audit.csv"), file, None))
    return findings, list(csv.DictReader(StringIO(file.getvalue().decode("utf-8-sig"), newline="")))


def tables(findings):
    """Returns each section's rows by their names, under its title."""
    return {
        str(section.title): {str(name): [*map(str, cells)] for name, *cells in section.table.rows}
        for section in build_audit(findings).sections
    }
