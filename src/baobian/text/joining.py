"""Several columns of text, such as a review and its follow-up, as one comment."""

from collections.abc import Sequence

from baobian.text.placeholders import is_placeholder


def join_columns(columns: Sequence[list[str]]) -> list[str]:
    """Return each row's comment, with a line for each of `columns` that says something.

    A platform's filler is left out, unless the row has nothing else.

    >>> join_columns([["很好", "系统默认好评", "系统默认好评"], ["又买了", "坏了", " "]])
    ['很好\\n又买了', '坏了', '系统默认好评']
    """
    if len(columns) == 1:
        return columns[0]
    written = [
        ["" if filler else text for text, filler in zip(cells, is_placeholder(cells), strict=True)]
        for cells in columns
    ]
    return [
        "\n".join(filter(str.strip, own)) or next(filter(str.strip, shown), "")
        for own, shown in zip(zip(*written, strict=True), zip(*columns, strict=True), strict=True)
    ]
