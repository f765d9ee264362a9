import json
import shutil
from dataclasses import asdict

import pytest
import torch

from di_desktop.analysis.analyser import Analyser
from di_desktop.domain.errors import ModelError
from di_desktop.networks.depthwise import DepthwiseConv
from di_desktop.networks.description import ScorerConfig, read_description
from di_desktop.networks.finder import Finder
from di_desktop.networks.inference import for_inference
from di_desktop.networks.resnet import ResNet18
from di_desktop.settings.folders import MODELS


@pytest.mark.parametrize("kernel", [3, 5])
@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("size", [(8, 6), (7, 9)])
def test_the_quick_depthwise_gradients_are_torchs_own(kernel, stride, size):
    conv, inputs = DepthwiseConv(4, kernel, stride), torch.randn(2, 4, *size, requires_grad=True)
    quick, usual = (
        torch.autograd.grad(conv.train(training)(inputs).square().sum(), [inputs, conv.weight])
        for training in (True, False)
    )
    torch.testing.assert_close(quick, usual, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("build", "shape"), [(ResNet18, (4, 1, 48, 48)), (Finder, (4, 64, 64))])
def test_folding_batch_norm_changes_no_output(build, shape):
    network, images = build(), torch.randn(shape)
    network(3 * images + 1)
    expected = tuple(network.eval()(images))
    torch.testing.assert_close(tuple(for_inference(network)(images)), expected, atol=1e-3, rtol=1e-3)
    assert not any(isinstance(module, torch.nn.BatchNorm2d) for module in network.modules())


def test_a_sites_model_from_version_0_3_keeps_its_interval_and_the_version_that_its_fits_name(tmp_path):
    knots = [0.0, 240.0]
    calibration = {
        "knots": knots,
        "corrected": {"male": knots, "female": knots},
        "interval": [2.0] * 6,
        "evenness": 0.25,
    }
    weights = {"scorer": {"sha256": "ab", "images_seen": 1}}
    stored = {"data": "", "terms": "", "scorer": asdict(ScorerConfig()), "weights": weights, "calibration": calibration}
    (tmp_path / "model.json").write_text(json.dumps(stored))
    description = read_description(tmp_path)
    assert description.version == "fb9d9b0a22c0"
    assert (len(description.calibration.interval_knots), description.calibration.interval["female"]) == (5, (2.0,) * 6)


def test_the_shipped_models_stay_under_25_mb():
    assert sum(path.stat().st_size for path in MODELS.iterdir()) < 25e6


def test_weights_with_one_wrong_byte_are_refused(tmp_path):
    folder = shutil.copytree(MODELS, tmp_path / "models")
    content = bytearray((folder / "scorer.safetensors").read_bytes())
    content[-1] ^= 1
    (folder / "scorer.safetensors").write_bytes(content)
    with pytest.raises(ModelError, match=r"scorer\.safetensors is missing or damaged"):
        Analyser("cpu", folder)
