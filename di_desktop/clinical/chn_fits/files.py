"""The fits in use: the site's own where it has adopted some, else the shipped ones."""

import shutil
from pathlib import Path

import msgspec

from di_desktop.domain.anatomy import CHN_ROIS
from di_desktop.domain.errors import ModelError
from di_desktop.domain.fits import Fits
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Sex
from di_desktop.settings.files import write_atomically
from di_desktop.settings.folders import MODELS, settings_folder

SHIPPED_FITS = MODELS / "chn_fits.json"
_NAME = SHIPPED_FITS.name


def site_fits_path() -> Path:
    """Returns where the site's fits lie, if it has any. A shared archive's never replace this computer's own."""
    return _mirror() / _NAME if _mirror().is_dir() else settings_folder() / _NAME


def mirror_shared_fits(fits: Fits | None) -> None:
    """Puts a shared archive's fits in use, or the shipped ones if it has none. Scoring reads them from the copy."""
    path = _mirror() / _NAME
    path.parent.mkdir(parents=True, exist_ok=True)
    if fits is None:
        path.unlink(missing_ok=True)
    elif not path.exists() or path.read_bytes() != _encoded(fits):
        write_fits(path, fits)


def stop_mirroring() -> None:
    if _mirror().is_dir():
        shutil.rmtree(_mirror())


def _mirror() -> Path:
    return settings_folder() / "shared_site"


def active_fits(model_version: str) -> Fits:
    """A site's fits may belong to another scorer. They then give no estimates, and the shipped ones do not step in."""
    return read_fits(site_fits_path()) if site_fits_path().exists() else read_fits(SHIPPED_FITS, model_version)


def read_fits(path: Path, model_version: str | None = None) -> Fits:
    """Raises ModelError if they are damaged, or belong to another scorer than `model_version`."""
    try:
        fits = msgspec.json.decode(path.read_bytes(), type=Fits)
    except (OSError, msgspec.DecodeError) as error:
        cause = msg("The CHN fits in {path} cannot be read ({cause}).", path=path, cause=error)
        raise _unusable(path, cause) from error
    if model_version and fits.model_version != model_version:
        cause = msg(
            "The CHN fits in {path} belong to the weights {theirs}, not to {ours}.",
            path=path,
            theirs=fits.model_version,
            ours=model_version,
        )
        raise _unusable(path, cause)
    expected = {(sex, roi.name, bone) for sex in Sex for roi in CHN_ROIS for bone in roi.chn_bones}
    if {(fit.sex, fit.roi, bone) for fit in fits.rois for bone in fit.bones} != expected:
        raise _unusable(path, msg("The CHN fits in {path} are incomplete.", path=path))
    return fits


def _unusable(path: Path, cause: Message) -> ModelError:
    if path != site_fits_path():
        return ModelError(msg("{cause} Install the program again, or refit them with di-train fit-chn.", cause=cause))
    return ModelError(
        msg(
            "{cause} In the window, choose File > The site's own CHN fits. Refit them there, from your confirmed "
            "worksheets or a CSV file, or return to the built-in fits. Without the window, rename that file to use "
            "the built-in fits.",
            cause=cause,
        )
    )


def write_fits(path: Path, fits: Fits) -> None:
    write_atomically(path, _encoded(fits))


def _encoded(fits: Fits) -> bytes:
    return msgspec.json.format(msgspec.json.encode(fits)) + b"\n"
