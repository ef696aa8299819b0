"""The processor time and peak memory of an analysis and its files, as the export grows.

python -m benchmarks.scale DATA [--rows 100000 1000000] [--without-encoder]
"""

import resource
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import baobian
from baobian.analysis import Pipeline
from baobian.analysis.opinions.clause_model import BertClauseModel
from baobian.analysis.opinions.encoder import Encoder, Window
from baobian.report.analysis import write_analysis
from baobian.text import normalise
from benchmarks.common import reviews, show
from builtin.sources import arguments

_TOKENS = 21_128  # BERT's, which is no fewer than ours


class TokenTable(Encoder):
    """Gives each token the mean of what the encoder gave it in some comments, at little cost."""

    def __init__(self, comments: Sequence[str]) -> None:
        super().__init__()
        windows = [tuple(x for x, _ in self.wordpiece.encode(normalise(y)))[:80] for y in comments]
        windows = list(filter(None, windows))
        means = pd.DataFrame(super().encode(windows)).groupby(np.concatenate(windows)).mean()
        self._table = means.sample(_TOKENS, replace=True, random_state=0).to_numpy(np.float32, True)
        self._table[means.index] = means
        # Means are timid. This gives about as many opinions and complaints as the encoder finds.
        self._table[:, :3] += [-1, 0.7, 0.7]

    def encode(self, windows: Sequence[Window]) -> np.ndarray:
        return self._table[np.fromiter(chain.from_iterable(windows), int)]


def run(path: Path, sample: list[str] | None) -> dict[str, float]:
    pipeline = Pipeline(BertClauseModel(TokenTable(sample) if sample else Encoder()))
    started = time.process_time()
    result = baobian.analyze(path, pipeline=pipeline)
    analysed = time.process_time()
    write_analysis(result, path.with_suffix(""))
    return {
        "opinions": len(result.opinions),
        "issues": len(result.summary.issues),
        "CPU s to analyse": analysed - started,
        "CPU s to write": time.process_time() - analysed,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000,
    }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[20_000, 100_000])
    parser.add_argument("--without-encoder", action="store_true", help="measure all the rest")
    given, results = parser.parse_args(), {}
    for size in given.rows:
        export = reviews(given.data, size)
        sample = export["评论"][:300].tolist() if given.without_encoder else None
        with tempfile.TemporaryDirectory() as folder:
            export.to_csv(path := Path(folder, "export.csv"), index=False)
            # A forked server is small, whereas a child of this process would inherit its peak.
            with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
                results[size] = fresh.submit(run, path, sample).result()
    show(pd.DataFrame.from_dict(results, "index").rename_axis("rows"), decimals=0)


if __name__ == "__main__":
    main()
