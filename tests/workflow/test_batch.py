import gc
import weakref

import numpy as np
import pytest

import di_desktop
from di_desktop.imaging.listing import list_images
from di_desktop.settings.preferences import Settings
from di_desktop.workflow.batch import assess_listing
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


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (1, 3000), (3000, 2)])
def test_an_image_of_an_absurd_shape_is_refused(tmp_path, shape):
    result = di_desktop.assess(write(tmp_path / "a", dicom_bytes(gradient(*shape))))
    assert (result["status"], result["bone_age_months"], result["rois"]) == ("refused", None, [])


def test_the_python_call_reads_one_image_or_says_that_there_are_more(tmp_path):
    write(tmp_path / "1", hand_bytes(PatientSex=""))
    assert di_desktop.assess(tmp_path)["status"] == "needs_input"
    assert di_desktop.assess(str(tmp_path), sex="female")["sex"] == "female"
    write(tmp_path / "2", dicom_bytes(np.zeros((64, 64), np.uint16)))
    assert "2 images" in di_desktop.assess(tmp_path)["reason"]
    assert sorted(result["status"] for result in di_desktop.assess_all(tmp_path, sex="male")) == ["ok", "refused"]
    with pytest.raises(ValueError, match="sex must be"):
        di_desktop.assess(tmp_path, sex="other")
