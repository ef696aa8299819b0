"""Each run imports a small package afresh, which leaves it only what is on disk."""

import errno
import importlib
import os
import shutil
import sys
from pathlib import Path

import numba
import pytest

from baobian._utils import compiled
from baobian.errors import OutputError

SOURCES = {
    "limits": """
from enum import IntEnum
from typing import NamedTuple
import numpy as np
STEP, TABLE = 1, np.array([10])
class Kind(IntEnum):
    ONLY = 100
class Pair(NamedTuple):
    first: int; second: int
""",
    "deep": """
from baobian._utils.compiled import inlined
@inlined
def deep(): return 1000
""",
    "near": """
from baobian._utils.compiled import subroutine
from toy.deep import deep
@subroutine
def near(): return deep()
""",
    "instructions": """
import numba
from baobian._utils.compiled import intrinsic
@intrinsic
def constant(typing): return numba.int64(), lambda c, *_: c.get_constant(numba.int64, 10000)
""",
    "unrelated": """
from baobian._utils.compiled import subroutine
@subroutine
def unused(): return 1
""",
    "main": """
from baobian._utils.compiled import kernel
from toy import instructions
from toy.limits import STEP, TABLE, Kind, Pair
from toy.near import near
from toy.unrelated import unused
@kernel
def total(pair):
    return 0 + pair.first + STEP + TABLE[0] + Kind.ONLY.value + near() + instructions.constant()
""",
}
COMPILED, LOADED = (11111, "compiled"), (11111, "loaded")


class Toy:
    def __init__(self, folder):
        self.folder = folder

    def load(self):
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]
        compiled.KERNELS.clear()
        importlib.invalidate_caches()
        return importlib.import_module("toy.main")

    def run(self, main=None):
        main = main or self.load()
        answer = main.total(main.Pair(first=0, second=5))
        return answer, "loaded" if main.total.stats.cache_hits else "compiled"

    def edit(self, name, old, new):
        """The file keeps its times, as one unpacked from an archive may."""
        path = self.folder / f"{name}.py"
        before = path.stat()
        assert old in SOURCES[name]
        path.write_text(SOURCES[name].replace(old, new), "utf-8")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    @property
    def files(self):
        return list(self.folder.parent.rglob("*.kernel"))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    (folder := tmp_path / "toy").mkdir()
    for name, source in {"__init__": "", **SOURCES}.items():
        (folder / f"{name}.py").write_text(source, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(compiled, "KERNELS", [])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return Toy(folder)


def fail_to_write(monkeypatch, code):
    """Permissions would not stop root, and a test has no disk to fill."""

    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    for method in ["write_bytes"] if code == errno.ENOSPC else ["mkdir", "touch", "write_bytes"]:
        monkeypatch.setattr(Path, method, fail)


@pytest.mark.parametrize(
    ("name", "old", "new", "gain"),
    [
        ("main", "0 + pair", "7 + pair", 7),
        ("limits", "= 1,", "= 2,", 1),
        ("limits", "[10]", "[20]", 10),
        ("limits", "= 100", "= 200", 100),
        ("limits", "first: int; second: int", "second: int; first: int", 0),
        ("deep", "1000", "2000", 1000),
        ("instructions", "10000", "20000", 10000),
    ],
)
def test_a_change_to_anything_it_is_built_from_compiles_a_kernel_again(toy, name, old, new, gain):
    assert toy.run() == COMPILED
    toy.edit(name, old, new)
    assert toy.run() == (11111 + gain, "compiled")


def test_other_changes_do_not(toy):
    assert toy.run() == COMPILED
    toy.edit("unrelated", "return 1", "return 2")
    toy.edit("limits", "import numpy", "UNUSED = 1\nimport numpy")
    assert toy.run() == LOADED


def test_another_numba_compiles_again(toy, monkeypatch):
    toy.run()
    monkeypatch.setattr(numba, "__version__", "9.9")
    assert toy.run() == COMPILED


def test_a_process_that_outlives_an_upgrade_leaves_no_old_kernel_for_the_new_code(toy):
    running = toy.load()
    toy.edit("deep", "1000", "2000")
    assert toy.run(running) == COMPILED
    assert toy.run() == (12111, "compiled")


def test_a_damaged_file_is_compiled_again_and_mended(toy):
    toy.run()
    (file,) = toy.files
    whole, middle = file.read_bytes(), file.stat().st_size // 2
    for damaged in (b"", whole[:middle], whole[:200] + bytes(500) + whole[700:]):
        file.write_bytes(damaged)
        assert toy.run() == COMPILED
        assert toy.run() == LOADED


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_a_cache_that_cannot_be_written_only_costs_time(toy, monkeypatch, code):
    fail_to_write(monkeypatch, code)
    assert toy.run() == COMPILED
    assert not toy.files and not list(toy.folder.parent.rglob("*.part"))
    with pytest.raises(OutputError, match="NUMBA_CACHE_DIR"):
        compiled.cache_files()


def test_the_users_folder_serves_where_the_packages_cannot(toy, tmp_path):
    (toy.folder / "__pycache__").touch()
    assert [toy.run(), toy.run()] == [COMPILED, LOADED]
    assert [file.parent for file in toy.files] == [tmp_path / "user/baobian"]


@pytest.mark.parametrize("chosen", [False, True])
def test_a_read_only_image_is_used_though_its_paths_and_times_differ(
    toy, tmp_path, monkeypatch, chosen
):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(toy.folder / "cache") if chosen else "")
    toy.run()
    assert [file.parent.name for file in toy.files] == ["cache" if chosen else "__pycache__"]
    image = Path(shutil.move(toy.folder, tmp_path / "image/toy"))
    for path in image.rglob("*"):
        os.utime(path, (0, 0))
    monkeypatch.syspath_prepend(image.parent)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(image / "cache") if chosen else "")
    fail_to_write(monkeypatch, errno.EROFS)
    assert toy.run() == LOADED
    assert compiled.cache_files() == toy.files
