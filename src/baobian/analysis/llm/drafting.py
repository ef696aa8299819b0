"""A language model drafts a codebook, and extends it with what its reading proposed."""

from collections import defaultdict
from typing import Any

from baobian._utils import progress
from baobian.analysis.issues.codebook import SIDES, Codebook, Entry
from baobian.analysis.llm import prompts
from baobian.analysis.llm.naming import Answers, listing, name_of, names_in, one_line, with_names
from baobian.analysis.llm.session import Session
from baobian.analysis.opinions.topics import TOPICS

FEWEST = 3  # comments, for a drafted issue to be kept
_DRAFTED_FROM = 200  # characters of each comment


def draft_codebook(session: Session, codebook: Codebook, texts: list[str]) -> Codebook:
    instructions = prompts.DRAFT.substitute(topics="、".join(_topics(codebook)))
    with progress.task("Drafting the codebook"):
        drafts = session.ask_once(instructions, [x[:_DRAFTED_FROM] for x in texts], _check_drafts)
    if drafts is None:
        raise session.failure()
    return _add(codebook, drafts)


def extend_codebook(
    session: Session, codebook: Codebook, answers: Answers
) -> tuple[Codebook, Answers]:
    """Gather the names that the reading proposed into issues, and put those in the answers."""
    listed, proposed = set(map(name_of, codebook.issues)), defaultdict(list)
    for _, opinions in answers.values():
        for (side, name), (_, _, words) in zip(names_in(opinions), opinions, strict=True):
            if side and name and (side, name) not in listed:
                proposed[side, name].append(words[:30])
    if sum(map(len, proposed.values())) < FEWEST:
        return codebook, answers
    names = sorted(proposed, key=lambda name: -len(proposed[name]))
    lines = [f"{' '.join(x)} ×{len(proposed[x])}: {' / '.join(proposed[x][:2])}" for x in names]
    topics = "、".join(_topics(codebook))
    instructions = prompts.EXTEND.substitute(topics=topics, codebook=listing(codebook))
    with progress.task("Extending the codebook"):
        drafts = session.ask_once(instructions, lines, _check_drafts) or []
    numbered: dict[int, Any] = dict(enumerate(names, start=1))
    renamed = {
        numbered[at]: draft["name"]
        for draft in drafts
        for at in draft["from"]
        if at in numbered and numbered[at][0] == draft["kind"]
    }
    return _add(codebook, drafts), with_names(answers, renamed)


def _add(codebook: Codebook, drafts: list[dict[str, Any]]) -> Codebook:
    topics, listed = _topics(codebook), set(map(name_of, codebook.issues))
    new = {(x["kind"], x["name"]): x for x in drafts if (x["kind"], x["name"]) not in listed}
    return codebook.add(
        Entry(name, topics.get(x["topic"]), x["description"], kind=kind, is_new=True)
        for (kind, name), x in new.items()
    )


def _topics(codebook: Codebook) -> dict[str, str]:
    own = [entry.topic for entry in codebook.entries if entry.topic]
    return {one_line(x): x for x in (own if codebook.is_own_list else [*TOPICS, *own])}


def _check_drafts(answer: Any) -> list[dict[str, Any]]:
    return [
        {
            "name": one_line(draft["name"]),
            "kind": draft["kind"],
            "description": one_line(draft.get("description") or "", 200),
            "topic": one_line(draft.get("topic") or ""),
            "from": list(map(int, draft.get("from") or ())),
        }
        for draft in answer["issues"]
        if draft["kind"] in SIDES and one_line(draft["name"])
    ]
