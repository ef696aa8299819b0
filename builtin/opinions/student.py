"""Distilling the teacher (Hinton et al. 2015) into the network that ships."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from baobian.analysis.opinions.network import DILATIONS, KINDS, Layout, Outputs, look_up
from builtin.opinions.teacher import DEVICE

MARKS = " ,、:~…。.!;?"
_CHARACTERS, _BIGRAMS = 5_000, 70_000
_WIDTH, _CLAUSE_WIDTH, _CONTEXT_WIDTH = 96, 128, 192
_EPOCHS, _BATCH, _RATE = 6, 256, 5e-3
_UNPUNCTUATED = 0.15  # the share of batches read without their marks
_SPECIFIC = [KINDS.index(kind) for kind in ("complaint", "praise", "request")]


class Student(nn.Module):
    """The same arithmetic as `Network`, with gradients."""

    def __init__(self, layout: Layout, targets: Outputs) -> None:
        super().__init__()
        self.known_characters = _commonest(layout.points, _CHARACTERS)
        self.known_bigrams = _commonest(layout.bigrams, _BIGRAMS)
        self.characters = nn.Embedding(_CHARACTERS + 1, _WIDTH // 2)
        self.bigrams = nn.Embedding(_BIGRAMS + 1, _WIDTH // 2)
        nn.init.normal_(self.characters.weight, std=0.3)
        nn.init.normal_(self.bigrams.weight, std=0.02)
        self.convolutions = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in DILATIONS)
        self.pause = nn.Linear(_WIDTH, 1)
        self.clause = nn.Linear(2 * _WIDTH, _CLAUSE_WIDTH)
        self.comment = nn.Linear(2 * _CLAUSE_WIDTH, _CLAUSE_WIDTH)
        self.context = nn.Linear(4 * _CLAUSE_WIDTH, _CONTEXT_WIDTH)
        for name, target in targets._asdict().items():
            width = _CLAUSE_WIDTH if name == "stances" else _CONTEXT_WIDTH
            setattr(self, name, nn.Linear(width, target.shape[1]))

    def encode(self, comments: Sequence[Sequence[str]]) -> list[Tensor]:
        layout = Layout.of(comments)
        characters = look_up(self.known_characters, layout.points)
        bigrams = look_up(self.known_bigrams, layout.bigrams)
        return [torch.from_numpy(part).to(DEVICE) for part in (characters, bigrams, *layout[1:])]

    def forward(self, encoded: list[Tensor]) -> tuple[Outputs, Tensor]:
        """Return the logits of the scores, and of a pause after each character."""
        characters, bigrams, inside, lengths, sizes = encoded
        # Forgetting words now and then prepares it for domains whose words it does not know.
        forgotten = torch.rand(len(bigrams), device=DEVICE)
        characters, bigrams = characters * (forgotten > 0.01), bigrams * (forgotten > 0.15)
        hidden = torch.cat([self.characters(characters), self.bigrams(bigrams)], 1)
        hidden = functional.dropout(hidden, 0.1)
        for convolution, step in zip(self.convolutions, DILATIONS, strict=True):
            window = torch.cat([hidden.roll(step, 0), hidden, hidden.roll(-step, 0)], 1)
            hidden = hidden + convolution(window).relu()
        hidden = hidden[inside]
        clauses = self.clause(_pool(hidden, lengths)).relu()
        comments = self.comment(_pool(clauses, sizes)).relu()
        rows = torch.repeat_interleave(sizes, output_size=len(clauses))
        before, after = (clauses.roll(by, 0) * (rows.roll(by) == rows)[:, None] for by in (1, -1))
        context = self.context(torch.cat([clauses, before, after, comments[rows]], 1)).relu()
        heads = (getattr(self, name)(context) for name in Outputs._fields[:-1])
        return Outputs(*heads, self.stances(comments)), self.pause(hidden)[:, 0]

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights as small integers, with a scale for each row."""
        arrays = {"known_characters": self.known_characters, "known_bigrams": self.known_bigrams}
        for name, tensor in self.state_dict().items():
            weights = tensor.cpu().numpy()
            levels = 15 if name == "bigrams.weight" else 127  # the large table needs fewest
            scale = np.abs(weights).max(axis=-1, keepdims=True) / levels
            arrays[name] = np.round(weights / scale).astype(np.int8)
            arrays[f"{name}.scale"] = scale.astype(np.float16)
        return arrays


def train_student(comments: Sequence[Sequence[str]], targets: Outputs) -> Student:
    """`targets` are the teacher's logits for `comments`."""
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    random = np.random.default_rng(0)
    student = Student(Layout.of(comments), targets).to(DEVICE)
    firsts = np.cumsum([0, *map(len, comments)])
    batches = []
    for rows in np.array_split(random.permutation(len(comments)), len(comments) // _BATCH):
        places = np.concatenate([np.arange(firsts[row], firsts[row + 1]) for row in rows])
        marked = [comments[row] for row in rows]
        bare = [[clause.rstrip(MARKS) or clause for clause in clauses] for clauses in marked]
        wanted = Outputs(*(part[places] for part in targets[:-1]), targets.stances[rows])
        batches.append((student.encode(marked), student.encode(bare), wanted))

    optimiser = torch.optim.AdamW(student.parameters(), _RATE, weight_decay=0.05, fused=True)
    steps = np.concatenate([random.permutation(len(batches)) for _ in range(_EPOCHS)])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, len(steps), pct_start=0.1)
    for step in steps:
        marked, bare, wanted = batches[step]
        encoded = bare if random.random() < _UNPUNCTUATED else marked
        scores, pauses = student(encoded)
        loss = _loss(scores, wanted)
        if encoded is bare:
            ends = torch.zeros_like(pauses).index_fill(0, encoded[3].cumsum(0) - 1, 1)
            loss = loss + 2 * functional.binary_cross_entropy_with_logits(pauses, ends)
        loss.backward()
        nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return student


def _loss(scores: Outputs, wanted: Outputs) -> Tensor:
    def soft(name: str, temperature: float) -> Tensor:
        target = (getattr(wanted, name) / temperature).softmax(1)
        logits = getattr(scores, name) / temperature
        return temperature * functional.cross_entropy(logits, target, reduction="none")

    specific = wanted.kinds.softmax(1)[:, _SPECIFIC].sum(1) + 0.05
    distance = 1 - functional.cosine_similarity(scores.gists, wanted.gists)
    subject = (specific * (0.3 * soft("topics", 1) + 3 * distance)).sum() / specific.sum()
    verdict = soft("kinds", 1.5).mean() + soft("polarities", 1.5).mean()
    return verdict + subject + 0.5 * soft("stances", 1.5).mean()


def _pool(vectors: Tensor, lengths: Tensor) -> Tensor:
    ways = ("max", "mean")
    return torch.cat(
        [torch.segment_reduce(vectors, w, lengths=lengths, unsafe=True) for w in ways], 1
    )


def _commonest(keys: np.ndarray, count: int) -> np.ndarray:
    distinct, counts = np.unique(keys, return_counts=True)
    return np.sort(distinct[np.argsort(-counts, kind="stable")[:count]])
