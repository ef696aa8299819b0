"""Training a network on a fixed list of steps, from its last checkpoint if it has one."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from baobian._utils.files import replacing
from builtin.clauses.examples import Example, Reading
from builtin.clauses.losses import Step
from builtin.clauses.network import Network

_CHARACTERS = 900  # from one reading in each step
_HEAD_RATE, _WARM_UP, _CHECKPOINT_STEPS = 1e-3, 40, 100


def plan(readings: Sequence[Reading], others: Sequence[Example], seed: int = 0) -> list[Step]:
    """Deal each reading into steps, and share the other examples among them."""
    draw = random.Random(seed)
    hands = [(hand, x.codebook) for x in readings for hand in _deal(x.examples, draw)]
    draw.shuffle(hands)
    rest = _shuffled(others, draw)
    return [Step(*hand, rest[at :: len(hands)], draw) for at, hand in enumerate(hands)]


def train(network: Network, steps: Sequence[Step], rate: float, checkpoint: Path) -> Network:
    body = [weights for weights in network.bert.parameters() if weights.requires_grad]
    groups = [{"params": body}, {"params": network.exits.parameters(), "lr": _HEAD_RATE}]
    optimiser = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda done: min((done + 1) / _WARM_UP, 1, 1.5 * (1 - done / len(steps)))
    )
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint).items():
            parts[name].load_state_dict(state)
    losses = []
    for done, step in enumerate(steps[schedule.last_epoch :], start=schedule.last_epoch + 1):
        loss = step.loss(network)
        loss.backward()
        losses.append(loss.item())
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if done % _CHECKPOINT_STEPS == 0 or done == len(steps):
            with replacing(checkpoint) as draft:
                torch.save({name: part.state_dict() for name, part in parts.items()}, draft)
            loss = np.mean(losses[-_CHECKPOINT_STEPS:])
            print(f"{checkpoint.stem}: step {done} of {len(steps)}, loss {loss:.2f}", flush=True)
    return network


def _shuffled(examples: Sequence[Example], draw: random.Random) -> list[Example]:
    windows = [window for example in examples if example.clauses for window in example.windows()]
    return draw.sample(windows, len(windows))


def _deal(examples: Sequence[Example], draw: random.Random) -> Iterator[list[Example]]:
    windows = _shuffled(examples, draw)
    hands = max(sum(len(window) + 2 for window in windows) // _CHARACTERS, 1)
    return (windows[at::hands] for at in range(hands))
