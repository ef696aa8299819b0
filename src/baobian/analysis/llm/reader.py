"""A language model drafts the codebook and reads comments, and its answers become predictions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from baobian._utils import progress
from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import SIDES, Codebook, Entry, Kind
from baobian.analysis.issues.vectors import PhraseVectors
from baobian.analysis.llm import prompts
from baobian.analysis.llm.coverage import Coverage
from baobian.analysis.llm.endpoint import LLM
from baobian.analysis.llm.session import LONGEST, Session, sample
from baobian.analysis.opinions.classes import REASONS, STANCES
from baobian.analysis.opinions.predictions import OPINION_KINDS, Predictions
from baobian.analysis.opinions.topics import TOPICS
from baobian.analysis.result import ExportReading
from baobian.text.masking import presentable

_FEWEST = 3  # comments, for a drafted issue to be kept
_EXAMPLES, _EXAMPLE_LENGTHS = 20, range(2, 31)
_DRAFTED_FROM = 200  # characters of each comment
_SIDE_OF = {kind: side for side, kinds in SIDES.items() for kind in kinds}

Answers = dict[str, Any]  # by text: its stance, and the kind, name and words of each opinion
Name = tuple[Kind | None, str]


def read_by(
    llm: LLM, reading: ExportReading, codebook: Codebook, discover: bool
) -> tuple[ExportReading, Codebook]:
    """Return the reading with the model's answers in place of ours, and the codebook for it.

    A rival's comments are sampled, drafted from and read with ours, so neither side is favoured.
    So are the days before `since`: a change of reader would pass for a change in the comments.
    """
    sides = [reading, *filter(None, [reading.rival])]
    masked = [text for side in sides for text in side.export.masked]
    rows = np.flatnonzero(np.concatenate([side.verdicts.counted for side in sides])).tolist()
    texts = sample({row: masked[row][:LONGEST] for row in rows}, llm.limit)
    sent = {row: " ".join(text.split()) for row, text in texts.items()}
    distinct, known = list(dict.fromkeys(sent.values())), {x.id for x in codebook.entries}
    with Session(llm) as session:
        session.announce(distinct, per_request=2500, per_comment=80)
        if discover and not codebook.issues:
            codebook = _draft(session, codebook, distinct)
        instructions = prompts.READ.substitute(codebook=_listing(codebook))
        names: dict[Name, str] = {(x.kind, x.id): _name(x)[1] for x in codebook.entries if x.id}
        subject, restore = _subject(codebook), partial(_restored, names)
        answers = session.ask_each(instructions, distinct, _check_reading, subject, restore)
        if discover:
            codebook, answers = _extend(session, codebook, answers)
        read = {row: answers[text] for row, text in sent.items() if text in answers}
        sizes = Counter(name for x in read.values() for name in set(_names(x[1])))
        kept = (x for x in codebook.entries if x.id in known or sizes[_name(x)] >= _FEWEST)
        codebook = replace(codebook, entries=tuple(kept))
        pooled = reduce(add, (side.predictions for side in sides))
        pooled = _as_predictions(pooled, texts, read, codebook)
        codebook = _with_examples(codebook, pooled, reading.embed)
        # So a run that is given this codebook pays only for other comments.
        session.remember(_subject(codebook), _renamed(answers, _merged_ids(codebook)))
    stances = np.full(len(masked), None)
    stances[list(read)] = [stance for stance, _ in read.values()]
    is_sent = np.isin(np.arange(len(masked)), list(texts))

    def answered(side: ExportReading, part: slice) -> ExportReading:
        coverage = Coverage(llm.model, stances[part], is_sent[part], len(read))
        return replace(side, predictions=pooled[part], llm=coverage)

    end = len(reading.export.texts)
    rival = reading.rival and answered(reading.rival, slice(end, len(masked)))
    return replace(answered(reading, slice(0, end)), rival=rival), codebook


def _draft(session: Session, codebook: Codebook, texts: list[str]) -> Codebook:
    instructions = prompts.DRAFT.substitute(topics="、".join(_topics(codebook)))
    with progress.task("Drafting the codebook"):
        drafts = session.ask_once(instructions, [x[:_DRAFTED_FROM] for x in texts], _check_drafts)
    if drafts is None:
        raise session.failure()
    return _add(codebook, drafts)


def _extend(session: Session, codebook: Codebook, answers: Answers) -> tuple[Codebook, Answers]:
    """Gather the names that the reading proposed into issues, and put those in the answers."""
    listed, proposed = set(map(_name, codebook.issues)), defaultdict(list)
    for _, opinions in answers.values():
        for (side, name), (_, _, words) in zip(_names(opinions), opinions, strict=True):
            if side and name and (side, name) not in listed:
                proposed[side, name].append(words[:30])
    if sum(map(len, proposed.values())) < _FEWEST:
        return codebook, answers
    names = sorted(proposed, key=lambda name: -len(proposed[name]))
    lines = [f"{' '.join(x)} ×{len(proposed[x])}: {' / '.join(proposed[x][:2])}" for x in names]
    topics = "、".join(_topics(codebook))
    instructions = prompts.EXTEND.substitute(topics=topics, codebook=_listing(codebook))
    with progress.task("Extending the codebook"):
        drafts = session.ask_once(instructions, lines, _check_drafts) or []
    numbered: dict[int, Any] = dict(enumerate(names, start=1))
    renamed = {
        numbered[at]: draft["name"]
        for draft in drafts
        for at in draft["from"]
        if at in numbered and numbered[at][0] == draft["kind"]
    }
    return _add(codebook, drafts), _renamed(answers, renamed)


def _renamed(answers: Answers, names: dict[Name, str]) -> Answers:
    return {
        text: [stance, [[k, names.get((_SIDE_OF.get(k), x), x), y] for k, x, y in opinions]]
        for text, (stance, opinions) in answers.items()
    }


def _restored(names: dict[Name, str], answer: Any) -> list[Any] | None:
    """Return a cached answer with names for its ids, or None if a merge in it has been undone."""
    stance, opinions = answer
    meant = [{names.get((side, x), x) for x in ids.split("\n")} for side, ids in _names(opinions)]
    if any(len(each) > 1 for each in meant):
        return None
    return [stance, [[k, x, y] for (k, _, y), (x,) in zip(opinions, meant, strict=True)]]


def _add(codebook: Codebook, drafts: list[dict[str, Any]]) -> Codebook:
    topics, listed = _topics(codebook), set(map(_name, codebook.issues))
    new = {(x["kind"], x["name"]): x for x in drafts if (x["kind"], x["name"]) not in listed}
    return codebook.add(
        Entry(name, topics.get(x["topic"]), x["description"], kind=kind, is_new=True)
        for (kind, name), x in new.items()
    )


def _topics(codebook: Codebook) -> dict[str, str]:
    own = [entry.topic for entry in codebook.entries if entry.topic]
    return {_line(x): x for x in (own if codebook.is_own_list else [*TOPICS, *own])}


def _subject(codebook: Codebook) -> str:
    """Return what answers are cached under, which renaming, merging and hiding leave alone."""
    meanings = [
        (x.id, x.description or x.examples[:3] or x.issue) for x in codebook.entries if x.id
    ]
    return prompts.READ.template + repr(sorted(meanings, key=repr))


def _ids(codebook: Codebook) -> dict[Name, str]:
    return {_name(entry): entry.id for entry in codebook.issues}


def _merged_ids(codebook: Codebook) -> dict[Name, str]:
    """Return the ids of all the entries of each issue, one a line."""
    ids = defaultdict(list)
    for entry in (x for x in codebook.entries if x.issue):
        ids[_name(entry)].append(entry.id)
    return {name: "\n".join(each) for name, each in ids.items()}


def _listing(codebook: Codebook) -> str:
    lines = []
    for kind in SIDES:
        lines.append(f"The codebook's {kind}s, each with what belongs in it:")
        for entry in (x for x in codebook.issues if x.kind == kind):
            about = entry.description or "、".join(entry.examples[:3])
            lines.append(f'"{_name(entry)[1]}": {_line(about, 200)}')
    return "\n".join(lines)


def _name(entry: Entry) -> Name:
    """Return what the model knows an issue by. It copies a name more surely than an id."""
    return entry.kind, _line(entry.issue or "")


def _names(opinions: Iterable[list[str]]) -> list[Name]:
    return [(_SIDE_OF.get(kind), name) for kind, name, _ in opinions]


def _line(text: str, longest: int = 60) -> str:
    if not isinstance(text, str):
        raise TypeError(text)
    return "".join(filter(str.isprintable, presentable(text)))[:longest].strip()


def _check_drafts(answer: Any) -> list[dict[str, Any]]:
    return [
        {
            "name": _line(draft["name"]),
            "kind": draft["kind"],
            "description": _line(draft.get("description") or "", 200),
            "topic": _line(draft.get("topic") or ""),
            "from": list(map(int, draft.get("from") or ())),
        }
        for draft in answer["issues"]
        if draft["kind"] in SIDES and _line(draft["name"])
    ]


def _check_reading(answer: Any, text: str) -> list[Any]:
    """Words that the comment lacks may be its neighbour's, so they spoil its whole answer."""
    stance = STANCES[STANCES.index(answer["stance"])]
    opinions = [[kind, _line(name or ""), words] for kind, name, words in answer["opinions"]]
    for kind, name, words in opinions:
        _span(words, text)
        if not (name in REASONS if kind == "risk" else kind in OPINION_KINDS):
            raise ValueError(kind)
        stance = "mixed" if kind == "complaint" and stance != "complaint" else stance
    return [stance, opinions]


