"""Writing the student as an ONNX graph whose matrix products are in 8-bit integers.

Scales are fixed here, not found in each batch, so a comment reads the same beside any others.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from baobian.analysis.opinions.classes import WINDOW
from builtin.clauses.network import Network, Tokens

# Weights take seven bits, since processors without VNNI would overflow on eight.
_WEIGHT_LEVELS, _ACTIVATION_LEVELS = 63, 255
_MIGRATION = 0.72  # how much of the range moves. At a half, one clause in twenty changed class
_RUNTIME = "com.microsoft"
_CALIBRATION_BATCH = 32

Ranges = dict[nn.Module, np.ndarray]  # (2, inputs): the least and the most that each input was


def export(
    network: Network, depth: int, kept: Sequence[int], calibration: Sequence[Tokens], path: Path
) -> None:
    """Write the first `depth` layers and their exit, with the `kept` tokens of the vocabulary."""
    graph, heads = _Graph(_ranges(network, calibration)), network.bert.config.num_attention_heads
    hidden = graph.embed(network.bert.embeddings, list(kept))
    for layer in network.bert.encoder.layer[:depth]:
        own, mixing = layer.attention.self, layer.attention.output
        projected = graph.dense(hidden, own.query, own.key, own.value)
        mixed = graph.node("MultiHeadAttention", *projected, domain=_RUNTIME, num_heads=heads)
        hidden = graph.normalise(mixing.LayerNorm, hidden, *graph.dense(mixed, mixing.dense))
        inner = graph.node("Gelu", *graph.dense(hidden, layer.intermediate.dense), domain=_RUNTIME)
        outer = graph.dense(inner, layer.output.dense)
        hidden = graph.normalise(layer.output.LayerNorm, hidden, *outer)
    model = graph.model(*graph.dense(hidden, network.exits[str(depth)]))
    helper.set_model_props(model, {"tokens": "\n".join(network.vocabulary[at] for at in kept)})
    onnx.save(model, path)


class _Graph:
    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(
            helper.make_node(operator, names, [f"n{len(self._nodes)}"], **attributes)
        )
        return self._nodes[-1].output[0]

    def embed(self, embeddings: nn.Module, kept: list[int]) -> str:
        table, scales = _quantised(_array(embeddings.word_embeddings.weight)[kept], axis=1)
        words = self.node("Cast", self.node("Gather", table, "tokens"), to=TensorProto.FLOAT)
        words = self.node("Mul", words, self.node("Gather", scales, "tokens"))
        places = embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        length = self.node("Shape", "tokens", start=1)
        places = self.node("Slice", _array(places)[: WINDOW + 2], np.array([0]), length)
        return self.normalise(embeddings.LayerNorm, words, places)

    def normalise(self, norm: nn.LayerNorm, first: str, second: str) -> str:
        inputs = self.node("Add", first, second), _array(norm.weight), _array(norm.bias)
        return self.node("LayerNormalization", *inputs, epsilon=norm.eps)

    def dense(self, inputs: str, *layers: nn.Linear) -> list[str]:
        """A few of BERT's features are huge, so each shares its range with its weights
        (SmoothQuant; Xiao et al. 2023)."""
        ranges, weights = self._ranges[layers[0]], [_array(layer.weight) for layer in layers]
        largest = np.abs(ranges).max(axis=0)
        largest = np.maximum(largest, np.median(largest))
        smoothing = largest**_MIGRATION / np.abs(weights).max((0, 1)) ** (1 - _MIGRATION)
        low, high = (ranges[0] / smoothing).min(), (ranges[1] / smoothing).max()
        step = np.array((high - low) / _ACTIVATION_LEVELS, np.float32)
        zero = np.array(np.round(-low / step), np.uint8)
        coded = self.node("QuantizeLinear", self.node("Mul", inputs, 1 / smoothing), step, zero)
        outputs = []
        for layer, matrix in zip(layers, weights, strict=True):
            table, scales = _quantised((matrix * smoothing).T, axis=0)
            arguments = coded, table, step, scales[0], zero, "", _array(layer.bias)
            outputs.append(self.node("MatMulIntegerToFloat", *arguments, domain=_RUNTIME))
        return outputs

    def model(self, output: str) -> onnx.ModelProto:
        tokens = helper.make_tensor_value_info("tokens", TensorProto.INT32, ["texts", "length"])
        scores = helper.make_tensor_value_info(output, TensorProto.FLOAT, ["texts", "length", None])
        graph = helper.make_graph(self._nodes, "clauses", [tokens], [scores], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _constant(self, values: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(values, f"c{len(self._constants)}"))
        return self._constants[-1].name


@torch.no_grad()
def _ranges(network: Network, texts: Sequence[Tokens]) -> Ranges:
    ranges: Ranges = {}

    def note(layer: nn.Module, inputs: tuple[torch.Tensor]) -> None:
        seen = np.vstack([_array(inputs[0]), *ranges.get(layer, ())])
        ranges[layer] = np.stack([seen.min(axis=0), seen.max(axis=0)])

    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    for at in range(0, len(texts), _CALIBRATION_BATCH):
        network(texts[at : at + _CALIBRATION_BATCH])
    for hook in hooks:
        hook.remove()
    return ranges


def _quantised(values: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.abs(values).max(axis=axis, keepdims=True) / _WEIGHT_LEVELS
    return np.round(values / scales).astype(np.int8), scales


def _array(values: torch.Tensor) -> np.ndarray:
    return values.detach().float().cpu().numpy()
