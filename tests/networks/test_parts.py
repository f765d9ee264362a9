import shutil

import pytest
import torch

from di_desktop.analysis.analyser import Analyser
from di_desktop.domain.errors import ModelError
from di_desktop.networks.depthwise import DepthwiseConv
from di_desktop.networks.description import Description, ScorerConfig
from di_desktop.networks.finder import Finder
from di_desktop.networks.inference import for_inference
from di_desktop.networks.resnet import ResNet18
from di_desktop.networks.scorer import Scorer
from di_desktop.networks.weights import load_weights, save_weights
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


def test_a_scorer_from_before_the_hand_shift_keeps_its_scores(tmp_path):
    earlier, scorer = Scorer(ScorerConfig()), Scorer(ScorerConfig()).eval()
    del earlier.shift, earlier.age_classes
    load_weights(scorer, "scorer", save_weights(earlier, "scorer", 1, Description("", ""), tmp_path), tmp_path)
    included = torch.ones(1, 17, dtype=torch.bool)
    assert not scorer.score(torch.rand(1, 17, 192), torch.rand(1, 17, 2), included[:, 0], included).shift_months.any()
    assert torch.equal(scorer.cab.layers[0].by_joints.weight, earlier.cab.layers[0].by_joints.weight)


def test_the_shipped_models_stay_under_25_mb():
    assert sum(path.stat().st_size for path in MODELS.iterdir()) < 25e6


def test_weights_with_one_wrong_byte_are_refused(tmp_path):
    folder = shutil.copytree(MODELS, tmp_path / "models")
    content = bytearray((folder / "scorer.safetensors").read_bytes())
    content[-1] ^= 1
    (folder / "scorer.safetensors").write_bytes(content)
    with pytest.raises(ModelError, match=r"scorer\.safetensors is missing or damaged"):
        Analyser("cpu", folder)
