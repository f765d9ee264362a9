"""The training loop that all networks share."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import torch
from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint, TQDMProgressBar
from lightning.pytorch.loggers import CSVLogger
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from di_desktop.training.optimiser import Optimiser

WARM_UP_STEPS = 60


class Task(Protocol):
    @property
    def network(self) -> nn.Module: ...

    def batch(self, index: int) -> dict[str, Any]:
        """A function of the seed and the index alone, so that a resumed run sees what an unbroken one would."""

    def held_out_batches(self) -> list[dict[str, Any]]: ...

    def measure(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        """The `loss`, and whatever else is worth a curve."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    round_steps: int = 500
    """Steps between two checkpoints."""
    learning_rate: float = 1e-3
    weight_decay: float = 0.05
    accelerator: str = "auto"
    devices: int = 1
    nodes: int = 1
    workers: int = 0


class _Batches(Dataset[dict[str, Any]]):
    def __init__(self, task: Task) -> None:
        self.task = task

    def __getitem__(self, index: int) -> dict[str, Any]:
        return self.task.batch(index)


class _Fit(LightningModule):
    def __init__(self, task: Task, schedule: Schedule) -> None:
        super().__init__()
        self.task, self.schedule, self.network = task, schedule, task.network
        self.held_out = task.held_out_batches()

    def train_dataloader(self) -> DataLoader[dict[str, Any]]:
        first, processes = self.global_step, self.trainer.world_size
        steps = range(first, min(first + self.schedule.round_steps, self.schedule.steps))
        indices = [step * processes + self.global_rank for step in steps]
        return DataLoader(_Batches(self.task), batch_size=None, sampler=indices, num_workers=self.schedule.workers)

    def val_dataloader(self) -> DataLoader[dict[str, Any]]:
        return DataLoader(self.held_out, batch_size=None)  # type: ignore[arg-type]

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        share = min((self.global_step + 1) / WARM_UP_STEPS, 1) * (1 - self.global_step / self.schedule.steps)
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = self.schedule.learning_rate * share
        return self._measure(batch, "train")

    def validation_step(self, batch: dict[str, Any]) -> None:
        self._measure(batch, "held_out")

    def _measure(self, batch: dict[str, Any], part: str) -> Tensor:
        figures = self.task.measure(batch)
        named = {f"{part}_{name}": value for name, value in figures.items()}
        self.log_dict(named, prog_bar=part != "train", on_step=False, on_epoch=True, batch_size=1, sync_dist=True)
        return figures["loss"]

    def configure_optimizers(self) -> torch.optim.Optimizer:
        precision = torch.bfloat16 if _has_fast_bfloat16(self.schedule.accelerator) else torch.float32
        return Optimiser(self.network, self.schedule.weight_decay, precision)


def _is_on_mps(accelerator: str) -> bool:
    return accelerator == "mps" or (accelerator == "auto" and torch.mps.is_available())


def _has_fast_bfloat16(accelerator: str) -> bool:
    if accelerator != "cpu" and torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return accelerator != "mps" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fit(task: Task, schedule: Schedule, folder: Path) -> bool:
    """Train, going on from the folder's checkpoint if it has one. True in the process that should save the result."""
    if _is_on_mps(schedule.accelerator):
        # By torch's bug reports, MPS fails on channels last and on workers. This has not been tried on a Mac.
        schedule = replace(schedule, accelerator="mps", workers=0)
    else:
        task.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    checkpoint = folder / "checkpoint.ckpt"
    trainer = Trainer(
        accelerator=schedule.accelerator,
        devices=schedule.devices,
        num_nodes=schedule.nodes,
        precision="bf16-mixed" if _has_fast_bfloat16(schedule.accelerator) else "32-true",
        max_epochs=-1,
        max_steps=schedule.steps,
        reload_dataloaders_every_n_epochs=1,
        use_distributed_sampler=False,
        num_sanity_val_steps=0,
        log_every_n_steps=1,
        enable_model_summary=False,
        logger=CSVLogger(folder, name="curves", flush_logs_every_n_steps=1),
        callbacks=[
            ModelCheckpoint(folder, checkpoint.stem, enable_version_counter=False, save_on_train_epoch_end=True),
            TQDMProgressBar(refresh_rate=10),
        ],
    )
    # Denormal numbers slow a CPU down. The flag is the whole thread's, so it is put back.
    torch.set_flush_denormal(True)
    try:
        trainer.fit(_Fit(task, schedule), ckpt_path=checkpoint if checkpoint.exists() else None)
    finally:
        torch.set_flush_denormal(False)
    return trainer.is_global_zero
