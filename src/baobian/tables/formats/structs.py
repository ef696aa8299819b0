"""Rows as msgspec's structs, which go to and from JSON about twice as fast as dicts."""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

import msgspec


@lru_cache(maxsize=8)
def struct_for(keys: tuple[str, ...]) -> Any:
    """Return a type with exactly these JSON keys, or None if a key is one it cannot take."""
    if any(re.search(r'["\\\0-\x1f]', key) for key in keys):
        return None
    fields = {f"field{position}": key for position, key in enumerate(keys)}
    return msgspec.defstruct(
        "Row",
        [(field, Any, None) for field in fields],
        rename=fields,
        forbid_unknown_fields=True,
        gc=False,
    )


def decode_lines(block: bytes, keys: tuple[str, ...]) -> dict[str, list[Any]] | None:
    """Return JSON Lines by column, or None unless each is a sound object with no new key."""
    if not keys or (struct := struct_for(keys)) is None:
        return None
    try:
        rows = msgspec.json.Decoder(struct).decode_lines(block)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    getters = map(attrgetter, struct.__struct_fields__)
    return {key: list(map(getter, rows)) for key, getter in zip(keys, getters, strict=True)}


def encode_lines(columns: dict[str, Sequence[Any]]) -> bytes:
    if struct := struct_for(tuple(columns)):
        rows = list(map(struct, *columns.values()))
    else:
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode_lines(rows)
