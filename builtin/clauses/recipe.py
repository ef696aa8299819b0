"""Which examples the teacher and the student learn from, and for how long."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import torch

from builtin.clauses.examples import (
    Example,
    Reading,
    near_risks,
    public_examples,
    quantity_examples,
    readings,
    risk_examples,
    written,
)
from builtin.clauses.network import DEVICE, Network, Tokens
from builtin.clauses.training import plan, train
from builtin.sources import OPINIONS, comments_by_key

# The teacher sees none of these, so its exits show what depth is worth in a new industry.
LEFT_OUT = ("attractions", "bank_app", "books", "car")
EXITS, DEPTH = (4, 6, 12), 6
_CALIBRATION = 160
_COMMON_REASONS = {"contamination", "health"}


def teacher(data: Path, folder: Path) -> Network:
    """Train all twelve layers on one reading of each industry, with the students inside them."""
    torch.manual_seed(0)
    named = [*filter(_is_taught, readings(data, "exports")), *written()]
    steps = plan(named, _others(data, public=50_000, risks=50_000, seed=0))
    return train(Network(EXITS).to(DEVICE), steps, 9e-5, folder / "teacher.pt")


def student(data: Path, folder: Path, taught: Network) -> Network:
    """Train the teacher's first layers and their exit further, on all the labels."""
    network = Network([DEPTH]).to(DEVICE)
    network.load_state_dict(taught.state_dict(), strict=False)
    exports = readings(data, "exports")
    unseen = [x for x in exports if not _is_taught(x)]
    named = [*exports, *unseen, *readings(data, "general"), *written(), *written()]
    quantities = [x for seed in range(5) for x in quantity_examples(random.Random(seed))]
    steps = plan(named, [*_others(data, public=130_000, risks=90_000, seed=1), *quantities])
    others = [*_others(data, public=50_000, risks=50_000, seed=2), *quantities[::3]]
    steps += plan([*exports, *written()], others, seed=1)
    return train(network, steps, 8e-5, folder / "student.pt")


def polish(data: Path, folder: Path, network: Network) -> Network:
    """Train the student gently on every risk label, among enough of the rest to keep it."""
    halves = [replace(x, examples=x.examples[::2]) for x in readings(data, "exports")]
    others = [*_others(data, public=30_000, risks=40_000, seed=3), *risk_examples(data)]
    others += [*2 * near_risks(), *quantity_examples(random.Random(5))]
    return train(network, plan([*halves, *written()], others, 2), 4e-5, folder / "polished.pt")


def _is_taught(reading: Reading) -> bool:
    return reading.name.endswith("-1") and not reading.name.startswith(LEFT_OUT)


def _others(data: Path, public: int, risks: int, seed: int) -> list[Example]:
    """Draw so many characters of each public corpus, and of the common and the rare risks."""
    draw, labelled = random.Random(seed), list(risk_examples(data))

    def some(examples: Iterable[Example], characters: int) -> list[Example]:
        pool = list(examples)
        return draw.sample(pool, min(len(pool) * characters // sum(map(len, pool)), len(pool)))

    def is_common(example: Example) -> bool:
        return all(clause.risks.keys() <= _COMMON_REASONS for clause in example.clauses)

    return [
        *(x for name in OPINIONS for x in some(public_examples(data, name), public)),
        *some(filter(is_common, labelled), risks),
        *some((x for x in labelled if not is_common(x)), risks),
    ]


def for_export(data: Path, network: Network) -> tuple[list[int], list[Tokens]]:
    """Return the tokens worth keeping, and some comments to find the activations' ranges on."""
    wordpiece, texts = network.wordpiece, comments_by_key(data).values()
    words = set(re.findall("[a-z0-9]+", " ".join(texts).lower()))
    uses = Counter(token for word in words for token, _ in wordpiece.encode(word))
    kept = {wordpiece.unknown, wordpiece.first, wordpiece.last, *uses}
    kept |= {at for at, token in enumerate(network.vocabulary) if len(token) == 1}
    examples = [x for each in readings(data, "exports") for x in each.examples if x.clauses]
    drawn = [next(x.windows()) for x in random.Random(0).sample(examples, _CALIBRATION)]
    return sorted(kept), [network.tokens([x.text for x in each.clauses]) for each in drawn]
