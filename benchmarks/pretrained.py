"""Fine-tuning against transformers' own trainer, and decoding against its `generate`.

python -m benchmarks.pretrained training --corpus WEBNLG
python -m benchmarks.pretrained decoding --corpus WEBNLG --run RUN

Both sides get the same model and the same tokens, on the CPU. Times are CPU time.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sacrebleu
import torch
from transformers import DataCollatorForSeq2Seq, Seq2SeqTrainer, Seq2SeqTrainingArguments

from model.run import Run
from model.systems.pretrained.batches import TokenisedPairs
from model.systems.pretrained.fine_tuning import load_backbone
from model.systems.pretrained.linearisation import linearise
from model.systems.pretrained.network import Network, RelativeAdam
from model.systems.pretrained.pairs import read_pairs
from model.systems.pretrained.settings import PRESETS
from model.systems.pretrained.spelling import Speller, restore
from model.training.checkpoint import BEST, load_weights
from model.training.hardware import training_on
from model.training.trainer import Trainer
from pipeline.format.corpus import CorpusFolder

SETTINGS, CPU, BEAM = PRESETS["small"], torch.device("cpu"), 4


def training(corpus: CorpusFolder, steps: int) -> None:
    model, tokeniser = load_backbone(SETTINGS.backbone)
    pairs = read_pairs([corpus], "train", 0)
    examples = TokenisedPairs(pairs, Speller(tokeniser.backend_tokenizer), model.config)
    sides = zip(examples.sources, examples.targets, strict=True)
    records = [{"input_ids": s.tolist(), "labels": t.tolist()} for s, t in sides]
    rates = {
        f"Seq2SeqTrainer, {sampling}": _their_rate(records, steps, sampling)
        for sampling in ("random", "group_by_length")
    }
    settings, network = SETTINGS.training, Network(model, SETTINGS.dropout).train()
    with training_on(CPU):
        trainer = Trainer(network, RelativeAdam(network, settings), settings, CPU)
        batches = examples.shuffled(settings.batch_size, 1, np.random.default_rng(0))[:steps]
        started = time.process_time()
        for rows in batches:
            trainer.step(examples.batch(rows, CPU), settings.learning_rate, 1)
        seconds = time.process_time() - started
    ours = sum(_tokens(records[row]) for rows in batches for row in rows) / seconds
    mean = np.mean(list(map(_tokens, records)))
    for name, rate in (rates | {"Triplepoint": ours}).items():
        print(f"{name:32}{rate / mean:6.1f} average examples a second; ours is {ours / rate:.1f}x")


def _their_rate(records: list[dict], steps: int, sampling: str) -> float:
    """Real tokens a second, from the second step on: the first may hold the longest examples."""
    model, tokeniser = load_backbone(SETTINGS.backbone)
    marks = []

    class Timed(Seq2SeqTrainer):
        def training_step(self, model, inputs, *rest):
            tokens = inputs["attention_mask"].sum() + (inputs["labels"] >= 0).sum()
            marks.append((time.process_time(), int(tokens)))
            return super().training_step(model, inputs, *rest)

    with TemporaryDirectory() as folder:
        arguments = Seq2SeqTrainingArguments(
            folder,
            per_device_train_batch_size=SETTINGS.training.batch_size,
            max_steps=steps + 1,
            train_sampling_strategy=sampling,
            save_strategy="no",
            use_cpu=True,
            disable_tqdm=True,
        )
        Timed(model, arguments, DataCollatorForSeq2Seq(tokeniser, model), records).train()
    return sum(tokens for _, tokens in marks[1:]) / (time.process_time() - marks[1][0])


def _tokens(record: dict) -> int:
    return len(record["input_ids"]) + len(record["labels"])


def decoding(corpus: CorpusFolder, folder: Path, count: int) -> None:
    run = Run.load(folder, "cpu")
    model, tokeniser = load_backbone(run.record.settings["backbone"])
    load_weights(folder / BEST, Network(model, dropout=False))
    pairs = sorted(read_pairs([corpus], "validation", count), key=lambda p: len(linearise(p.facts)))
    sources, writer = [linearise(pair.facts) for pair in pairs], run.model.writer

    def theirs() -> list[str]:
        names = list(map(writer.speller.stand_ins, sources))
        respelt, texts = list(map(writer.speller.respell, sources, names)), []
        for start in range(0, len(respelt), 16):
            batch = tokeniser(respelt[start : start + 16], padding=True, return_tensors="pt")
            tokens = model.generate(**batch, num_beams=BEAM, max_new_tokens=200)
            texts += tokeniser.batch_decode(tokens, skip_special_tokens=True)
        return list(map(restore, texts, names))

    def ours() -> list[str]:
        return [drafts[0].text for drafts in writer.write(sources, BEAM, 1.0)]

    for name, write in {"generate": theirs, "Triplepoint": ours}.items():
        started = time.process_time()
        texts = write()
        rate = len(texts) / (time.process_time() - started)
        bleu = sacrebleu.corpus_bleu(texts, [[pair.text for pair in pairs]]).score
        print(f"{name:12}{rate:6.1f} of {len(texts)} inputs a second, BLEU {bleu:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["training", "decoding"])
    parser.add_argument("--corpus", type=CorpusFolder, required=True)
    parser.add_argument("--run", type=Path)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--inputs", type=int, default=200)
    options = parser.parse_args()
    if options.job == "training":
        training(options.corpus, options.steps)
    else:
        decoding(options.corpus, options.run, options.inputs)