def _span(words: str, text: str) -> tuple[int, int]:
    """Find a quotation, whatever became of its spaces and punctuation."""
    letters = re.findall(r"\w", words) or re.findall(r"\S", words)
    if not (letters and (found := re.search(r"\W*?".join(map(re.escape, letters)), text, re.I))):
        raise ValueError(words)
    return found.span()


def _as_predictions(
    ours: Predictions, texts: dict[int, str], read: dict[int, Any], codebook: Codebook
) -> Predictions:
    """Each opinion takes the clause with most of its words. One with two kinds is repeated."""
    table, ids = ours.clauses, _ids(codebook)
    rows, starts, ends = (table[name].to_numpy() for name in ("row", "start", "end"))
    is_read = np.isin(rows, list(read)) & (starts < LONGEST)
    names: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    risks = {}
    for row, (_, opinions) in read.items():
        first, last = np.searchsorted(rows, [row, row + 1])
        for kind, name, words in opinions if first < last else ():
            start, end = _span(words, texts[row])
            overlaps = np.minimum(ends[first:last], end) - np.maximum(starts[first:last], start)
            at = int(first + overlaps.argmax())
            if kind == "risk":
                risks[at] = name
            else:
                names[at][kind].append(name)
    given = [
        {
            "clause": at,
            "kind": kind,
            "specific": float(any(said) or kind == "question"),
            "issues": tuple(ids[key] for x in said if (key := (_SIDE_OF.get(kind), x)) in ids),
            "risk": risks.get(at, REASONS[0]),
            "risk_probability": float(at in risks),
        }
        for at in np.flatnonzero(is_read).tolist()
        for kind, said in (names.get(at) or {None: []}).items()  # type: ignore[dict-item]
    ]
    if not given:
        return ours
    theirs = pd.DataFrame(given).set_index("clause").assign(confidence=1.0)
    theirs = theirs.join(table.drop(columns=theirs.columns, errors="ignore"))
    theirs["topic"] = theirs["topic"].where(theirs["specific"] > 0)
    table = pd.concat([table[~is_read], theirs]).sort_index(kind="stable")
    for name in ("kind", "topic", "risk", "issues"):
        table[name] = table[name].astype(object).where(table[name].notna(), None)
    embeddings, offered = ours.embeddings[table.index], frozenset(x.id for x in codebook.entries)
    return Predictions(table.reset_index(drop=True), embeddings, ours.stances, offered)


def _with_examples(codebook: Codebook, predictions: Predictions, embed: PhraseVectors) -> Codebook:
    """An example decides outright, so only a clause that always meant one issue becomes one."""
    assigner, clauses = Assigner(predictions, codebook, embed), predictions.clauses
    pairs = pd.concat([assigner.match(codebook, kind) for kind in SIDES])
    read = clauses.reindex(columns=["text", "issues"]).dropna().join(pairs.set_index("clause"))
    meanings = read.groupby("text")["entry"]
    meant = meanings.first()[meanings.nunique(dropna=False) == 1].dropna()
    examples = defaultdict(list)
    for text in sample(dict(enumerate(meant.index)), len(meant)).values():
        if len(text) in _EXAMPLE_LENGTHS and "**" not in text:
            examples[meant[text]].append(text)
    entries = enumerate(codebook.entries)
    shown = (
        replace(x, examples=x.examples or tuple(examples[at][:_EXAMPLES])) for at, x in entries
    )
    return replace(codebook, entries=tuple(shown))
