"""ImageNet weights as a starting point. Only a training run from scratch downloads them."""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn

from di_desktop.networks.mobilenet import MobileNetV3
from di_desktop.networks.resnet import ResNet18


def start_from_imagenet(network: nn.Module) -> None:
    for encoder in network.modules():
        if isinstance(encoder, MobileNetV3 | ResNet18):
            published = load_file(hf_hub_download(encoder.imagenet_weights, "model.safetensors"))
            weights = {name: published[name] for name in encoder.state_dict()}
            stem = next(iter(weights))
            weights[stem] = weights[stem].sum(dim=1, keepdim=True)  # three colours to one grey
            encoder.load_state_dict(weights)
