"""Bytes into text, in the encodings that Chinese files are saved in."""

from pathlib import Path

import chardet

from baobian.errors import InputError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "big5hkscs")


def detect_encoding(sample: bytes, name: str) -> str:
    """Return the encoding of some bytes from the file that messages call `name`."""
    found = chardet.detect(
        sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )
    if found["encoding"] is None:
        kind = found["mime_type"] or ""
        what = "a picture" if kind.startswith("image/") else "binary data or full of NUL bytes"
        raise InputError(
            f"{name} is {what} ({kind}), so it cannot be read as text. "
            "Export it as CSV UTF-8 or xlsx; if it is an archive, unpack it first."
        )
    return found["encoding"]


def undecodable(error: UnicodeDecodeError, name: str, encoding: str, line: int = 1) -> InputError:
    """Locate a fault in bytes that began on `line` of a file."""
    line += error.object[: error.start].decode(error.encoding, "ignore").count("\n")
    return InputError(
        f"Line {line:,} of {name} is not valid {encoding}, the encoding the file seems to have. "
        "It may be cut short or mix encodings. Export it again, or save it as UTF-8."
    )


def read_text(path: Path) -> str:
    """Return the whole of a small file, such as a word list."""
    data = path.read_bytes()
    encoding = detect_encoding(data, path.name)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise undecodable(error, path.name, encoding) from error
