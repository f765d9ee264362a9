from dataclasses import replace

import numpy as np
import pytest

from di_desktop.analysis.analyser import Analyser
from di_desktop.domain.patient import Sex
from di_desktop.networks.description import ScorerConfig, read_description
from di_desktop.settings.folders import SAMPLE
from di_desktop.training.data.hands import load_hands, read_image
from di_desktop.training.data.labels import Label
from di_desktop.training.data.maturity import boys_as_girls
from di_desktop.training.tasks.scorer import tight_field, varied_example

TWICE = ScorerConfig(digit_side=96, wrist_side=192)


@pytest.fixture(scope="module")
def hand(analyser):
    return load_hands([(Label("1", 132, True), SAMPLE)], analyser)[0]


def test_only_mature_boys_are_shown_as_girls(hand):
    labels = [Label("1", 204, True), Label("2", 228, True), Label("3", 216, False)]
    assert [each.label for each in boys_as_girls([replace(hand, label=label) for label in labels])] == [
        Label("2", 216, False)
    ]


def test_a_tight_field_blanks_just_the_rois_that_it_excludes(hand):
    plane, cut = replace(hand.plane, pixels=np.full(hand.plane.pixels.shape, 0.5, np.float32)), 0
    columns, rows = plane.from_stored(hand.hand.centres).round().astype(int).T
    for seed in range(150):
        field, inside = tight_field(plane, hand.hand, np.random.default_rng(seed))
        assert (field.pixels[rows, columns][inside] == 0.5).all() and inside[5:16].all()
        cut += not inside.all()
    assert cut > 3


def test_the_description_sets_the_size_for_training_and_for_scoring(hand):
    example = varied_example(hand, TWICE, np.random.default_rng(0), np.random.default_rng(1), is_spoiled=True)
    assert [stack.shape for stack in example["tiles"]] == [(15, 96, 96), (2, 192, 192)]
    analyser, radiograph = Analyser("cpu", description=replace(read_description(), scorer=TWICE)), read_image(SAMPLE)
    raw = analyser.raw_scores(radiograph, analyser.locate(radiograph).hands[0], Sex.MALE)
    assert TWICE.hand_length_pixels == 560 and np.isfinite(raw.months).all()
