"""A language model reads a sample of the comments in place of our own."""

from collections import Counter
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np

from baobian.analysis.issues.codebook import Codebook
from baobian.analysis.llm import prompts
from baobian.analysis.llm.answers import as_predictions, check_reading, with_examples
from baobian.analysis.llm.coverage import Coverage
from baobian.analysis.llm.drafting import FEWEST, draft_codebook, extend_codebook
from baobian.analysis.llm.endpoint import LLM
from baobian.analysis.llm.naming import (
    Name,
    cache_subject,
    listing,
    merged_ids,
    name_of,
    names_in,
    restored,
    with_names,
)
from baobian.analysis.llm.session import LONGEST, Session, sample
from baobian.analysis.result import ExportReading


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
            codebook = draft_codebook(session, codebook, distinct)
        instructions = prompts.READ.substitute(codebook=listing(codebook))
        names: dict[Name, str] = {(x.kind, x.id): name_of(x)[1] for x in codebook.entries if x.id}
        subject, restore = cache_subject(codebook), partial(restored, names)
        answers = session.ask_each(instructions, distinct, check_reading, subject, restore)
        if discover:
            codebook, answers = extend_codebook(session, codebook, answers)
        read = {row: answers[text] for row, text in sent.items() if text in answers}
        sizes = Counter(name for x in read.values() for name in set(names_in(x[1])))
        kept = (x for x in codebook.entries if x.id in known or sizes[name_of(x)] >= FEWEST)
        codebook = replace(codebook, entries=tuple(kept))
        pooled = reduce(add, (side.predictions for side in sides))
        pooled = as_predictions(pooled, texts, read, codebook)
        codebook = with_examples(codebook, pooled, reading.embed)
        # So a run that is given this codebook pays only for other comments.
        session.remember(cache_subject(codebook), with_names(answers, merged_ids(codebook)))
    stances = np.full(len(masked), None)
    stances[list(read)] = [stance for stance, _ in read.values()]
    is_sent = np.isin(np.arange(len(masked)), list(texts))

    def answered(side: ExportReading, part: slice) -> ExportReading:
        coverage = Coverage(llm.model, stances[part], is_sent[part], len(read))
        return replace(side, predictions=pooled[part], llm=coverage)

    end = len(reading.export.texts)
    rival = reading.rival and answered(reading.rival, slice(end, len(masked)))
    return replace(answered(reading, slice(0, end)), rival=rival), codebook
