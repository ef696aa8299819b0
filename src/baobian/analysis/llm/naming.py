"""The names by which a language model knows a codebook's issues, and the cache their ids."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from baobian.analysis.issues.codebook import SIDES, Codebook, Entry, Kind
from baobian.analysis.llm import prompts
from baobian.text.masking import presentable

SIDE_OF = {kind: side for side, kinds in SIDES.items() for kind in kinds}

Answers = dict[str, Any]  # by text: its stance, and the kind, name and words of each opinion
Name = tuple[Kind | None, str]


def with_names(answers: Answers, names: dict[Name, str]) -> Answers:
    return {
        text: [stance, [[k, names.get((SIDE_OF.get(k), x), x), y] for k, x, y in opinions]]
        for text, (stance, opinions) in answers.items()
    }


def restored(names: dict[Name, str], answer: Any) -> list[Any] | None:
    """Return a cached answer with names for its ids, or None if a merge in it has been undone."""
    stance, opinions = answer
    meant = [{names.get((side, x), x) for x in ids.split("\n")} for side, ids in names_in(opinions)]
    if any(len(each) > 1 for each in meant):
        return None
    return [stance, [[k, x, y] for (k, _, y), (x,) in zip(opinions, meant, strict=True)]]


def cache_subject(codebook: Codebook) -> str:
    """Return what answers are cached under, which renaming, merging and hiding leave alone."""
    meanings = [
        (x.id, x.description or x.examples[:3] or x.issue) for x in codebook.entries if x.id
    ]
    return prompts.READ.template + repr(sorted(meanings, key=repr))


def ids_by_name(codebook: Codebook) -> dict[Name, str]:
    return {name_of(entry): entry.id for entry in codebook.issues}


def merged_ids(codebook: Codebook) -> dict[Name, str]:
    """Return the ids of all the entries of each issue, one a line."""
    ids = defaultdict(list)
    for entry in (x for x in codebook.entries if x.issue):
        ids[name_of(entry)].append(entry.id)
    return {name: "\n".join(each) for name, each in ids.items()}


def listing(codebook: Codebook) -> str:
    lines = []
    for kind in SIDES:
        lines.append(f"The codebook's {kind}s, each with what belongs in it:")
        for entry in (x for x in codebook.issues if x.kind == kind):
            about = entry.description or "、".join(entry.examples[:3])
            lines.append(f'"{name_of(entry)[1]}": {one_line(about, 200)}')
    return "\n".join(lines)


def name_of(entry: Entry) -> Name:
    """Return what the model knows an issue by. It copies a name more surely than an id."""
    return entry.kind, one_line(entry.issue or "")


def names_in(opinions: Iterable[list[str]]) -> list[Name]:
    return [(SIDE_OF.get(kind), name) for kind, name, _ in opinions]


def one_line(text: str, longest: int = 60) -> str:
    if not isinstance(text, str):
        raise TypeError(text)
    return "".join(filter(str.isprintable, presentable(text)))[:longest].strip()
