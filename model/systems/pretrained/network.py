"""The pretrained model with its loss, and the optimiser that fine-tunes it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.adam import adam

from model.training.optimiser import MOMENTUM, Optimiser
from model.training.settings import Training

if TYPE_CHECKING:
    from transformers import PreTrainedModel


class Batch(NamedTuple):
    source: Tensor
    """[texts, source tokens], padded."""
    source_mask: Tensor
    previous: Tensor
    """[texts, target tokens]: the token before each that is to be predicted, padded."""
    real: Tensor
    """Where in the flattened `previous` there is a token to predict."""
    vocabulary: Tensor
    """The tokens that the softmax ranges over."""
    target: Tensor
    """For each of `real`, the right token's place in `vocabulary`."""


class Network(nn.Module):
    """The token embeddings stay as they are, so words that the corpus lacks keep their meaning."""

    def __init__(self, model: "PreTrainedModel", dropout: bool) -> None:
        super().__init__()
        self.model, self.dropout = model, dropout
        model.get_input_embeddings().requires_grad_(False)
        model.get_output_embeddings().requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and self.dropout)

    def forward(self, batch: Batch) -> Tensor:
        """Summed over the target tokens. Only the batch's own vocabulary is scored."""
        model = self.model
        memory = model.get_encoder()(input_ids=batch.source, attention_mask=batch.source_mask)[0]
        states = model.get_decoder()(
            input_ids=batch.previous,
            encoder_hidden_states=memory,
            encoder_attention_mask=batch.source_mask,
            use_cache=False,
        )[0].flatten(0, 1)[batch.real]
        if getattr(model.config, "scale_decoder_outputs", False):  # T5 does, and BART does not
            states = states * model.config.d_model**-0.5
        logits = states @ model.get_output_embeddings().weight[batch.vocabulary].T
        if (bias := getattr(model, "final_logits_bias", None)) is not None:
            logits = logits + bias[0, batch.vocabulary]
        return functional.cross_entropy(logits.float(), batch.target, reduction="sum")


class RelativeAdam(Optimiser):
    """Adam, with each weight's rate in proportion to its size at the start, as in Adafactor.

    T5's matrices differ in size thirty-fold, and BART's are a tenth of T5's. One relative rate
    suits them all.
    """

    SMALLEST_SIZE = 0.01

    def __init__(self, network: nn.Module, settings: Training) -> None:
        super().__init__(network, settings)
        self.sizes = {
            name: max(weight.detach().square().mean().sqrt().item(), self.SMALLEST_SIZE)
            for name, weight in self.parameters.items()
        }
        self.state: dict[str, Tensor] = {}
        for name, weight in self.parameters.items():
            self.state[f"mean.{name}"] = torch.zeros_like(weight)
            self.state[f"square.{name}"] = torch.zeros_like(weight)
            self.state[f"steps.{name}"] = torch.zeros((), device=weight.device)

    @torch.no_grad()
    def step(self, rate: float, count: int) -> None:
        """Follow and clear the gradient, scaled to unit length, so that all batches weigh alike."""
        gradients = {n: p.grad for n, p in self.parameters.items() if p.grad is not None}
        norm = nn.utils.get_total_norm(list(gradients.values())).float().clamp(min=1e-9)
        for name, gradient in gradients.items():
            weight: Tensor = self.parameters[name]
            means, squares, steps = (
                [self.state[f"{k}.{name}"]] for k in ("mean", "square", "steps")
            )
            adam(
                *([weight], [gradient.contiguous()], means, squares, [], steps),
                fused=True,
                grad_scale=norm,
                amsgrad=False,
                beta1=MOMENTUM,
                beta2=self.settings.beta2,
                lr=rate * self.sizes[name],
                weight_decay=self.settings.l2,
                eps=1e-9,
                maximize=False,
            )
            weight.grad = None

    def state_dict(self) -> dict[str, Tensor]:
        return self.state

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self.state.items():
            tensor.copy_(state[name])
