"""`triplepoint train`: from a corpus to a run folder."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from model.systems import SYSTEMS
from pipeline.errors import TriplepointError

Device = Annotated[str, typer.Option(help="cpu, cuda or cuda:N. auto takes CUDA if there is any.")]


def train(
    corpus: Annotated[
        list[Path], typer.Argument(help="A corpus folder. Some systems take several.")
    ],
    out: Annotated[Path, typer.Option(help="The run folder: new, or one to resume.")],
    system: Annotated[
        str | None,
        typer.Option(
            help=f"One of {', '.join(SYSTEMS)}.",
            show_default="grounded; pointer with --preset paper",
        ),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(
            help="small, default (the paper's size) or paper (exactly as published).",
            show_default="default for a large corpus on a GPU, else small",
        ),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="At most this many. Raise it to train a run further.")
    ] = None,
    device: Device = "auto",
    seed: Annotated[int, typer.Option(min=0, help="Fixes the first weights and the batches.")] = 0,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change a setting, as in batch_size=256."),
    ] = None,
    tensorboard: Annotated[
        bool, typer.Option("--tensorboard", help="Also log the losses to RUN/tensorboard.")
    ] = False,
) -> None:
    """Train a system on a corpus. After an interruption, the same command resumes."""
    from model import run

    given = {"seed": seed, "epochs": epochs} | dict(map(_change, changes or ()))
    record = run.train(corpus, out, system, preset, device=device, tensorboard=tensorboard, **given)
    if not record.finished:  # one of torchrun's other processes
        return
    loss = record.validation_loss
    details = "" if loss is None else f", {record.epochs} epochs, validation loss {loss:.3f}"
    print(f"{out}: {record.system}, {record.seconds:,.0f} s{details}")
    print(f"Next: triplepoint evaluate {out} {corpus[0]}")


def _change(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    name = name.replace("-", "_")
    if name in ("corpus", "out", "system", "preset", "device", "tensorboard"):
        raise TriplepointError(f"{name} is not a setting. See `triplepoint train --help`.")
    if not equals:
        raise TriplepointError(
            f"Cannot read --set {text}. Write a name, = and a value, as in dropout=0.2."
        )
    try:
        return name, json.loads(value.lower())
    except ValueError:
        return name, value
