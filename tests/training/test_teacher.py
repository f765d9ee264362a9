import numpy as np
import pytest
import torch

from di_desktop.networks.description import ScorerConfig
from di_desktop.networks.scorer import Scorer
from di_desktop.settings.folders import SAMPLE
from di_desktop.training.data.hands import LabelledHand, load_hands
from di_desktop.training.data.labels import DataError, Label
from di_desktop.training.data.taught_ages import read_taught_ages, write_taught_ages
from di_desktop.training.optimiser import Optimiser
from di_desktop.training.tasks.scorer import ScorerTask
from di_desktop.training.teacher.network import Teacher
from di_desktop.training.teacher.task import TeacherTask

TAUGHT = np.arange(110, 128, dtype=np.float32)
TRAINING, HELD_OUT = (
    next(str(id_) for id_ in range(99) if Label(str(id_), 0, True).is_held_out is held) for held in (False, True)
)


@pytest.fixture(scope="module")
def labelled(analyser):
    (sample,) = load_hands([(Label("", 0, True), SAMPLE)], analyser)
    return lambda id_, months: LabelledHand(Label(id_, months, True), sample.plane, sample.hand)


@pytest.mark.parametrize(("months", "targets"), [(100, 20 + 0.8 * TAUGHT), (30, [30] * 18), (210, [210] * 18)])
def test_a_label_moves_towards_the_teachers_ages_unless_it_is_rare_or_held_out(labelled, months, targets):
    hands = [labelled(TRAINING, months), labelled(HELD_OUT, months)]
    task = ScorerTask(Scorer(ScorerConfig()), hands, [], 1, 0, taught={TRAINING: TAUGHT, HELD_OUT: TAUGHT})
    np.testing.assert_allclose(task.batch(0)["targets"], [targets] * 2, rtol=1e-6)
    (held_out,) = task.held_out_batches()
    assert "targets" not in held_out and held_out["months"] == months


def test_the_teacher_learns_and_gives_ages_for_the_training_hands_alone(labelled):
    torch.manual_seed(0)
    task = TeacherTask(Teacher(), [labelled(TRAINING, 60), labelled(HELD_OUT, 60)], 1, 0)
    optimiser, before = Optimiser(task.network, 0, torch.float32), task.taught_ages()
    task.measure(task.batch(0))["loss"].backward()
    optimiser.step(lambda: 0)
    after = task.taught_ages()
    assert list(after) == [TRAINING]
    assert (after[TRAINING] < before[TRAINING]).all()


def test_the_table_of_ages_is_read_as_it_was_written_and_a_wrong_one_is_named(tmp_path):
    write_taught_ages({"007": TAUGHT}, path := tmp_path / "ages.csv")
    assert {id_: row.tolist() for id_, row in read_taught_ages(path).items()} == {"007": TAUGHT.tolist()}
    write_taught_ages({"007": TAUGHT * np.nan}, path)
    with pytest.raises(DataError, match="line 2"):
        read_taught_ages(path)
