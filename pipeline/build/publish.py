"""Gathering the aligned shards into a corpus folder."""

import json
import math
import shutil
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.build import card
from pipeline.build.align import SLOT_RANKS
from pipeline.build.learn import Findings
from pipeline.build.tallies import tallies
from pipeline.errors import TriplepointError
from pipeline.format import corpus
from pipeline.format.slots import Lexicon
from pipeline.format.traits import Traits
from pipeline.runtime import engine
from pipeline.runtime.files import sha256

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection


@dataclass(frozen=True)
class Provenance:
    """The fields of the manifest that say how a corpus was made."""

    name: str
    fingerprint: str
    linker: str
    settings: dict[str, Any]
    inputs: dict[str, dict[str, Any]]
    traits: Traits
    about: str
    notes: list[str]


def publish(shards: list[Path], learnt: Path, provenance: Provenance, out: Path) -> None:
    splits, dropped = _merge_index(shards, out)
    if not splits["train"]:
        raise TriplepointError(f"No training example is left. The drops were {dict(dropped)}.")
    (out / "data").mkdir()
    for split in corpus.SPLITS:
        parts = [part for shard in shards if (part := shard / f"{split}.parquet").exists()]
        _check_count(split, parts, splits[split])
        for number, part in enumerate(parts):
            shutil.copyfile(part, out / "data" / f"{split}-{number:05}-of-{len(parts):05}.parquet")
    for name in (corpus.LEXICON, corpus.SURFACE_FORMS):
        shutil.copyfile(learnt / name, out / name)
    lexicon = Lexicon.load(learnt / corpus.LEXICON)
    findings = asdict(Findings.load(learnt))
    e_min = findings.pop("e_min")
    manifest = corpus.Manifest(
        **vars(provenance),
        articles=sum(splits.values()) + dropped.total(),
        splits=splits,
        dropped={reason: dropped[reason] for reason in corpus.DROP_REASONS if dropped[reason]},
        q=lexicon.q,
        e_min=e_min,
        e_max=lexicon.e_max,
        files={},
        statistics=corpus.Statistics(**findings, **_measure(shards, out)),
    )
    (out / corpus.CARD).write_text(card.dataset_card(manifest), "utf-8")
    for file in sorted(filter(Path.is_file, out.rglob("*"))):
        name = file.relative_to(out).as_posix()
        manifest.files[name], manifest.checksums[name] = file.stat().st_size, sha256(file)
    manifest.save(out)


def _check_count(split: str, parts: list[Path], expected: int) -> None:
    if (found := sum(pq.read_metadata(part).num_rows for part in parts)) != expected:
        raise TriplepointError(
            f"The cache holds {found:,} of the {expected:,} {split} examples, so it was changed "
            "during the build. Run the same command again."
        )


def _merge_index(shards: list[Path], out: Path) -> tuple[dict[str, int], Counter]:
    """Join the shards' indexes, counting rows through each split; return the kept and dropped."""
    splits = dict.fromkeys(corpus.SPLITS, 0)
    dropped: Counter = Counter()
    options = {"compression": "zstd", "write_page_checksum": True}
    with pq.ParquetWriter(out / corpus.INDEX, corpus.INDEX_ROW, **options) as writer:
        for shard in shards:
            index = pq.read_table(shard / corpus.INDEX)
            split = pc.index_in(index["split"], pa.array(splits))
            rows = pc.add(index["row"], pa.array(splits.values()).take(split))
            writer.write_table(index.set_column(index.column_names.index("row"), "row", rows))
            for name, count in Counter(index["split"].drop_null().to_pylist()).items():
                splits[name] += count
            dropped.update(index["dropped"].drop_null().to_pylist())
    return splits, dropped


def _measure(shards: list[Path], out: Path) -> dict[str, Any]:
    names = "predicates", "triple_entities", "summary_entities", "words", "lengths", "copies"
    ranks = [json.loads((shard / SLOT_RANKS).read_bytes()) for shard in shards]
    with engine.connect(out, **tallies(shards, *names)) as db:
        entities, predicates, words, copies, examples, tokens, squares = db.sql(r"""
            SELECT (SELECT count(DISTINCT key) FROM triple_entities),
                (SELECT count(DISTINCT key) FROM predicates),
                (SELECT count(DISTINCT key) FROM words WHERE NOT starts_with(key, '[ext_')),
                (SELECT coalesce(sum(count), 0) FROM copies),
                sum(count), sum(count * key), sum(count * key * key)
            FROM lengths
        """).fetchall()[0]
        return {
            "entities": entities,
            "predicates": predicates,
            "vocabulary": words,
            "tokens_mean": tokens / examples,
            "tokens_deviation": math.sqrt(squares * examples - tokens**2) / examples,
            "copied_mean": copies / examples,
            "slot_ranks": [sum(counts) for counts in zip(*ranks, strict=True)],
            **{f"top_{name}": _top_ten(db, name) for name in names[:3]},
        }


def _top_ten(db: "Connection", tally: str) -> list[tuple[str, float]]:
    return db.sql(f"""
        SELECT key, sum(count) / (SELECT sum(count) FROM {tally}) AS share
        FROM {tally} GROUP BY key ORDER BY share DESC, key LIMIT 10
    """).fetchall()
