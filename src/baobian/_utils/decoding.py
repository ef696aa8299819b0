"""Bytes into text, in the encodings that Chinese files are saved in."""

from pathlib import Path

import chardet

from baobian.errors import InputError

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "big5hkscs")
# Windows added € to Big5, and chardet rules Big5 out on seeing it. The stand-in is 戶 in Big5,
# and is valid in the other encodings wherever these two bytes are.
_BIG5_EURO, _STAND_IN = b"\xa3\xe1", b"\xa4\xe1"


def detect_encoding(sample: bytes, name: str) -> str:
    """Return the encoding of some bytes from the file that messages call `name`."""
    found = chardet.detect(
        sample.replace(_BIG5_EURO, _STAND_IN),
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )
    if found["encoding"] is None:
        kind = found["mime_type"] or ""
        raise InputError.of(_fault(sample, kind), file=name, kind=kind)
    is_windows_big5 = found["encoding"] == "big5hkscs" and _BIG5_EURO in sample
    return "cp950" if is_windows_big5 else found["encoding"]


def _fault(sample: bytes, kind: str) -> str:
    if kind.startswith("image/"):
        return "picture"
    if b"\0" in sample or kind != "application/octet-stream":
        return "binary"
    return "no_encoding"


def undecodable(error: UnicodeDecodeError, name: str, encoding: str, line: int = 1) -> InputError:
    """Locate a fault in bytes that began on `line` of a file."""
    line += error.object[: error.start].decode(error.encoding, "ignore").count("\n")
    return InputError.of("undecodable", file=name, line=line, encoding=encoding)


def read_text(path: Path) -> str:
    """Return the whole of a small file, such as a word list."""
    return decode(path.read_bytes(), path.name)


def decode(data: bytes, name: str) -> str:
    encoding = detect_encoding(data, name)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise undecodable(error, name, encoding) from error
