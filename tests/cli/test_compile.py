import json
import re
import subprocess
import sys

import pandas as pd

from baobian.cli.analyze import EXAMPLE
from tests.shared import ROOT

# Other tests leave signatures behind in this process. The new one shares its cache on disk.
SESSION = """
import contextlib, json, sys
from baobian._utils.compiled import KERNELS
from baobian.cli import app

def signatures():
    return {f"{k.__module__}.{k.__name__}": list(map(str, k.signatures)) for k in KERNELS}

with contextlib.redirect_stdout(sys.stderr):
    app(["compile"], standalone_mode=False)
    first = signatures()
    for command in sys.argv[1:]:
        app(command.split(), standalone_mode=False)
compiled = [k.__name__ for k in KERNELS if k.stats.cache_misses]
print(json.dumps([first, signatures(), compiled]))
"""
LATER = [
    "analyze --example -o report",
    "train a.csv --with 门店 -o m",
    "classify a.csv -m m -o b.csv",
    "explain 送得太慢了 -m m",
    "evaluate a.csv -m m",
    "train a.csv --algorithm imputed-c45 --with 门店 -o tree",
    "evaluate a.csv -m tree",
    "train a.csv --algorithm c50 --set rule_set=true -o rules",
]


def test_it_compiles_every_kernel_once_and_leaves_nothing_to_later_commands(run, tmp_path):
    assert "kernels are compiled" in run("compile").out
    pd.read_csv(EXAMPLE).drop(columns="抽检")[:120].to_csv(tmp_path / "a.csv", index=False)
    done = subprocess.run(
        [sys.executable, "-c", SESSION, *LATER], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    first, last, compiled = json.loads(done.stdout)
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    assert len(first) == len(re.findall(r"^@\w*kernel$", sources, re.MULTILINE))
    assert {len(signatures) for signatures in first.values()} == {1}
    assert last == first and compiled == []
