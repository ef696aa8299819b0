"""Record what this release promises: `python -m tests.released.record`.

It needs the encoder extra, and writes only the files that are missing. A released file must never
change.
"""

import json
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd

import baobian
from baobian import CommentClassifier, CommentTagger, bayes, fusion, linear, persistence, trees
from baobian.analysis.issues.codebook import Entry
from baobian.analysis.issues.codebook_table import read_codebook, to_row
from baobian.analysis.issues.codebook_workbook import write_codebook
from baobian.classifier.catalog import ALGORITHMS
from baobian.persistence.classes import MODULES
from tests.released import probes
from tests.released.answers import answers_of
from tests.released.surface import documented, surface
from tests.samples import reviews, three_classes

HERE = Path(__file__).parent
FILES = HERE / "files-0.2.0"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOODS = {"好评": "甲", "中评": "乙", "差评": "丙"}
SENTENCES = HERE.parents[1] / "builtin" / "sentences"
PROBES = pd.DataFrame(
    {
        "text": ["米飯很好吃", "本以为不错，但是一点也不新鲜！", "@小王 多少钱", "没让我失望👍"],
        "店铺": ["北店", None, "南店", "西店"],
        "价格": ["12", "¥30", None, "8"],
    }
)


def models():
    rows = three_classes()
    rows["店铺"] = np.resize(["北店", "南店", None, "北店"], len(rows))
    rows["价格"] = np.resize([8, 12, 30, None, 21, 15, 9], len(rows))
    for name in ALGORITHMS:
        model = CommentClassifier(name, text="text", side_columns=["店铺", "价格"])
        yield name, model.fit(rows, rows.label)
    first = CommentClassifier(settings={"grammar": False}).fit(reviews().text, reviews().label)
    adapted = CommentClassifier(text="text", start_from=first).fit(reviews(), reviews().label)
    point = replace(adapted.operating_point_, class_weights=(1.0, 0.2), thresholds={1: 0.1})
    adapted.operating_point_ = point
    yield "adapted-and-tuned", adapted
    tags = [[label, text[:2]] for text, label in zip(rows.text, rows.label, strict=True)]
    yield "tagger", CommentTagger(text="text", side_columns=["店铺"]).fit(rows, tags)


def answers(model):
    return {
        "predicted": list(model.predict(PROBES)),
        "probabilities": model.predict_proba(PROBES).round(8).tolist(),
        "seen": model.has_seen(PROBES).tolist(),
        "rules": 0 if model.is_multi_label else len(model.rules()),
    }


def sentences():
    """The built-in model's sentences, shuffled, with side columns that lean with the label."""
    files = sorted(SENTENCES.glob("*.tsv"))
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    random = Random(0)
    random.shuffle(lines)
    rows = []
    for sign, text in (line.split("\t") for line in lines):
        lean = {"-": -1, "0": 0, "+": 1}[sign]
        day = pd.Timestamp("2025-07-01") + pd.Timedelta(days=random.gauss(35 * lean, 90))
        side = {
            "店铺": random.choices(["北店", "南店", "东店", "A店"], [3 + lean, 3 - lean, 2, 1])[0],
            "价格": round(abs(random.gauss(25 - 4 * lean, 12))),
            "日期": f"{day:%Y-%m-%d}",
        }
        side = {name: cell if random.random() > 0.15 else None for name, cell in side.items()}
        rows.append({"text": text, "label": ["中评", "好评", "差评"][lean], **side})
    return pd.DataFrame(rows)


def larger_models():
    """Models that have seen enough for the grammar, the clauses and the side columns to count."""
    rows = sentences()
    polar, few = rows[:8000].query("label != '中评'"), rows[8000:8900]
    sided = partial(CommentClassifier, text="text", side_columns=["店铺", "价格", "日期"])
    first = sided(settings={"max_ngrams": 5000, "max_leaves": 16}).fit(polar, polar.label)
    yield "grammar", first
    adapted = sided(start_from=first).fit(few, few.label)
    held = rows[9000:9600]
    yield (
        "grammar-adapted",
        baobian.tune(adapted, held, held.label, costs={"差评": 3}, min_accuracy=0.85),
    )
    goals = {"min_recall": {"差评": 0.6, "中评": 0.4}}
    yield "several-thresholds", baobian.tune(adapted, held, held.label, **goals)
    stacked = sided(start_from=first).fit(few, few.label.map(MOODS))
    yield "stacked", stacked.update(held, held.label.map(MOODS))
    encoded = CommentClassifier(text="text", encoder=MINILM, encoder_share=0.5)
    yield "encoder", encoded.fit(few, few.label).set_params(encoder_share=0)
    words = {"ngram_range": [1, 2], "weighting": "tfidf", "user_words": ["不好吃", "没想到"]}
    yield "nb-words", sided("nb", settings=words).fit(few, few.label)
    missing = {"absent": "missing", "max_terms": 60}
    yield (
        "imputed-missing",
        CommentClassifier("imputed-c45", text="text", settings=missing).fit(few, few.label),
    )


