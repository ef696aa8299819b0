from pathlib import Path

import pytest

from tests.released.answers import read
from tests.released.surface import breaks, signature, surface


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("surface-*.json")), ids=lambda path: path.stem
)
def test_everything_that_was_public_still_is(path, tmp_path):
    released = read(path)
    problems = breaks(released, surface(tmp_path, released["python"]))
    assert not problems, "\n".join(problems)


@pytest.mark.parametrize(
    ("today", "is_compatible"),
    [
        (lambda a, b=1, new=0, *, c=2, newer=0: 0, True),
        (lambda a=0, b=1, c=2: 0, True),
        (lambda a, new=0, b=1, *, c=2: 0, False),
        (lambda a, b=1, *, c=2, new: 0, False),
        (lambda renamed, b=1, *, c=2: 0, False),
        (lambda a, /, b=1, *, c=2: 0, False),
        (lambda a, *, b=1, c=2: 0, False),
        (lambda a, b=1, *, c=3: 0, False),
        (lambda a, b=1: 0, False),
    ],
)
def test_a_signature_may_grow_but_not_change(today, is_compatible):
    released = signature(lambda a, b=1, *, c=2: 0)
    assert (not breaks(released, signature(today))) == is_compatible
