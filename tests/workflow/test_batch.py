import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
import torch

import di_desktop
from di_desktop.analysis.analyser import Analyser
from di_desktop.domain.anatomy import ROIS
from di_desktop.imaging.listing import list_images
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.batch import assess_listing, shared_analyser
from tests.imaging.builders import dicom_bytes, gradient, hand_bytes, write


def test_a_batch_lets_go_of_each_image(tmp_path):
    for number in range(6):
        write(tmp_path / str(number), hand_bytes())
    seen = []
    gc.disable()
    try:
        for outcome in assess_listing(list_images([tmp_path]), Settings(device="cpu")):
            seen.append(weakref.ref(outcome.radiograph))
            assert sum(reference() is not None for reference in seen) <= 2
    finally:
        gc.enable()
    assert len(seen) == 6


NEEDS_A_GPU = pytest.mark.skipif(not (torch.cuda.is_available() or torch.mps.is_available()), reason="needs a GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param("auto", marks=NEEDS_A_GPU)])
def test_images_read_at_once_get_what_they_get_alone_and_in_order(tmp_path, monkeypatch, device):
    for number, sex in enumerate(["M", "F", "F", "", "M", "F"]):
        write(tmp_path / f"hand{number}", hand_bytes(PatientSex=sex, PatientID=f"{number}"))
    write(tmp_path / "blank", dicom_bytes(np.zeros((64, 64), np.uint16)))
    write(tmp_path / "cut short", hand_bytes()[:-9000])
    listing = list_images([tmp_path])

    def read(device):
        summaries = [outcome.summary("en") for outcome in assess_listing(listing, Settings(device=device))]
        return [(s["file"], s["status"]) for s in summaries], [s["bone_age_months"] or 0 for s in summaries]

    statuses, ages = read("cpu")
    monkeypatch.setattr(Analyser, "images_at_once", 5)
    assert read(device) == (statuses, pytest.approx(ages, abs=0.11))
    assert {status for _, status in statuses} == {"ok", "needs_input", "refused"}
    assert shared_analyser(device).notice is None


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (1, 3000), (3000, 2)])
def test_an_image_of_an_absurd_shape_is_refused(tmp_path, shape):
    result = di_desktop.assess(write(tmp_path / "a", dicom_bytes(gradient(*shape))))
    assert (result["status"], result["bone_age_months"], result["rois"]) == ("refused", None, [])


def test_rois_that_miss_their_joints_give_no_age(tmp_path, monkeypatch):
    found = Analyser.locate

    def misplaced(analyser, radiograph):
        location = found(analyser, radiograph)
        [placement] = location.hands
        for roi, patch in zip(ROIS, placement.patches, strict=True):
            placement = placement.with_centre(roi.name, patch.adjusted(shift=(0.5, 0.5)).centre)
        return replace(location, hands=(placement,))

    monkeypatch.setattr(Analyser, "locate", misplaced)
    result = di_desktop.assess(write(tmp_path / "a", hand_bytes()))
    assert (result["status"], result["bone_age_months"], result["final_age_months"]) == ("refused", None, None)
    assert "not found on their joints" in result["reason"]


def test_the_python_call_reads_one_image_or_says_that_there_are_more(tmp_path):
    write(tmp_path / "1", hand_bytes(PatientSex=""))
    assert di_desktop.assess(tmp_path)["status"] == "needs_input"
    assert di_desktop.assess(str(tmp_path), sex="female")["sex"] == "female"
    write(tmp_path / "2", dicom_bytes(np.zeros((64, 64), np.uint16)))
    assert "2 images" in di_desktop.assess(tmp_path)["reason"]
    assert sorted(result["status"] for result in di_desktop.assess_all(tmp_path, sex="male")) == ["ok", "refused"]
    with pytest.raises(ValueError, match="sex must be"):
        di_desktop.assess(tmp_path, sex="other")
