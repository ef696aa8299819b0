"""BERT with an exit after some of its layers, each of which gives all of `OUTPUTS`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from baobian.analysis.opinions.classes import OUTPUTS, WINDOW
from baobian.analysis.opinions.wordpiece import WordPiece

PRETRAINED = "google-bert/bert-base-chinese"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_FROZEN_LAYERS = 2  # with the embeddings: it is quicker, and keeps words that no label has

Outputs = dict[str, Tensor]
Tokens = list[list[int]]  # of each clause of one text


class Network(nn.Module):
    def __init__(self, exits: Sequence[int]) -> None:
        super().__init__()
        self.bert = AutoModel.from_pretrained(
            PRETRAINED, num_hidden_layers=max(exits), add_pooling_layer=False
        ).eval()  # dropout is slow on a CPU, and so few epochs do not overfit
        self.bert.embeddings.requires_grad_(False)
        self.bert.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
        ids = AutoTokenizer.from_pretrained(PRETRAINED).get_vocab()
        self.vocabulary = sorted(ids, key=ids.get)
        self.wordpiece = WordPiece(self.vocabulary)
        sizes = self.bert.config.hidden_size, sum(OUTPUTS.values())
        self.exits = nn.ModuleDict({str(depth): nn.Linear(*sizes) for depth in exits})
        first = nn.Linear(*sizes).requires_grad_(False)
        _, _, risks, _, pauses, _ = first.bias.split(list(OUTPUTS.values()))
        risks -= 5  # both are rare
        pauses -= 2
        for head in self.exits.values():  # alike, so that their embeddings start in one space
            head.load_state_dict(first.state_dict())

    def tokens(self, clauses: Sequence[str]) -> Tokens:
        unknown = [self.wordpiece.unknown]
        return [[token for token, _ in self.wordpiece.encode(x)] or unknown for x in clauses]

    def forward(self, texts: Sequence[Tokens]) -> list[Outputs]:
        """Return each exit's logits and unit embeddings: by clause, but stances by text and
        pauses by token."""
        packed = _Packed(texts, self.wordpiece)
        clauses = tensor([len(clause) for text in texts for clause in text])
        wholes = tensor([sum(map(len, text)) for text in texts])
        results = []
        hidden = self.bert.embeddings(packed.ids[None], position_ids=packed.positions[None])[0]
        for depth, layer in enumerate(self.bert.encoder.layer, start=1):
            with torch.autocast(DEVICE, torch.bfloat16):
                hidden = layer.attention.output(self._attend(layer, hidden, packed), hidden)
                hidden = layer.output(layer.intermediate(hidden), hidden)
            if str(depth) in self.exits:
                logits = self.exits[str(depth)](hidden[packed.inside].float())
                parts = dict(zip(OUTPUTS, logits.split(list(OUTPUTS.values()), 1), strict=True))
                for name in OUTPUTS.keys() - {"pauses"}:
                    lengths = wholes if name == "stances" else clauses
                    parts[name] = torch.segment_reduce(parts[name], "mean", lengths=lengths)
                results.append(parts | {"embeddings": functional.normalize(parts["embeddings"])})
        return results

    def _attend(self, layer: nn.Module, hidden: Tensor, packed: "_Packed") -> Tensor:
        own, shape = (
            layer.attention.self,
            (*packed.grid.shape, self.bert.config.num_attention_heads),
        )
        heads = [
            project(hidden).index_select(0, packed.grid.flatten()).view(*shape, -1).transpose(1, 2)
            for project in (own.query, own.key, own.value)
        ]
        with torch.autocast(DEVICE, enabled=False):  # small products are slower in bfloat16
            query, key, value = (each.float() for each in heads)
            mixed = functional.scaled_dot_product_attention(query, key, value, packed.mask)
        return mixed.transpose(1, 2).reshape(-1, hidden.shape[1]).index_select(0, packed.cells)


class _Packed:
    """Texts end to end, so that no padding is multiplied, and in rows for attention alone."""

    def __init__(self, texts: Sequence[Tokens], wordpiece: WordPiece) -> None:
        lines = [
            [wordpiece.first, *(x for part in text for x in part), wordpiece.last] for text in texts
        ]
        width = max(WINDOW // 3, *map(len, lines))
        cells: list[int] = []
        for line in lines:
            start = cells[-1] + 1 if cells else 0
            if start % width + len(line) > width:
                start += -start % width
            cells += range(start, start + len(line))
        self.ids, self.cells = tensor([x for line in lines for x in line]), tensor(cells)
        self.positions = tensor([at for line in lines for at in range(len(line))])
        self.inside = (self.ids != wordpiece.first) & (self.ids != wordpiece.last)
        self.grid = self.cells.new_zeros(cells[-1] // width + 1, width)
        owners = self.grid.clone()
        self.grid.view(-1)[self.cells] = torch.arange(len(cells), device=DEVICE)
        owners.view(-1)[self.cells] = (self.positions == 0).cumsum(0)
        self.mask = (owners[:, :, None] == owners[:, None, :])[:, None]


def tensor(values: list) -> Tensor:
    return torch.tensor(values, device=DEVICE)
