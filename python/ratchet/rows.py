"""A user's data as the engine's rows, which are JSON."""

from __future__ import annotations

import base64
import dataclasses
import enum
import hashlib
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ratchet_hooks.messages import Json

from .errors import InputError

Row = dict[str, object]

#: How pydantic, DSPy, NumPy and pandas give their plain values.
_PLAIN = ("model_dump", "toDict", "tolist", "to_dict", "_asdict")
#: JavaScript's numbers hold no more.
_LARGEST_INTEGER = 2**53


def as_json(value: object) -> Json:
    if isinstance(value, enum.Enum):
        return as_json(value.value)
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return value if abs(value) < _LARGEST_INTEGER else str(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, bytes):
        # The engine tells the format from the bytes, and refuses what is no image.
        return f"data:image/*;base64,{base64.b64encode(value).decode()}"
    if isinstance(value, Mapping):
        return {str(key): as_json(inner) for key, inner in value.items()}
    for name in _PLAIN:
        if callable(getattr(type(value), name, None)):
            return as_json(getattr(value, name)())
    if isinstance(value, (list, tuple)):
        return [as_json(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted((as_json(item) for item in value), key=json.dumps)
    if dataclasses.is_dataclass(value):
        return {each.name: as_json(getattr(value, each.name)) for each in dataclasses.fields(value)}
    if type(value).__module__.startswith("PIL.") and hasattr(value, "convert"):
        saved = io.BytesIO()
        value.convert("RGBA").save(saved, format="PNG")
        return as_json(saved.getvalue())
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    # An address would make the data look changed in every process.
    return re.sub(r" at 0x[0-9a-f]+", "", str(value))


def as_text(value: object) -> str:
    plain = as_json(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def rows_of(data: object, what: str) -> list[Row]:
    """From a list of dicts, a pandas or Polars frame, or a Hugging Face dataset, whose class labels get
    their names.
    """
    items = data
    if hasattr(data, "to_dicts"):
        items = data.to_dicts()
    elif hasattr(data, "iloc") and hasattr(data, "to_dict"):
        items = data.to_dict("records")
    if not isinstance(items, Iterable) or isinstance(items, (str, bytes, Mapping)):
        raise InputError(
            f"{what} must be a list of dicts, a DataFrame or a Dataset, not {type(data).__name__}"
        )
    features = getattr(data, "features", None)
    classes = {
        name: feature.names
        for name, feature in (features.items() if isinstance(features, Mapping) else [])
        if hasattr(feature, "int2str")
    }
    rows: list[Row] = []
    for number, item in enumerate(items, 1):
        if not isinstance(item, Mapping):
            raise InputError(f"row {number} of {what} must be a dict, not {type(item).__name__}")
        # A label of -1 is one that the dataset keeps hidden.
        named = {
            name: names[item[name]] if item[name] is not None and item[name] >= 0 else None
            for name, names in classes.items()
        }
        rows.append({**item, **named})
    return rows


class Rows:
    """Gives each row an id that no reordering changes, by which the user's own objects are found again."""

    def __init__(self) -> None:
        self.by_id: dict[str, Row] = {}
        self._seen: Counter[str] = Counter()

    def add(self, data: object, what: str) -> list[Json]:
        return [self._one(row) for row in rows_of(data, what)]

    def _one(self, row: Row) -> Json:
        # A field whose name begins with one underscore stays in Python.
        plain = {str(key): as_json(cell) for key, cell in row.items() if not re.match(r"_(?!_)", str(key))}
        given = [plain.pop(key) for key in list(plain) if key.strip().lower() == "id"]
        digest = hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:12]
        # The id is part of a cached score's key, and the function may read any field of its row.
        stem = f"{as_text(given[0]).strip()}-{digest[:6]}" if given else digest
        self._seen[stem] += 1
        unique = stem if self._seen[stem] == 1 else f"{stem}-{self._seen[stem]}"
        self.by_id[unique] = row
        return {**plain, "id": unique}
