"""Writing rows into the tables that the join expects of DBpedia's dumps, a batch at a time."""

from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.sources.dbpedia.dumps.catalogue import DUMPS
from pipeline.sources.dbpedia.dumps.parse import SCHEMA, compact

_BATCH_ROWS = 1 << 16


class DumpTables(ExitStack):
    """Append (subject, predicate, object, datatype) to `rows[name]`, and call `flush` often."""

    def __init__(self, out: Path, first_line: int) -> None:
        super().__init__()
        self.rows: dict[str, list[tuple]] = {name: [] for name in DUMPS}
        self._written = dict.fromkeys(DUMPS, first_line)
        self._writers = {}
        for name in DUMPS:
            writer = pq.ParquetWriter(out / f"{name}.parquet", SCHEMA, use_dictionary=["predicate"])
            self._writers[name] = self.enter_context(writer)
        self.callback(self.flush, 1)

    def flush(self, least_rows: int = _BATCH_ROWS) -> None:
        for name, rows in self.rows.items():
            if len(rows) >= least_rows:
                columns = (pa.array(column, pa.string()) for column in zip(*rows, strict=True))
                subjects, predicates, objects, datatypes = columns
                if name == "mappingbased_objects":
                    objects = compact(objects)
                lines = pa.array(range(self._written[name], self._written[name] + len(rows)))
                table = pa.table([lines, compact(subjects), predicates, objects, datatypes], SCHEMA)
                self._writers[name].write_table(table)
                self._written[name] += len(rows)
                rows.clear()
