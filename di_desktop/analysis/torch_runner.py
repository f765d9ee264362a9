"""The networks in torch: on a GPU, and on the CPU for a site's model that has no graphs."""

from collections.abc import Callable
from pathlib import Path

import torch

from di_desktop.analysis.batching import Arrays, Batcher
from di_desktop.networks.description import Description
from di_desktop.networks.graphs import StepName, network_steps
from di_desktop.networks.inference import for_inference
from di_desktop.networks.steps import Outputs, Step, untrained_networks
from di_desktop.networks.weights import load_weights

GPU_IMAGES_AT_ONCE = 16
"""A GPU would idle while the next image is prepared, and runs a batch as fast as one."""


def usable_gpu() -> str | None:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else None


class TorchRunner:
    """Several threads may run steps at once. On a GPU their calls are joined into batches."""

    def __init__(self, device: str, folder: Path, description: Description) -> None:
        self._device = torch.device(device)
        self.is_gpu = self._device.type != "cpu"
        self.images_at_once = GPU_IMAGES_AT_ONCE if self.is_gpu else 1
        self._steps: dict[StepName, Step] = {}
        for name, network in untrained_networks(description.scorer).items():
            if name != "inspector" or name in description.weights:
                load_weights(network, name, description, folder)
                for_inference(network).to(self._device)
                self._steps |= {step: Step(step, network) for step in network_steps(name, description.scorer)}
        kind = self._device.type
        self.name = f"CUDA ({torch.cuda.get_device_name(self._device)})" if kind == "cuda" else kind.upper()
        # A batch rounds differently. On a CPU that would gain nothing, and make results depend on the threads' timing.
        self._batcher = Batcher(self._through, joins=lambda: self.images_at_once > 1)

    def run(self, step: StepName, inputs: Arrays) -> Arrays:
        return self._batcher.run(self._steps[step], inputs)

    def _through(self, step: Callable[..., Outputs], inputs: Arrays) -> Arrays:
        # TF32, CUDA's default for convolutions, would let ages differ from the CPU's.
        with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            outputs = step(*(torch.from_numpy(array).to(self._device) for array in inputs))
            return [output.cpu().numpy() for output in outputs]
