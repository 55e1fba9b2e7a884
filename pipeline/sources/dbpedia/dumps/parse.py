"""One dump to one Parquet table, with a record of the lines that were skipped."""

import json
from itertools import repeat
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.errors import TriplepointError
from pipeline.format.corpus import MALFORMED
from pipeline.languages import ENGLISH, language_name
from pipeline.names import DBR, shorten, title
from pipeline.sources.dbpedia.dumps import ntriples
from pipeline.sources.dbpedia.dumps.catalogue import DUMPS
from pipeline.text.sentences import first_two

TABLE = "triples.parquet"
COUNTS = "counts.json"

# Entities stand under their compact names here: `Rome` for dbr:Rome, and `<` before any other
# IRI. That halves what the joins have to move.
SCHEMA = pa.schema(
    [
        ("line", pa.int64()),
        *((name, pa.string()) for name in ("subject", "predicate", "object", "datatype")),
    ]
)

_LINES_BEFORE_VERDICT = 100_000
_SHOWN_BYTES = 2000


def parse_dump(name: str, path: Path | None, out: Path, language: str = ENGLISH) -> None:
    """Parse the dump `name`. An optional dump that is absent gives an empty table."""
    sound = kept = malformed = 0
    with (
        pq.ParquetWriter(out / TABLE, SCHEMA, use_dictionary=["predicate", "datatype"]) as writer,
        (out / MALFORMED).open("wb") as skipped,
    ):
        for block in ntriples.read(path) if path else ():
            table = _wanted(name, block.triples, language)
            writer.write_table(table)
            skipped.writelines(b"%d: %s\n" % (n, s[:_SHOWN_BYTES]) for n, s in block.malformed)
            sound, kept = sound + len(block.triples), kept + len(table)
            malformed += len(block.malformed)
            if malformed > max(sound, _LINES_BEFORE_VERDICT):
                break
    if malformed > sound:
        with (out / MALFORMED).open(encoding="utf-8", errors="replace") as skipped_text:
            first = skipped_text.readline()[:120].strip()
        raise TriplepointError(
            f"{path} is mostly malformed: {malformed:,} of {sound + malformed:,} lines are not "
            f"N-Triples in UTF-8. Check that it is the dump. The first is line {first!r}."
        )
    if not kept and (sound or not DUMPS[name].without):
        predicate = DUMPS[name].predicate
        wanted = f"{language_name(language)} {shorten(predicate)} triple" if predicate else "triple"
        raise TriplepointError(
            f"{path} holds no {wanted}. Check --language, and that it is the whole {name} dump."
        )
    (out / COUNTS).write_text(json.dumps({"lines": sound + malformed, "malformed": malformed}))


def compact(iris: pa.Array) -> pa.Array:
    """The compact names of IRIs."""
    is_resource = pc.starts_with(iris, DBR)
    names = pc.replace_substring(iris, DBR, "", max_replacements=1)
    if pc.all(is_resource).as_py():
        return names
    return pc.if_else(is_resource, names, pc.binary_join_element_wise("<", iris, ""))


def _wanted(name: str, triples: pa.Table, language: str) -> pa.Table:
    if predicate := DUMPS[name].predicate:
        tag = pc.field("language")
        in_language = tag.is_null() | (tag == language) | pc.starts_with(tag, f"{language}-")
        triples = triples.filter((pc.field("predicate") == predicate) & in_language)
    objects = triples["object"].combine_chunks()
    is_entity = triples["datatype"].is_null().combine_chunks()
    if name == "long_abstracts":
        titles = map(title, triples["subject"].to_pylist())
        objects = pa.array(
            map(first_two, objects.to_pylist(), repeat(language), titles), pa.string()
        )
    elif name != "instance_types" and pc.any(is_entity).as_py():
        objects = pc.if_else(is_entity, compact(objects), objects)
    subjects = compact(triples["subject"].combine_chunks())
    columns = [triples["line"], subjects, triples["predicate"], objects, triples["datatype"]]
    return pa.table(columns, SCHEMA)
