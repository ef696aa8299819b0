"""Comments that lie side by side in a row: 评论1内容, 评论1时间, 评论2内容 and so on."""

from collections import defaultdict
from collections.abc import Sequence

from baobian.tables.batch import Batch
from baobian.tables.detect import names
from baobian.tables.detect.profile import Profile, rank


def profile_by_comment(rows: Batch, file_name: str, text: Sequence[str] = ()) -> Profile:
    """Profile a table, giving such comments a row each, unless `text` names a column as it is.

    >>> thread = Batch({"标题": ["电饭煲"], "评论1": ["涂层掉了"], "评论2": ["很好用"]}, [2])
    >>> profile_by_comment(thread, "a.csv").rows.columns
    {'标题': ['电饭煲', '电饭煲'], '评论': ['涂层掉了', '很好用']}
    """
    whole = Profile(rows, file_name)
    series: dict[str, dict[int, str]] = defaultdict(dict)
    for name in rows.columns:
        if found := names.numbered(name):
            series[found[0]][found[1]] = name
    comments = next(
        (name for tier in (0, 1) for name in series if rank(name, "text") == tier), None
    )
    inherited = [name for name in rows.columns if not names.numbered(name)]
    if (
        comments is None
        or len(series[comments]) < 2
        or any(map(whole.find, text))
        or any(name in series or rank(name, "text") == 0 for name in inherited)
    ):
        return whole
    texts = {number: rows.texts(name) for number, name in series[comments].items()}
    places = [(row, n) for row in range(len(rows)) for n in texts if texts[n][row].strip()]
    if not places:
        return whole
    threads = rows.widened(inherited).take([row for row, _ in places])
    columns = dict(threads.columns)
    for field, members in series.items():
        cells = {number: rows.cells(name) for number, name in members.items()}
        columns[field] = [cells[n][row] if n in cells else None for row, n in places]
    return Profile(Batch(columns, threads.numbers), file_name, inherited)
