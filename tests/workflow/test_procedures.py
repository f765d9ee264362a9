import pytest

from di_desktop.imaging.source import Source
from di_desktop.settings.pacs import PacsSettings, SettingError
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.studies.importing import OtherProcedureError, import_unattended
from tests.imaging.builders import dicom_bytes, item

SETTINGS = Settings(pacs=PacsSettings(procedures=("24724-7", "Bone age", "骨龄")))


def code(value, meaning="Hand"):
    return [item(CodeValue=value, CodingSchemeDesignator="LN", CodeMeaning=meaning)]


@pytest.mark.parametrize(
    "tags",
    [
        {"ProcedureCodeSequence": code("24724-7")},
        {"RequestAttributesSequence": [item(RequestedProcedureCodeSequence=code("X1", "XR BONE AGE"))]},
        {"RequestAttributesSequence": [item(ScheduledProcedureStepDescription="bone-age")]},
        {"StudyDescription": "XR^HAND_BONE_AGE"},
        {"SpecificCharacterSet": "ISO_IR 192", "ProtocolName": "左手骨龄测定DR"},
    ],
)
def test_an_image_that_names_a_chosen_procedure_is_taken(archive, tags):
    assert import_unattended(archive, Source.of_bytes(dicom_bytes(**tags)), SETTINGS).is_new


@pytest.mark.parametrize(
    "tags",
    [
        {},
        {"StudyDescription": "XR hand, trauma", "BodyPartExamined": "HAND"},
        {"ProcedureCodeSequence": code("24724-71")},
        {"StudyDescription": "Bone agenesis"},
    ],
)
def test_any_other_is_left_out_unless_the_site_takes_all(archive, tags):
    source = Source.of_bytes(dicom_bytes(**tags))
    with pytest.raises(OtherProcedureError):
        import_unattended(archive, source, SETTINGS)
    assert import_unattended(archive, source, Settings()).is_new


def test_an_entry_that_would_match_everything_is_refused():
    with pytest.raises(SettingError):
        PacsSettings(procedures=(" * ",))
