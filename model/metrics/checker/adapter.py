"""A low-rank change to the default NLI model (LoRA), which teaches it to tell relations apart.

`python -m benchmarks.fit_checker` trains it. Its file maps `LAYER.up` and `LAYER.down` to two
factors, whose product is added to that linear layer's weight.
"""

from hashlib import sha256
from pathlib import Path

import torch
from safetensors import safe_open
from torch import nn

ADAPTER = Path(__file__).with_name("adapter.safetensors")


def fingerprint(model: nn.Module) -> str:
    """Tells NLI models apart by their last weights, whatever their name or folder."""
    weights = [weight for weight in model.parameters() if weight.dim() == 2][-1]
    return sha256(weights.detach().float().cpu().numpy().tobytes()).hexdigest()


@torch.no_grad()
def adapt(model: nn.Module, path: Path = ADAPTER) -> bool:
    """Change the model in place, if it is the one that the adapter was trained for."""
    with safe_open(path, "pt") as factors:
        if factors.metadata()["model"] != fingerprint(model):
            return False
        for layer in {name.rpartition(".")[0] for name in factors.keys()}:  # noqa: SIM118
            weight = model.get_parameter(f"{layer}.weight")
            up, down = (factors.get_tensor(f"{layer}.{side}").to(weight) for side in ("up", "down"))
            weight.add_(up @ down)
    return True
