"""Writing WebSplit as a folder that `datasets` loads."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow.parquet as pq

from pipeline.errors import TriplepointError
from pipeline.format.corpus import CARD, table_of
from pipeline.format.websplit import ROW, SplitManifest, split_file
from pipeline.runtime.files import sha256
from pipeline.runtime.progress import Progress
from pipeline.sources.webnlg.release import Entry
from pipeline.sources.websplit.derive import assign_splits, complex_sentences

SENTENCES_A_GROUP = 200

_CARD = """---
license: cc-by-nc-sa-4.0
language: [en]
task_categories: [text-generation]
configs:
- config_name: default
  data_files:
{files}---

# WebSplit

Complex sentences with their triples, and every rephrasing of each in several sentences. Triplepoint
derived it from WebNLG after Narayan, Gardent, Cohen and Shimorina (2017), "Split and Rephrase". The
texts are by WebNLG's crowd workers, and their licence allows non-commercial use only.

A rephrasing has `texts`, one for each part, and a `partition`, which numbers each part's `triples`
from 1. No triple occurs in two splits.

| split | complex sentences | pairs | triples |
|---|--:|--:|--:|
{counts}"""


def write_websplit(entries: Iterable[Entry], fingerprint: str, out: Path) -> None:
    sentences = complex_sentences(entries)
    if not sentences:
        raise TriplepointError(
            "No one-sentence text in this release has a rephrasing in several sentences. "
            "Give a whole release, such as WebNLG's release_v2."
        )
    (out / "data").mkdir()
    progress, counts = Progress("Rephrase", len(sentences), "sentences"), {}
    for split, texts in assign_splits(sentences).items():
        if not texts:
            continue  # `datasets` cannot load an empty file
        pairs = 0
        options = {"compression": "zstd", "write_page_checksum": True}
        with pq.ParquetWriter(out / split_file(split), ROW, **options) as writer:
            for start in range(0, len(texts), SENTENCES_A_GROUP):
                group = [(t, sentences[t]) for t in texts[start : start + SENTENCES_A_GROUP]]
                rows = [(t, m.category, m.triples, m.rephrasings()) for t, m in group]
                writer.write_table(table_of(rows, ROW))
                pairs += sum(len(row[-1]) for row in rows)
                progress.advance(len(rows))
        triples = {triple for text in texts for triple in sentences[text].triples}
        counts[split] = {"sentences": len(texts), "pairs": pairs, "triples": len(triples)}
    e_max = max(len(meaning.triples) for meaning in sentences.values())
    manifest = SplitManifest(fingerprint, counts, e_max, files={}, checksums={})
    card = _CARD.format(
        files="".join(f"  - split: {split}\n    path: {split_file(split)}\n" for split in counts),
        counts="".join("| {} | {:,} | {:,} | {:,} |\n".format(*row) for row in manifest.rows()),
    )
    (out / CARD).write_text(card, "utf-8")
    for name in [CARD, *map(split_file, counts)]:
        manifest.files[name] = (out / name).stat().st_size
        manifest.checksums[name] = sha256(out / name)
    manifest.save(out)
