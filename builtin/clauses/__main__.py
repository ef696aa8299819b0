"""Rebuild the clause model. Stopped at any point, it goes on from its last checkpoint."""

from pathlib import Path

from baobian.analysis.opinions.encoder import WEIGHTS
from builtin.clauses import recipe
from builtin.clauses.exporting import export
from builtin.sources import arguments

parser = arguments(__doc__)
parser.add_argument("--checkpoints", type=Path, default=Path("build", "checkpoints"))
given = parser.parse_args()
given.checkpoints.mkdir(parents=True, exist_ok=True)
teacher = recipe.teacher(given.data, given.checkpoints)
student = recipe.student(given.data, given.checkpoints, teacher)
student = recipe.polish(given.data, given.checkpoints, student)
export(student, recipe.DEPTH, *recipe.for_export(given.data, student), WEIGHTS)
print(f"Wrote {WEIGHTS}: {WEIGHTS.stat().st_size:,} bytes")
