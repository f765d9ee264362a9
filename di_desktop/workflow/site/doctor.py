"""Checking an installation by using each of its parts. No check tells anything of a patient."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.settings.files import check_writable
from di_desktop.settings.folders import RESOURCES, SAMPLE, archive_folder, log_folder
from di_desktop.settings.preferences import Settings, load_settings, settings_path

if TYPE_CHECKING:
    from di_desktop.domain.radiograph import Radiograph
    from di_desktop.records.archive import Archive
    from di_desktop.reports.report import Report

LEAST_FREE_MB = 500


@dataclass(frozen=True)
class Finding:
    part: Message
    is_well: bool
    text: Message
    """What was found or, where it is not well, the fault and how to mend it."""


def findings() -> Iterator[Finding]:
    """Runs each check in turn. Each imports what it needs itself, so that a missing library spoils no other check."""
    yield (read := finding(msg("Settings"), _settings))
    settings = load_settings() if read.is_well else Settings()
    yield (weights := finding(msg("Weights"), _weights))
    yield (decoders := finding(msg("Decoders"), _decoders))
    yield (fonts := finding(msg("Font"), _font))
    if weights.is_well and decoders.is_well:
        yield (device := finding(msg("Device"), partial(_device, settings)))
        if device.is_well and fonts.is_well:
            yield finding(msg("Report"), partial(_report, settings))
    yield finding(msg("Archive"), partial(_shared_archive, settings) if settings.database else _archive)
    yield finding(msg("Log"), lambda: _room(log_folder()))


def finding(part: Message, check: Callable[[], Message]) -> Finding:
    try:
        return Finding(part, True, check())
    except ProductError as error:
        return Finding(part, False, error.message)
    except ImportError as error:
        advice = msg("A library does not load ({cause}). Install it, or install the program again.", cause=error)
        return Finding(part, False, advice)
    except Exception as error:
        return Finding(part, False, _reinstall(type(error).__name__))


def _reinstall(cause: str) -> Message:
    return msg("It does not work ({cause}). Install the program again.", cause=cause)


def _settings() -> Message:
    from di_desktop.imaging.reader import check_encoding

    check_encoding(load_settings().undeclared_encoding)
    return msg("From {path}.", path=settings_path()) if settings_path().exists() else msg("The defaults.")


def _weights() -> Message:
    from di_desktop.clinical.chn_fits.files import active_fits
    from di_desktop.networks.description import read_description, verified_weights

    description = read_description()
    for name in description.weights:
        verified_weights(name, description)
    if active_fits(description.version).model_version != description.version:
        raise ProductError(
            msg("This site's CHN fits belong to an earlier model. No CHN scores are estimated until they are refitted.")
        )
    return msg(
        "Versions: {versions}. Their checksums and the CHN fits match.",
        versions=", ".join(f"{name} {version}" for name, version in description.versions.items()),
    )


def _decoders() -> Message:
    import imagecodecs
    import numpy as np

    from di_desktop.imaging.dicom.codestreams import open_codestream

    pixels = np.arange(4096, dtype=np.uint16).reshape(64, 64)
    encoders: dict[str, Callable[[], bytes | bytearray]] = {
        "JPEG": lambda: imagecodecs.jpeg8_encode(pixels, lossless=True, bitspersample=12),
        "JPEG-LS": lambda: imagecodecs.jpegls_encode(pixels),
        "JPEG 2000": lambda: imagecodecs.jpeg2k_encode(pixels, codecformat="j2k"),
        "HTJ2K": lambda: imagecodecs.htj2k_encode(pixels, reversible=True),
    }
    for name, encode in encoders.items():
        stream = open_codestream(bytes(encode()))
        with suppress(ProductError, ValueError):
            if np.array_equal(stream.decode(), pixels):
                continue
        raise ProductError(_reinstall(name))
    return msg("{names} each decode a test image exactly.", names=", ".join(encoders))


def _font() -> Message:
    from di_desktop.reports.lettering import drawable

    if drawable(text := "Bone age 骨龄") != text:
        raise ProductError(_reinstall(text))
    return msg("The one in {path} draws Latin and Chinese.", path=RESOURCES / "fonts")


def _device(settings: Settings) -> Message:
    from di_desktop.analysis.devices import has_gpu_driver, has_torch
    from di_desktop.workflow.batch import shared_analyser

    report, _ = _read_sample(settings)
    analyser = shared_analyser(settings.device)
    if analyser.notice:
        raise ProductError(
            msg(
                "{notice} Check its driver and torch's build, or choose the CPU in the settings.",
                notice=analyser.notice,
            )
        )
    read = msg("{device} reads the synthetic sample as {age}.", device=analyser.device_name, age=report.headline)
    if has_gpu_driver() and not has_torch():
        return msg("{read} To use this computer's GPU, install the GPU edition.", read=read)
    return read


def _report(settings: Settings) -> Message:
    from di_desktop.reports.pdf import report_pdf

    return msg("The sample's PDF takes {size} kB.", size=len(report_pdf(*_read_sample(settings), settings)) // 1000)


def _read_sample(settings: Settings) -> "tuple[Report, Radiograph]":
    from di_desktop.imaging.listing import list_images
    from di_desktop.workflow.batch import assess_listing

    (outcome,) = assess_listing(list_images([SAMPLE], ""), settings)
    if not (outcome.report and outcome.report.final and outcome.radiograph):
        raise ProductError(msg("The sample gets no age. Install the program again."))
    return outcome.report, outcome.radiograph


def _archive() -> Message:
    from di_desktop.records.archive import FILE_NAME, Archive

    folder = archive_folder()
    room = _room(folder)
    if not any(folder.glob(f"{FILE_NAME}*")):
        return msg("There is none yet. {room}", room=room)
    with closing(Archive(folder)) as archive:
        _check_images(archive, "di-desktop backup FILE")
    return msg("It is undamaged. {room}", room=room)


def _shared_archive(settings: Settings) -> Message:
    from di_desktop.records.archive import open_archive
    from di_desktop.records.errors import LoginError

    try:
        with closing(open_archive(settings)) as archive:
            _check_images(archive, "di-desktop database check")
    except LoginError as error:
        raise ProductError(
            msg(
                "The department's server answers, but did not let {login} in, so its archive is not checked. "
                "Put the password in PostgreSQL's password file, or set PGPASSWORD for this command.",
                login=error.login,
            )
        ) from error
    return msg("The department's archive answers, and is undamaged.")


def _check_images(archive: "Archive", naming_command: str) -> None:
    """Checks the archive, and keeps back the UIDs and patient IDs by which the error names damaged images."""
    from di_desktop.records.errors import DamagedImagesError

    try:
        archive.check()
    except DamagedImagesError as error:
        raise ProductError(
            msg(
                "Images in the archive that do not match their checksums: {count}. To learn which, run: {command}",
                count=error.count,
                command=naming_command,
            )
        ) from None


def _room(folder: Path) -> Message:
    """Checks the free space of a folder or, before it is made, of the one that will hold it."""
    try:
        present = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        check_writable(present)
    except OSError as error:
        raise ProductError(msg("{path} cannot be written to. Check its permissions.", path=folder)) from error
    if (free := shutil.disk_usage(present).free // 10**6) < LEAST_FREE_MB:
        raise ProductError(msg("Only {free} MB are free for {path}. Free some space.", free=free, path=folder))
    return msg("{path} is writable, with {free} GB free.", path=folder, free=f"{free / 1000:.1f}")
