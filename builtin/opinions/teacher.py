"""BERT, fine-tuned on the labelled clauses so that it can label many more."""

import random
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from baobian.analysis.opinions.network import KINDS, POLARITIES, STANCES, Outputs
from builtin.opinions.example import N_TOPICS, UNKNOWN, Example

ENCODER = "google-bert/bert-base-chinese"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
GIST_SIZE = 64
_LAYERS = 4  # of its 12, so that a CPU can train it
_BATCH, _RATE = 32, 1.2e-4
_OTHER_GISTS, _TEMPERATURE = 24, 0.08


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.bert = AutoModel.from_pretrained(
            ENCODER,
            num_hidden_layers=_LAYERS,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,  # dropout is slow on a CPU, and so few steps do not overfit
            attention_probs_dropout_prob=0.0,
        )
        self.bert.embeddings.requires_grad_(False)
        self.tokens = AutoTokenizer.from_pretrained(ENCODER).get_vocab()
        sizes = len(KINDS), len(POLARITIES), N_TOPICS, GIST_SIZE, len(STANCES)
        self.heads = nn.ModuleList(nn.Linear(self.bert.config.hidden_size, size) for size in sizes)

    def forward(self, comments: Sequence[Sequence[str]]) -> Outputs:
        """Return logits, and unit gists. A token is a character, so clauses are easily pooled."""
        lines = [["[CLS]", *"".join(clauses), "[SEP]"] for clauses in comments]
        width, unknown = max(map(len, lines)), self.tokens["[UNK]"]
        ids = [[self.tokens.get(c, unknown) for c in x] + [0] * (width - len(x)) for x in lines]
        places = [
            row * width + at for row, line in enumerate(lines) for at in range(1, len(line) - 1)
        ]
        lengths = _tensor([len(clause) for clauses in comments for clause in clauses])
        inputs = _tensor(ids)
        with torch.autocast(DEVICE, torch.bfloat16):
            hidden = self.bert(inputs, attention_mask=inputs > 0).last_hidden_state.float()
        characters = hidden.flatten(0, 1)[_tensor(places)]
        clauses = torch.segment_reduce(characters, "mean", lengths=lengths)
        kinds, polarities, topics, gists = (head(clauses) for head in self.heads[:-1])
        stances = self.heads[-1](hidden[:, 0])
        return Outputs(kinds, polarities, topics, functional.normalize(gists), stances)

    @torch.no_grad()
    def label(self, comments: Sequence[Sequence[str]]) -> Outputs:
        self.eval()
        parts = [self(comments[at : at + 64]) for at in range(0, len(comments), 64)]
        return Outputs(*map(torch.cat, zip(*parts, strict=True)))


def train_teacher(examples: Sequence[Example]) -> Teacher:
    torch.manual_seed(0)
    shuffler = random.Random(0)
    teacher = Teacher().to(DEVICE).train()
    gists = sorted({gist for example in examples for gist in example.gists if gist})
    # The model labels are read twice: only they say what a clause is about, in every domain.
    batches = list(_batches([*examples, *(one for one in examples if one.kinds)], shuffler))
    groups = [{"params": teacher.bert.parameters()}, {"params": teacher.heads.parameters()}]
    groups[1]["lr"] = 10 * _RATE
    optimiser = torch.optim.AdamW(groups, _RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 15, len(batches))
    for batch in batches:
        _loss(teacher, batch, shuffler.sample(gists, _OTHER_GISTS)).backward()
        nn.utils.clip_grad_norm_(teacher.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return teacher


def _loss(teacher: Teacher, batch: Sequence[Example], other_gists: list[str]) -> Tensor:
    def labels(name: str) -> list:
        return [label for example in batch for label in example.labels(name)]

    scores = teacher([example.clauses for example in batch])
    # A clause must pick out its own gist among others (InfoNCE; van den Oord et al. 2018).
    own = [gist if isinstance(gist, str) else "" for gist in labels("gists")]
    choices = {gist: at for at, gist in enumerate(dict.fromkeys(filter(None, own + other_gists)))}
    likeness = scores.gists @ teacher([[gist] for gist in choices]).gists.T
    return (
        _cross_entropy(scores.kinds, labels("kinds"))
        + _cross_entropy(scores.polarities, labels("polarities"))
        + 0.3 * _cross_entropy(scores.topics, labels("topics"))
        + 0.3 * _cross_entropy(likeness / _TEMPERATURE, [choices.get(g, UNKNOWN) for g in own])
        + 0.5 * _cross_entropy(scores.stances, [example.stance for example in batch])
    )


def _cross_entropy(logits: Tensor, labels: list[int]) -> Tensor:
    known = max(len(labels) - labels.count(UNKNOWN), 1)
    return functional.cross_entropy(logits, _tensor(labels), reduction="sum") / known


def _batches(examples: Sequence[Example], shuffler: random.Random) -> Iterator[list[Example]]:
    """Deal batches of like lengths, which need little padding."""
    ordered = sorted(examples, key=lambda one: len("".join(one.clauses)) * shuffler.uniform(1, 1.2))
    starts = range(0, len(ordered), _BATCH)
    return (ordered[at : at + _BATCH] for at in shuffler.sample(starts, len(starts)))


def _tensor(values: list) -> Tensor:
    return torch.tensor(values, device=DEVICE)
