"""The triple encoder (section 3.2)."""

import pyarrow as pa
import torch
from torch import Tensor, nn
from torch.nn import functional

from model.inputs.ragged import combine_chunks, relist
from model.neural.network import Batch
from model.neural.settings import PaperArchitecture

_FIELDS = {"subject": "subject_token", "predicate": "predicate", "object": "object_token"}
TRIPLE_COLUMNS = tuple(f"triples.list.element.{field}" for field in _FIELDS.values())


def triple_sources(rows: pa.Table) -> dict[str, pa.Array]:
    """The encoder's three tokens for each triple."""
    triples = combine_chunks(rows["triples"])
    flat = triples.flatten()
    return {name: relist(triples, flat.field(field)) for name, field in _FIELDS.items()}


class TripleEncoder(nn.Module):
    def __init__(self, vocabulary_size: int, settings: PaperArchitecture) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size, padding_idx=0)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.linear = nn.Linear(3 * settings.embedding_size, settings.size, bias=False)
        # Batches of one length are not random, so their statistics would not hold in generation.
        self.norm = (nn.BatchNorm1d if settings.batch_norm else nn.LayerNorm)(settings.size)

    def encode(self, batch: Batch) -> Tensor:
        """Eq. 3 and 4 on the batch's R real triples, so that padding never reaches the norm."""
        tokens = torch.stack([batch.sources[name] for name in _FIELDS], -1).flatten(0, 1)
        mapped = self.linear(self.embedding(tokens[batch.filled["predicate"]]).flatten(1))
        if len(mapped) > 1 or not isinstance(self.norm, nn.BatchNorm1d):
            return self.norm(mapped).relu()
        # One triple has no variance of its own.
        norm = self.norm
        statistics = norm.running_mean, norm.running_var
        return functional.batch_norm(mapped, *statistics, norm.weight, norm.bias).relu()

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The vectors [B, E, m], which are zero at padding, and a mask [B, E] of real triples."""
        return pad_triples(self.encode(batch), batch), batch.sources["predicate"] != 0


def pad_triples(vectors: Tensor, batch: Batch) -> Tensor:
    """From a vector for each real triple [R, m] to [B, E, m]."""
    inputs, width = batch.sources["predicate"].shape
    padded = vectors.new_zeros(inputs * width, vectors.shape[1])
    return padded.index_copy_(0, batch.filled["predicate"], vectors).view(inputs, width, -1)
