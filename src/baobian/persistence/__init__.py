"""Model files: one zip of JSON and arrays, described in docs/model-files.md."""

from baobian.persistence.archive import FORMAT_VERSION, identify, load, save

__all__ = ["FORMAT_VERSION", "identify", "load", "save"]