def table_models():
    rows = probes.orders(300, seed=0)
    kinds = [getattr(module, name) for module in (bayes, fusion, trees) for name in module.__all__]
    kinds += [linear.LogisticClassifier, linear.SVMClassifier]
    models = {kind.__name__: kind() for kind in kinds if hasattr(kind, "get_params")}
    models["C50Classifier-rules"] = trees.C50Classifier(rule_set=True, trials=3, winnow=True)
    for name, model in models.items():
        yield name, model.fit(probes.table_for(name, rows), [row["label"] for row in rows])


def edited_codebook():
    """One that was drafted, with every kind of row that an analyst or a topic file can add."""
    topics = (FILES / "topics.txt").read_text("utf-8")
    book = baobian.analyze(FILES / "export.csv", topics=topics).book
    own = [
        Entry(
            "充电线容易坏", "配件", "没用几天就断", words="-断线 ~掉线", notes={"负责人": "采购"}
        ),
        Entry("线材不耐用", examples=("接口一掰就松", "外皮开裂")),
        Entry("店员热情", kind="strength", hidden=True),
    ]
    book = book.add(own)
    return book.merge([entry.id for entry in book.entries[-3:-1]], "充电线容易坏")


def rows_of(codebook):
    return [
        to_row(entry) | {"负责人": entry.notes.get("负责人") or ""} for entry in codebook.entries
    ]


def record_codebooks():
    folder, book = HERE / f"codebooks-{baobian.__version__}", edited_codebook()
    for lang in "zh", "en":
        record(folder / f"{lang}.xlsx", partial(write_codebook, book, lang=lang))
    record(folder / "rows.json", as_json(rows_of(read_codebook(folder / "zh.xlsx"))))


def record(path, write):
    if path.exists():
        print(f"Refusing to overwrite {path.name}.")
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path)


def as_json(value, depth=1):
    """Return a writer that gives a line to each entry, `depth` levels down."""

    def text(value, depth):
        if not (depth and value and isinstance(value, dict | list)):
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, list):
            return "[\n" + ",\n".join(text(part, 0) for part in value) + "\n]"
        pairs = (f"{text(key, 0)}: {text(part, depth - 1)}" for key, part in value.items())
        return "{\n" + ",\n".join(pairs) + "\n}"

    return lambda path: path.write_text(text(value, depth) + "\n", "utf-8")


def as_arrays(arrays):
    single = {name: a.astype(np.float32) for name, a in arrays.items() if a.dtype.kind == "f"}
    return partial(np.savez_compressed, **arrays | single)


def main():
    folder = HERE / f"format-{persistence.FORMAT_VERSION}"
    small = dict(models())
    for name, model in [*small.items(), *larger_models()]:
        record(folder / f"{name}.baobian", model.save)
    for name, model in table_models():
        record(folder / "tables" / f"{name}.baobian", partial(persistence.save, model))
    record(folder / "expected.json", as_json({name: answers(small[name]) for name in small}))
    asked = baobian.load(folder / "encoder.baobian").set_params(encoder_share=1)
    record(folder / "encoder.json", as_json(answers(asked)))
    record(folder / "tags.json", as_json(sorted(MODULES)))
    record(folder / "probes.json", as_json(probes.comments()))
    record(folder / "tables" / "probes.json", as_json(probes.orders(120, seed=1)))
    for path in folder.rglob("*.baobian"):
        record(path.with_suffix(".npz"), as_arrays(answers_of(path)))
    record_codebooks()
    manual = (HERE.parents[1] / "docs" / "server.md").read_text("utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        shown = documented(surface(scratch), manual)
    record(HERE / f"surface-{baobian.__version__}.json", as_json(shown, depth=2))


if __name__ == "__main__":
    main()
