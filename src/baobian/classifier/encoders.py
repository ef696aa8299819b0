"""Giving a model an encoder, and finding those that a fitted one uses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from baobian.base.algorithm import Algorithm, CommentBatch, Learner
from baobian.errors import InputError
from baobian.fusion.model import Fusion
from baobian.updating.corrected import Corrected

if TYPE_CHECKING:
    from baobian.fusion.embedding import Encoder


def with_encoder(algorithm: Learner, called: str, encoder: Any, share: float | None) -> Learner:
    """Return an unfitted algorithm that also asks `encoder`, if that is not None."""
    if encoder is None:
        return algorithm
    if not isinstance(algorithm, Fusion):
        raise InputError.of("encoder_needs_fusion", algorithm=called)
    from baobian.fusion.cascade import Cascade
    from baobian.fusion.embedding import Encoder
    from baobian.fusion.encoder import EncoderSource

    return Cascade.around(algorithm, EncoderSource(Encoder.named(encoder)), share)


def encoders_of(algorithm: Algorithm | None) -> Iterator[Encoder]:
    """Yield an algorithm's own encoder, and then those of the models that it started from."""
    if isinstance(algorithm, Corrected):
        yield from encoders_of(algorithm.base)
    elif isinstance(algorithm, Fusion):
        if algorithm.encoder_source:
            yield algorithm.encoder_source.encoder
        if algorithm.base_model:
            yield from encoders_of(algorithm.base_model.model)


def at_share(comments: CommentBatch, share: Any, has_encoder: bool) -> CommentBatch:
    """Return the comments, of which an encoder is to be asked about `share`."""
    from baobian.fusion.cascade import check_share

    check_share(share)
    if not has_encoder:
        raise InputError.of("model_without_encoder")
    return replace(comments, encoder_share=share)
