from types import SimpleNamespace

import pytest
import torch

from di_desktop.networks.resnet import ResidualBlock
from di_desktop.training import fitting
from di_desktop.training.fitting import Schedule, fit

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")


class Line:
    def __init__(self, failing_at=None):
        torch.manual_seed(0)
        self.network, self.failing_at, self.seen = torch.nn.Linear(3, 1), failing_at, []

    def batch(self, index):
        if index == self.failing_at:
            raise ConnectionError
        self.seen.append(index)
        return {"x": torch.randn(8, 3, generator=torch.Generator().manual_seed(index))}

    def held_out_batches(self):
        return [{"x": torch.eye(3)}]

    def measure(self, batch):
        return {"loss": (self.network(batch["x"])[:, 0] - batch["x"].sum(dim=1)).square().mean()}


class Picture(Line):
    def __init__(self, failing_at=None):
        super().__init__(failing_at)
        self.network = ResidualBlock(3, 3, stride=1, skipped_share=0)

    def measure(self, batch):
        return {"loss": self.network(batch["x"][..., None, None]).square().mean()}


@pytest.mark.parametrize("task", [Line, Picture])
def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, task):
    schedule = Schedule(steps=10, round_steps=4, learning_rate=0.5, accelerator="cpu")
    unbroken, resumed = task(), task()
    fit(unbroken, schedule, tmp_path / "unbroken")
    with pytest.raises(ConnectionError):
        fit(task(failing_at=6), schedule, tmp_path / "broken")
    fit(resumed, schedule, tmp_path / "broken")
    assert (unbroken.seen, resumed.seen) == (list(range(10)), list(range(4, 10)))
    ended, expected, started = (next(run.network.parameters()) for run in (resumed, unbroken, task()))
    assert torch.equal(ended, expected)
    assert not torch.equal(ended, started)


@pytest.mark.parametrize("is_on_mps", [True, False])
def test_mps_gets_neither_channels_last_nor_workers(tmp_path, monkeypatch, is_on_mps):
    fitted, task = [], Picture()
    monkeypatch.setattr(torch.mps, "is_available", lambda: is_on_mps)
    trainer = SimpleNamespace(fit=lambda module, ckpt_path: fitted.append(module), is_global_zero=True)
    monkeypatch.setattr(fitting, "Trainer", lambda **options: trainer)
    fit(task, Schedule(steps=1, workers=3), tmp_path)
    assert (fitted[0].schedule.workers, task.network.conv1.weight.is_contiguous()) == (0 if is_on_mps else 3, is_on_mps)
