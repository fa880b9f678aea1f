"""The rows of a Parquet file, with classes named as Hugging Face's metadata names them."""

import io
import json
import math
from collections.abc import Iterator
from typing import Any

from lorelab.data.readers.opening import Source

ROWS_AT_ONCE = 256


def read_parquet(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each row with its number."""
    import pyarrow
    from pyarrow import parquet

    with source.open() as stream:
        try:
            file = parquet.ParquetFile(
                stream if stream.seekable() else io.BytesIO(source.whole(stream))
            )
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            source.check_unpacked(sum(group.total_byte_size for group in groups))
            names, number, size = class_names(file.schema_arrow.metadata or {}), 0, 0
            for batch in file.iter_batches(ROWS_AT_ONCE, use_threads=False):
                source.check_unpacked(size := size + batch.nbytes)
                for row in batch.to_pylist():
                    number += 1
                    yield number, {key: spelled(row[key], names.get(key, [])) for key in row}
        except (
            pyarrow.ArrowException,
            ValueError,
            TypeError,
            AttributeError,
            OverflowError,
        ) as error:
            raise source.fault(None, f"is not readable Parquet ({error}). Get it again.") from None


def class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    features = json.loads(metadata.get(b"huggingface", "{}")).get("info", {}).get("features", {})
    names = {}
    for column, feature in features.items():
        inner = (
            feature[0] if isinstance(feature, list) and feature else feature.get("feature", feature)
        )
        names[column] = inner.get("names", []) if inner.get("_type") == "ClassLabel" else []
    return names


def spelled(value: Any, names: list[str]) -> Any:
    """Turn numbers into text, as the JSON reader does. -1 is a withheld class, and has no name."""
    if isinstance(value, list):
        return [spelled(item, names) for item in value]
    if isinstance(value, dict):
        return {key: spelled(item, []) for key, item in value.items()}
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int) and 0 <= value < len(names):
        return str(names[value])
    if isinstance(value, float) and math.isnan(value):
        return None
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
