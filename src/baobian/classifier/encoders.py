"""Giving a model an encoder, and finding those that a fitted one uses."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baobian.base.algorithm import Algorithm, CommentBatch, Learner
from baobian.classifier.update.corrected import Corrected
from baobian.errors import InputError
from baobian.fusion.model import Fusion

if TYPE_CHECKING:
    from baobian.fusion.embedding import SentenceEncoder
    from baobian.fusion.encoder import EncoderSource


def with_encoder(algorithm: Learner, called: str, encoder: Any, share: float | None) -> Learner:
    """Return an unfitted algorithm that also asks `encoder`, if that is not None."""
    if encoder is None:
        return algorithm
    if not isinstance(algorithm, Fusion):
        raise InputError.of("encoder_needs_fusion", algorithm=called)
    from baobian.fusion.cascade import Cascade, check_share

    check_share(share := 1.0 if share is None else share)  # before any download
    return Cascade.around(algorithm, source_of(encoder), share)


def source_of(encoder: Any) -> EncoderSource:
    """Open the encoder that a user names, as an unfitted source of scores."""
    from baobian.fusion.embedding import SentenceEncoder
    from baobian.fusion.encoder import EncoderSource

    return EncoderSource(SentenceEncoder.named(encoder))


def encoders_of(algorithm: Algorithm | None) -> Iterator[SentenceEncoder]:
    """Yield an algorithm's own encoder, and then those of the models that it started from."""
    if isinstance(algorithm, Corrected):
        yield from encoders_of(algorithm.base)
    elif isinstance(algorithm, Fusion):
        if algorithm.encoder_source:
            yield algorithm.encoder_source.encoder
        if algorithm.base_model:
            yield from encoders_of(algorithm.base_model.model)


def at_share(comments: CommentBatch, share: Any, *algorithms: Algorithm | None) -> CommentBatch:
    """Return the comments, for `algorithms` to ask their encoders about `share` of, if given."""
    if share is None:
        return comments
    from baobian.fusion.cascade import check_share

    check_share(share)
    if not any(any(encoders_of(each)) for each in algorithms):
        raise InputError.of("model_without_encoder")
    return replace(comments, encoder_share=share)


def find(
    algorithm: Algorithm, folder: str | os.PathLike[str] | None, download: bool
) -> dict[str, Path]:
    """Return the folder of each encoder by name. `folder` is for the one whose weights it has."""
    from baobian.fusion.encoder_files import digest_of

    if not (used := list(encoders_of(algorithm))):
        raise InputError.of("model_without_encoder")
    if folder is not None:
        digest = digest_of(Path(folder).expanduser())
        next((each for each in used if each.digest == digest), used[0]).find(folder)
    return {str(each): each.find(download=download) for each in used}


def card_of(algorithm: Algorithm) -> dict[str, Any]:
    """Return what a model's card says of its encoder, if it has one."""
    encoder = next(encoders_of(algorithm), None)
    return {"encoder": {"name": encoder.name, "revision": encoder.revision}} if encoder else {}
