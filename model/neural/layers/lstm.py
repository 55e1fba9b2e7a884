"""The LSTMs of the comparison systems. Each reads a whole sequence in one fused call."""

import torch
from torch import Tensor, nn

from model.neural.settings import PaperArchitecture


class DecoderLSTM(nn.Module):
    """One layer. Its state is one tensor [B, K, 2m], output and cell, as the beam search wants."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, size, batch_first=True)

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs [B, K, T, m] for the inputs [B, K, T, n], and the state after the last."""
        first = tuple(half.contiguous() for half in state.flatten(0, 1)[None].chunk(2, 2))
        outputs, last = self.lstm(inputs.flatten(0, 1), first)
        return outputs.unflatten(0, state.shape[:2]), torch.cat(last, 2).view(state.shape)


class BidirectionalLSTM(nn.Module):
    """Stacked layers in which padding reaches no real position.

    Each sequence is reversed within its own length, because packing would rule out the CPU's
    fused kernel.
    """

    def __init__(self, settings: PaperArchitecture) -> None:
        super().__init__()
        widths = [settings.embedding_size, *[settings.size // 2 * 2] * (settings.layers - 1)]
        self.forwards, self.backwards = (
            nn.ModuleList(nn.LSTM(width, settings.size // 2, batch_first=True) for width in widths)
            for _ in range(2)
        )
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Both directions' outputs [B, S, m] for the inputs [B, S, n]."""
        width = inputs.shape[1]
        mirror = (lengths[:, None] - 1 - torch.arange(width, device=inputs.device)) % width

        def reverse(sequences: Tensor) -> Tensor:
            return sequences.gather(1, mirror[..., None].expand_as(sequences))

        for depth, (forward, backward) in enumerate(
            zip(self.forwards, self.backwards, strict=True)
        ):
            inputs = self.dropout(inputs) if depth else inputs
            inputs = torch.cat([forward(inputs)[0], reverse(backward(reverse(inputs))[0])], 2)
        return inputs
