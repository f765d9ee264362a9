import numpy as np
import torch

from di_desktop.domain.patient import Sex
from di_desktop.domain.quality import Fault
from di_desktop.settings.folders import SAMPLE
from di_desktop.training.calibration.inspection import COPIES, Example, collect, fit_inspector


def test_an_image_gives_itself_a_harmless_copy_and_spoiled_ones(analyser):
    clean, harmless, *spoiled = collect(analyser, [([(Sex.MALE, SAMPLE)], 1), ([], 5)])
    assert not clean.moves.any() and not clean.faults.any() and not harmless.faults.any()
    assert [round(float(each.faults.sum()), 3) for each in spoiled] == [1] * (COPIES - 1)
    assert all(each.moves.any() for each in spoiled)


def test_the_inspector_learns_a_faults_kind_and_how_far_it_moves_the_age():
    random, trusted, weights = np.random.default_rng(0), np.ones(17, bool), np.full(17, 1 / 17, np.float32)

    def example(kind):
        """Kind 0 is clean. The others light up a feature of their own, and move the age by 3 and 6 months."""
        statistics, faults = random.normal(0, 0.1, (17, 3)).astype(np.float32), np.zeros(len(Fault), np.float32)
        statistics[:, kind], faults[kind] = 1, kind > 0
        return Example(statistics, trusted, np.full(17, random.laplace(0, 3 * kind), np.float32), weights, faults)

    inspector = fit_inspector([example(number % 3) for number in range(900)], steps=400)
    findings = inspector(
        torch.tensor(np.stack([example(kind).statistics for kind in range(3)])), torch.ones(3, 17).bool()
    )
    clean, mild, strong = findings.log_move.exp().tolist()
    assert clean < 0.6 and 2 < mild < 4 and 4.5 < strong < 7.5
    assert findings.fault_logits.argmax(dim=1)[1:].tolist() == [1, 2]
