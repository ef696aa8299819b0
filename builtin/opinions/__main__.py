"""Rebuild the clause model. It takes over an hour on two cores, and uses a GPU if there is one."""

from pathlib import Path

import numpy as np

from baobian.analysis.opinions.network import WEIGHTS
from benchmarks.common import arguments
from builtin.opinions.corpora import OPINIONS, labelled, unlabelled
from builtin.opinions.distilling import distil


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--without", choices=OPINIONS, nargs="*", default=[])
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    given = parser.parse_args()
    arrays = distil(labelled(given.data, given.without), unlabelled(given.data))
    np.savez_compressed(given.out, **arrays)
    print(f"Wrote {given.out}: {given.out.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
