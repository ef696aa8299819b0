"""A scheduled job, replayed: each week it analyses the history so far, and keeps the codebook.

The incidents that it should alert on are those of one run over the whole stretch, with hindsight.
"""

from collections.abc import Iterator

import pandas as pd

import baobian
from baobian.analysis import Analysis
from benchmarks.common import show
from builtin.sources import arguments

_WEEK, _HISTORY = pd.Timedelta(weeks=1), pd.Timedelta(weeks=8)


def replay(table: pd.DataFrame, mondays: pd.DatetimeIndex) -> Iterator[Analysis]:
    """`table` has an index of dates."""
    codebook = None
    for monday in mondays:
        so_far = table[table.index < monday + _WEEK]
        result = baobian.analyze(so_far, since=monday, codebook=codebook)
        codebook = result.codebook
        yield result


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--first", default="2017-11-06", help="the first week's Monday")
    parser.add_argument("--weeks", type=int, default=12)
    given = parser.parse_args()
    mondays = pd.date_range(given.first, periods=given.weeks, freq=_WEEK)
    table = pd.read_csv(
        given.data / "corpora/timelines/shopping_app.csv", index_col=0, parse_dates=True
    )
    table = table[(mondays[0] - _HISTORY <= table.index) & (table.index < mondays[-1] + _WEEK)]
    results = dict(zip(mondays.strftime("%Y-%m-%d"), replay(table, mondays), strict=True))
    weeks = {monday: result.summary for monday, result in results.items()}
    rows = {
        monday: {
            "comments": x.analysed,
            "complaints": x.complaints,
            "rate": x.since.complaints.state or "",
            "changed": " ".join(f"{y.name}:{y.state}" for y in x.since.issues if y.state),
            "incidents": " ".join(f"{y.id} ({y.first} to {y.last})" for y in x.incidents),
        }
        for monday, x in weeks.items()
    }
    show(pd.DataFrame.from_dict(rows, "index"))

    *_, last = results.values()
    rows = {}
    for each in baobian.analyze(table, codebook=last.codebook).summary.incidents:
        alerts = [
            (monday, x.id)
            for monday, summary in weeks.items()
            for x in summary.incidents
            if x.first <= each.last and each.first <= x.last and x.thing == each.thing
        ]
        rows[each.id] = {
            "what": each.issue or each.thing or "complaints",
            "days": f"{each.first} to {each.last}",
            "weeks alerted": " ".join(monday for monday, _ in alerts),
            "after its end": sum(monday > each.last for monday, _ in alerts),
            "other ids": len({found for _, found in alerts} - {each.id}),
        }
    show(pd.DataFrame.from_dict(rows, "index"))
    names = pd.concat(result.codebook for result in results.values()).groupby("id")["issue"]
    print(f"{len(table)} rows; {(names.nunique() > 1).sum()} of {len(names)} issues were renamed.")


if __name__ == "__main__":
    main()
