"""A Parquet file is read as a sheet, a few hundred rows at a time."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from negprobe.errors import NegprobeError
from negprobe.reading.limits import MAX_LINE_BYTES, too_long
from negprobe.reading.sheets import NESTED, Row, Sheet
from negprobe.reading.streams import damaged

# A page is unpacked whole, and the index gives only the size of a row group's pages together.
MAX_GROUP_BYTES = 250_000_000
_BATCH_ROWS = 256


def parquet_sheet(file: IO[bytes], name: str) -> Sheet:
    try:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise damaged(name, error) from error
    paths, texts = [], []
    for field in table.schema_arrow:
        nested = field.name == NESTED and pa.types.is_struct(field.type)
        for leaf in field.flatten() if nested else [field]:
            paths.append(leaf.name)
            texts += [leaf.name] if _is_text(leaf.type) else []
    _check_sizes(table.metadata, texts, name)
    header = [path.removeprefix(f"{NESTED}.") for path in paths]
    return Sheet.named(name, header, _rows(table, paths, texts, name))


def _rows(table: Any, paths: list[str], texts: list[str], name: str) -> Iterator[Row]:
    done = 0
    try:
        for batch in table.iter_batches(_BATCH_ROWS, columns=texts, use_threads=False):
            flat = pa.Table.from_batches([batch]).flatten()
            columns = [[""] * len(batch)] * len(paths)
            for path, column in zip(flat.column_names, flat.columns, strict=True):
                cells = column.cast(pa.large_string())
                if (pc.max(pc.binary_length(cells)).as_py() or 0) > MAX_LINE_BYTES:
                    raise too_long(f"a cell of {name}, column {path!r},")
                columns[paths.index(path)] = [cell or "" for cell in cells.to_pylist()]
            yield from enumerate(map(list, zip(*columns, strict=True)), done + 1)
            done += len(batch)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged(name, error) from error


def _is_text(kind: Any) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _check_sizes(metadata: Any, texts: list[str], name: str) -> None:
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        chunks = map(group.column, range(group.num_columns))
        size = sum(part.total_uncompressed_size for part in chunks if part.path_in_schema in texts)
        if size > MAX_GROUP_BYTES:
            raise NegprobeError(
                f"{name} has a row group with over {MAX_GROUP_BYTES:,} bytes of text; "
                "give one sentence a row, and save it with a smaller row_group_size"
            )
