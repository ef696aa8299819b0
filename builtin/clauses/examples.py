"""Comments cut into clauses, with whatever labels they have. labels/README.md has the formats."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from baobian.analysis.opinions.classes import REASONS, STANCES, WINDOW
from baobian.text import normalise
from baobian.text.clauses import Clauses
from builtin.sources import comments_by_key, marked_at, opinions

LABELS = Path(__file__).parents[1] / "labels"
# In the order of `CLAUSE_CLASSES`, `STANCES` and `TOPICS`.
CLASS_CODES, STANCE_CODES = "-cxpgrvq", "CMPN"
TOPIC_CODES = "送单质价服售包味量鲜卫身效描稳账惠广功观硬房境容衡氪社运无"
STANCE_NAMES = dict(zip(STANCE_CODES, STANCES, strict=True))
_RISK_TARGETS = {"yes": 1.0, "doubtful": 0.5, "no": 0.0}
_NO_RISK = dict.fromkeys(REASONS, 0.0)
# Ways to say that a thing is so, and that it is not.
_SO = ("{}", "{}", "很{}", "特别{}", "比较{}", "挺{}的", "非常{}", "真的{}", "也{}", "比以前{}")
_NOT_SO = ("不{}", "不算{}", "一点也不{}", "没有想象的{}")
_RISK_CONTEXT = 2  # clauses on each side


@dataclass
class Clause:
    text: str  # normalised, with its closing mark
    classes: str = CLASS_CODES  # those that it may be
    points: list[str] | None = None  # the issues or strengths that it names, if that is known
    risks: dict[str, float] = field(default_factory=dict)


@dataclass
class Example:
    clauses: list[Clause]
    stance: str | None = None
    text: str = ""  # as it was written

    def __len__(self) -> int:
        return sum(len(clause.text) for clause in self.clauses)

    def windows(self) -> Iterator["Example"]:
        """Yield runs of clauses that can be read at once. Only a whole comment has a stance."""
        if len(self) <= WINDOW:
            yield self
            return
        window = Example([])
        for clause in self.clauses:
            if window.clauses and len(window) + len(clause.text) > WINDOW:
                yield window
                window = Example([])
            window.clauses.append(replace(clause, text=clause.text[:WINDOW]))
        yield window


class Point(NamedTuple):
    """A line of a codebook."""

    code: str  # c or p
    topic: str
    description: str


@dataclass
class Reading:
    """Comments whose points were named together, so that one point has one name."""

    name: str
    examples: list[Example]
    codebook: dict[str, Point]
    unread: list[str] = field(default_factory=list)  # the rest of their export

    @property
    def texts(self) -> list[str]:
        return [*(example.text for example in self.examples), *self.unread]


def readings(data: Path, folder: str) -> list[Reading]:
    """Return each file of labels on real comments in a folder of `labels/`."""
    paths = sorted((LABELS / folder).glob("*.tsv"))
    return [reading(data, path) for path in paths if ".codebook" not in path.suffixes]


def reading(data: Path, path: Path) -> Reading:
    texts, found = comments_by_key(data), Reading(path.stem, [], {})
    for key, *labels in table(path):
        if not labels:
            found.unread.append(texts[key])
            continue
        example, starts = _cut(texts[key], labels[0])
        items = [item.split(" ") for item in labels[1:]]
        for at, clause in enumerate(example.clauses):
            _label(clause, [code for start, code in items if _place(starts, int(start)) == at])
            if path.parent.name == "general":
                clause.risks = {}
        found.examples.append(example)
    if (codebook := path.with_suffix(".codebook.tsv")).exists():
        found.codebook = {name: Point(*fields) for name, *fields in table(codebook)}
    return found


def written() -> Iterator[Reading]:
    for path in sorted((LABELS / "written").glob("*.tsv")):
        yield Reading(path.stem, list(_written(path)), {})


def near_risks() -> list[Example]:
    """Return written comments that tell of a risk, and more that are harmless in the same style."""
    return list(_written(LABELS / "near_risks.tsv"))


def _written(path: Path) -> Iterator[Example]:
    for stance, *fields in table(path):
        parts = [item.partition(" |") for item in fields]
        clauses = [_label(Clause(normalise(text)), codes.split()) for text, _, codes in parts]
        yield Example(clauses, stance, "".join(text for text, _, _ in parts))


def risk_examples(data: Path) -> Iterator[Example]:
    """Yield clauses that are, or only look like, a risk, each with the clauses around it."""
    texts = comments_by_key(data)
    for key, start, reason, verdict in table(LABELS / "risks.tsv"):
        example, starts = _cut(texts[key])
        at = _place(starts, int(start))
        example.clauses[at].risks = _NO_RISK if reason == "-" else {reason: _RISK_TARGETS[verdict]}
        yield Example(example.clauses[max(at - _RISK_CONTEXT, 0) : at + _RISK_CONTEXT + 1])
    for reason, text in table(LABELS / "risk_sentences.tsv")[1:]:
        risks = {each: float(each == reason) for each in REASONS}
        yield Example([Clause(normalise(text), risks=risks)])


def quantity_examples(draw: random.Random) -> Iterator[Example]:
    """Yield a phrase for each thing and adjective, where the thing decides whether more is good."""
    for things, good, bad in table(LABELS / "quantities.tsv"):
        for thing in things.split():
            for adjectives, classes in (good, "pc"), (bad, "cp"):
                first, *others = adjectives.split()
                for adjective in first, draw.choice([first, *others]):
                    is_denied = draw.random() < 0.12
                    text = thing + draw.choice(_NOT_SO if is_denied else _SO).format(adjective)
                    yield Example([Clause(normalise(text), classes[is_denied], risks=_NO_RISK)])


def public_examples(data: Path, name: str) -> Iterator[Example]:
    """People marked no requests or questions in these corpora, and only some bare verdicts."""
    for record in opinions(data, name, "train"):
        example, starts = _cut(record["text"])
        for clause in example.clauses:
            clause.classes = "-xgrvq"
        for polarity, classes in (("neutral", CLASS_CODES), ("positive", "pg"), ("negative", "cx")):
            for start in marked_at(record, polarity) if example.clauses else ():
                example.clauses[_place(starts, start)].classes = classes
        yield example


def table(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


def _cut(text: str, stance: str | None = None) -> tuple[Example, np.ndarray]:
    cut = Clauses.of([text])
    clauses = [Clause(clause) for comment in cut.by_comment() for clause in comment]
    return Example(clauses, stance, text), cut.spans[:, 0]


def _place(starts: np.ndarray, position: int) -> int:
    return max(int(np.searchsorted(starts, position, "right")) - 1, 0)


def _label(clause: Clause, codes: Iterable[str]) -> Clause:
    """A clause that both complains and praises is a complaint, as that matters more."""
    items = sorted(codes, key=lambda code: "crpqxvg!".index(code[0]))
    clause.risks = _NO_RISK | {code[1:]: 1.0 for code in items if code[0] == "!"}
    clause.classes = next((code[0] for code in items if code[0] != "!"), "-")
    side = "p" if clause.classes == "p" else "cr"
    points = [name for code in items if code[0] in side for name in code[1:].split("+") if name]
    clause.points = points if points or clause.classes not in "cpr" else None
    return clause
