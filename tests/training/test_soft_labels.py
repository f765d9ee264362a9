import pytest
import torch

from di_desktop.clinical.maturity import MATURE_MONTHS
from di_desktop.domain.patient import Sex
from di_desktop.networks.resnet import ResNet18
from di_desktop.settings.folders import MODELS, SAMPLE
from di_desktop.training.data.hands import load_hands
from di_desktop.training.data.labels import Label
from di_desktop.training.data.soft_labels import relabelled, soft_label, soft_labels
from di_desktop.training.optimiser import Optimiser


@pytest.mark.parametrize("sex", Sex)
def test_infants_and_mature_hands_keep_their_labels(sex):
    for months in (0, 24, MATURE_MONTHS[sex] - 6, MATURE_MONTHS[sex], 240):
        assert soft_label(label := Label("1", months, sex is Sex.MALE), 120) == label


def test_a_label_moves_towards_the_teachers_age_unless_it_is_held_out(analyser):
    labels = [Label(str(number), 100, True) for number in range(99)]
    pair = [next(label for label in labels if label.is_held_out is held) for held in (False, True)]
    hands = load_hands([(label, SAMPLE) for label in pair], analyser)
    taught, held_out = relabelled(hands, soft_labels(hands, MODELS))
    assert taught.label.months == pytest.approx(100 + 0.7 * (132 - 100), abs=3)
    assert held_out.label == pair[1]


def test_frozen_layers_stay_as_they_are_while_the_others_learn():
    torch.manual_seed(0)
    network = ResNet18()
    network.freeze_early_layers()
    before = {name: value.clone() for name, value in network.named_parameters()}
    network(torch.randn(4, 1, 48, 48))[-1].square().mean().backward()
    Optimiser(network, 0.1, torch.float32).step(lambda: 0)
    moved = {name.split(".")[0] for name, value in network.named_parameters() if not value.equal(before[name])}
    assert moved == {"layer2", "layer3"}
