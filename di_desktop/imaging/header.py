"""What a file says of itself, known without decoding its pixels."""

from dataclasses import dataclass, field

from di_desktop.domain.errors import RefusedError
from di_desktop.domain.messages import Message, msg
from di_desktop.domain.patient import Patient, Study

OTHER_MODALITIES = {"CT", "MR", "US", "NM", "PT", "ES", "OP", "OPT", "SM", "ECG", "SEG", "RTDOSE", "IVUS", "DOC"}


@dataclass(frozen=True)
class Header:
    patient: Patient = field(default_factory=Patient)
    study: Study = field(default_factory=Study)
    is_dicom: bool = False
    is_for_processing: bool = False
    is_capture: bool = False
    """A Secondary Capture, which may be a mere screenshot."""
    view: tuple[str, ...] = ()
    """Body part and projection."""
    source_uids: tuple[str, ...] = ()
    """Of the images that this one was derived from."""
    warnings: tuple[Message, ...] = ()
    unit: str = field(default="", compare=False)
    """The X-ray unit's maker, model and station, as far as they are named."""


def check_modality(study: Study) -> None:
    if study.modality in OTHER_MODALITIES:
        raise RefusedError(
            msg("The modality is {modality}, so this is no radiograph. Open a hand X-ray.", modality=study.modality)
        )
