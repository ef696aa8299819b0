"""Every algorithm on one corpus: accuracy, time, memory, file size, and saving and loading.

Times are CPU seconds as a multiple of scikit-learn's character TF-IDF + SVM. Each model trains in
a process of its own, so the peak memory is its own, libraries included.
Run as `python -m benchmarks.algorithms DATA`.
"""

import logging
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import baobian
from baobian.classifier.catalog import ALGORITHMS
from benchmarks.common import CORPORA, character_svm, show
from builtin.sources import arguments, corpus

PEER = "character TF-IDF + SVM"
_WARM_UP_ROWS = 300  # enough to import the libraries and load the kernels


def measure(data: Path, name: str, algorithm: str) -> dict[str, Any]:
    logging.disable()
    train, test = corpus(data, name, "train"), corpus(data, name, "test")
    texts = test.text.tolist()
    model = character_svm() if algorithm == PEER else baobian.CommentClassifier(algorithm)
    few = train.sample(_WARM_UP_ROWS, random_state=0)
    model.fit(few.text.tolist(), few.label).predict(texts[:10])

    started = time.process_time()
    model.fit(train.text.tolist(), train.label)
    trained = time.process_time()
    predicted = model.predict(texts)
    figures = {
        "accuracy": 100 * np.mean(predicted == test.label.to_numpy()),
        "training": trained - started,
        "predicting": time.process_time() - trained,
        "peak MB": _peak_bytes() >> 20,
    }
    if algorithm == PEER:
        return figures | {"file KB": "", "same after loading": ""}
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.baobian"))
        same = np.array_equal(baobian.load(path).predict_proba(texts), model.predict_proba(texts))
        return figures | {"file KB": path.stat().st_size >> 10, "same after loading": same}


def _peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak << 10


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--corpus", choices=CORPORA, default="takeaway")
    parser.add_argument("--algorithm", nargs="+", choices=ALGORITHMS, default=list(ALGORITHMS))
    options = parser.parse_args()
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as pool:
        jobs = {
            algorithm: pool.submit(measure, options.data, options.corpus, algorithm)
            for algorithm in (PEER, *options.algorithm)
        }
    table = pd.DataFrame([job.result() for job in jobs.values()], index=list(jobs))
    times = ["training", "predicting"]
    print(
        "The peer took {:.2f} s to train and {:.2f} s to predict.\n".format(*table.loc[PEER, times])
    )
    table[times] /= table[times].loc[PEER]
    show(table.rename_axis(options.corpus))


if __name__ == "__main__":
    main()
