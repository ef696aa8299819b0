"""What a stored model is asked."""

import json
from unittest import mock

import numpy as np
import pandas as pd

import baobian
from baobian import persistence
from tests.released.probes import table_for

EXPLAINED = {"fusion", "grammar", "grammar-adapted", "nb-words", "imputed-missing"}


def read(path):
    return json.loads(path.read_text("utf-8"))


def answers_of(path):
    """Return named arrays. The probes are those in the model's folder."""
    rows = read(path.parent / "probes.json")
    if path.parent.name == "tables":
        return _of_table(persistence.load(path), table_for(path.stem, rows))
    model, probes = baobian.load(path), pd.DataFrame(rows, dtype=object)
    explained = _explained(model, probes[::7]) if path.stem in EXPLAINED else {}
    return (
        explained
        | _summarised(model)
        | {
            "probabilities": model.predict_proba(probes),
            "probabilities_of_bare_texts": model.predict_proba(probes.text.tolist()[::7]),
            "predicted": np.array(list(map(str, model.predict(probes)))),
            "status": model.classify(probes).status.to_numpy(str),
            "seen": model.has_seen(probes),
        }
    )


def _explained(model, probes):
    """The phrases that the stored weights give, before `explain` widens them to whole words."""
    with mock.patch(
        "baobian.classifier.rules.whole_words.whole_words", lambda _, phrases, __: phrases
    ):
        explanations = model.explain(probes)
    phrases = sorted(
        (row, phrase.start, phrase.end, phrase.weight)
        for row, explanation in enumerate(explanations)
        for phrase in explanation.phrases
    )
    return {"phrases": np.array(phrases)}


def _summarised(model):
    """What format 2 stores beside the weights, with the counts that `rules` hides as outdated."""
    if not getattr(model, "summary_", None):
        return {}
    with mock.patch("baobian.classifier.rules.choosing.Reasons._stale_figures", lambda _: []):
        rules = model.rules()
    return {
        "rules": np.array([[str(rule.label), str(rule.support)] for rule in rules]),
        "strongest": np.array([" ".join(own) for own in model.strongest_phrases().values()]),
    }


def _of_table(model, table):
    if hasattr(model, "transform"):
        filled = model.transform(table)
        numbers = filled.select_dtypes("number")
        names = filled.drop(columns=numbers.columns)
        return {"numbers": numbers.to_numpy(float), "names": names.to_numpy(str)}
    return {
        "probabilities": model.predict_proba(table),
        "predicted": model.predict(table).astype(str),
    }
