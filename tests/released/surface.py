"""What the manual shows, as nested dicts that a later release may only add to."""

import inspect
import io
import json
import pkgutil
import re
from contextlib import chdir, redirect_stdout
from functools import reduce
from pathlib import Path
from typing import get_args, get_type_hints

import pandas as pd
import pytest
from fastapi.testclient import TestClient
from typer.main import get_command

import baobian
from baobian import persistence
from baobian.analysis import analyze
from baobian.classifier.catalog import ALGORITHMS
from baobian.cli import app, main
from baobian.review import suspect_labels
from baobian.server import create_app
from tests.samples import reviews

MODELS = Path(__file__).parent / "format-1"
# The manual shows all that these packages export, and of the others only the names below.
PACKAGES = "bayes evaluation fusion server spark trees"
DOCUMENTED = """BaobianError CommentClassifier CommentTagger InputError analyze compare drift
    evaluate load tune analysis.Analysis analysis.analyze errors.BaobianError errors.InputError
    errors.MissingExtraError errors.ModelFileError errors.NotFittedError errors.OutputError
    explanation.Explanation explanation.Phrase explanation.Rule linear.LogisticClassifier
    linear.SVMClassifier persistence.load persistence.save report.analysis.write_analysis
    report.evaluation.evaluation_page review.pick_rows review.suspect_labels tables.read_arff
    tables.read_comments text.stop_words.STOP_WORDS"""
METHODS = """at_threshold classify contributions decide explain find_encoder fit fit_counts
    fit_transform get_params has_seen match_rules predict predict_proba premises rules save score
    set_params strongest_phrases structure to_dict to_graphviz to_text transform update"""
# Users are handed these and never build them, so their constructors are not public.
RESULTS = {"Analysis", "Comparison", "Condition", "Evaluation", "TagEvaluation", "Tree"}
# Objects whose keys are labels, columns, groups or topics.
KEYED_BY_DATA = """by by_status class_counts filled per_class probabilities side_columns
    side_weights topics urgent_reasons"""


def breaks(released, today, at=""):
    """Map the path of each thing that was lost or changed to how.

    A list names what is required, so it may only shrink.
    """
    if isinstance(released, list):
        return {f"{at}/{name}": "is new" for name in today if name not in released}
    if not isinstance(released, dict):
        return {} if released == today else {at: f"was {released!r}, and is {today!r}"}
    found = {}
    for key, part in released.items():
        path = f"{at}/{key}"
        found |= breaks(part, today[key], path) if key in today else {path: "is gone"}
    return found


def documented(described, manual):
    """Leave out the keys of an upload's state that only the server's own page reads."""
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))

    def shown(keys):
        kept = (key for key in keys if words.issuperset(re.findall(r"\w+", key)))
        return {key: shown(keys[key]) for key in kept}

    http = {
        route: parts | {code: shown(parts[code]) for code in parts.keys() & {"200", "202"}}
        if "/uploads" in route
        else parts
        for route, parts in described["http"].items()
    }
    return described | {"http": http}


def surface(folder, names=None):
    """Describe the given Python names or else all, and the rest. Commands run in `folder`."""
    with chdir(folder):
        return {
            "python": _python(names or _public_names()),
            "attributes": _attributes(),
            "settings": {name: _settings(name) for name in ALGORITHMS},
            "commands": _commands(),
            "http": _http(),
            **_outputs(),
        }


def signature(function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    described = {"required": []}
    for position, p in enumerate(parameters):
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            described["*" if p.kind == p.VAR_POSITIONAL else "**"] = {}
            continue
        described[f"{p.name}="] = _given(
            position=None if p.kind == p.KEYWORD_ONLY else position,
            keyword=p.kind != p.POSITIONAL_ONLY or None,
            default=None if p.default is p.empty else repr(p.default),
        )
        if p.default is p.empty:
            described["required"].append(p.name)
    return described


def _given(**facts):
    return {name: fact for name, fact in facts.items() if fact is not None}


def _set(names):
    return {str(name): {} for name in names}


def _merge(one, other):
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return other
    return one | {key: _merge(one.get(key), part) for key, part in other.items()}


def _public_names():
    packages = [f"baobian.{name}" for name in PACKAGES.split()]
    exported = [f"{at}.{name}" for at in packages for name in pkgutil.resolve_name(at).__all__]
    return sorted(exported + [f"baobian.{name}" for name in DOCUMENTED.split()])


def _python(names):
    described = {}
    for name in names:
        module, _, attribute = name.rpartition(".")
        try:
            described[name] = _object(attribute, pkgutil.resolve_name(f"{module}:{attribute}"))
        except (ImportError, AttributeError):
            continue  # `breaks` reports it as gone
    return described


def _object(name, value):
    if not inspect.isclass(value):
        return {"()": signature(value)} if callable(value) else {}
    if issubclass(value, Exception):
        return {"is": _set(base.__name__ for base in value.__mro__[1:-2])}
    methods = [method for method in METHODS.split() if hasattr(value, method)]
    described = {f"{method}()": signature(getattr(value, method)) for method in methods}
    return described if name in RESULTS else {"()": signature(value)} | described


def _attributes():
    def table(name):
        return persistence.load(MODELS / "tables" / f"{name}Classifier.baobian")

    model, rows = baobian.load(MODELS / "adapted-and-tuned.baobian"), reviews()
    explanation = model.explain(rows[:1])[0]
    evaluation = baobian.evaluate(model, rows, rows.label)
    comparison = baobian.compare(["nb", "c45"], rows.text, rows.label, cv=2)
    analysis = analyze(rows[["text"]])
    tree = "classes_ n_leaves_ n_nodes_ tree_"
    documented = {
        "CommentClassifier": (model, "card_ classes_"),
        "decide()": (model.decide(rows), "answered best confidence probabilities status"),
        "Explanation": (
            explanation,
            "confidence filled phrases predicted probabilities rule side_weights status text",
        ),
        "Phrase": (explanation.phrases[0], "end start text weight"),
        "Rule": (explanation.rule, "accuracy conditions examples label lang support"),
        "Evaluation": (evaluation, " ".join(evaluation.to_dict())),
        "Comparison": (comparison, " ".join(["evaluations", *comparison.to_dict()])),
        "Analysis": (analysis, "summary"),
        "Summary": (analysis.summary, " ".join(analysis.summary.to_dict())),
        "suspect_labels()": (suspect_labels(rows.text, rows.label), "confidence rows suggested"),
        "UnreachableGoalError": (baobian.evaluation.UnreachableGoalError(""), "nearest"),
        "C50Classifier": (table("C50"), f"{tree} winnowed_"),
        **{f"{name}Classifier": (table(name), tree) for name in ("C45", "CART", "ID3", "NBTree")},
        "SelectiveBayesClassifier": (table("SelectiveBayes"), "classes_ columns_"),
        "DecorrelatedBayesClassifier": (table("DecorrelatedBayes"), "classes_ columns_"),
    }
    return {
        "card_": _keys(model.card_),
        "at_threshold()": _keys(evaluation.at_threshold(0.5)),
    } | {
        title: _set(name for name in names.split() if hasattr(value, name))
        for title, (value, names) in documented.items()
    }


def _settings(algorithm):
    """An unknown setting is an error that lists the valid ones."""
    with pytest.raises(baobian.InputError) as error:
        baobian.CommentClassifier(algorithm, settings={"?": 0}).fit(reviews().text, reviews().label)
    return _set(re.findall(r"\w+(?=, )|(?<=, )\w+", str(error.value)))


def _commands():
    root = get_command(app)
    return {name: _flags(command) for name, command in {"baobian": root, **root.commands}.items()}


def _flags(command):
    described = {"required": []}
    hints = get_type_hints(command.callback)
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for p in command.params:
        names = [f"argument {arguments.index(p) + 1}"] if p in arguments else p.opts
        facts = _given(
            takes_value=not getattr(p, "is_flag", False),
            repeats=p.multiple or p.nargs == -1 or None,
            default=None if p.default is None else str(p.default),
            choices=_set(_literals(hints[p.name])) or None,
            variable=p.envvar,
        )
        described |= dict.fromkeys([*names, *p.secondary_opts], facts)
        described["required"] += names[:1] if p.required else []
    return described


def _literals(hint):
    if isinstance(hint, str):
        return [hint]
    return [value for part in get_args(hint) for value in _literals(part)]


def _http():
    server = create_app(baobian.load(MODELS / "fusion.baobian"))
    client = TestClient(server, base_url="http://localhost")
    description = client.get("/openapi.json").json()

    def keys(schema, sent):
        if "$ref" in schema:
            schema = description["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
        own = {name: keys(part, sent) for name, part in schema.get("properties", {}).items()}
        own |= _set(f"={value}" for value in schema.get("enum", ()))
        if sent and "properties" in schema:
            own["required"] = schema.get("required", [])
        if "items" in schema:
            own["[]"] = keys(schema["items"], sent)
        return reduce(_merge, [keys(part, sent) for part in schema.get("anyOf", ())], own)

    def body(message, sent=False):
        return keys(message.get("content", {}).get("application/json", {}).get("schema", {}), sent)

    def route(operation):
        parameters = operation.get("parameters", ())
        query = [p for p in parameters if p["in"] == "query"]
        return {
            "path": reduce(
                _merge, [keys(p["schema"], True) for p in parameters if p not in query], {}
            ),
            "query": {p["name"]: keys(p["schema"], True) for p in query},
            "required": [p["name"] for p in query if p.get("required")],
            "request": body(operation.get("requestBody", {}), sent=True),
            **{code: body(response) for code, response in operation["responses"].items()},
        }

    routes = {
        f"{method.upper()} {re.sub(r'{.*?}', '{}', path)}": route(operation)
        for path, operations in description["paths"].items()
        for method, operation in operations.items()
    }
    health = {"GET /health": {"200": _keys(client.get("/health").json())}}
    return _merge(routes, health) | {"GET /": _set([client.get("/?lang=en").status_code])}


def _keys(value, name=""):
    if isinstance(value, list):
        return {"[]": reduce(_merge, map(_keys, value))} if value else {}
    if not isinstance(value, dict):
        return {}
    if name in KEYED_BY_DATA.split():
        return _keys(list(value.values()))
    return {key: _keys(part, key) for key, part in value.items()}


def _run(line):
    with redirect_stdout(io.StringIO()) as out, pytest.raises(SystemExit) as stop:
        main(line.split())
    assert stop.value.code == 0, line
    return out.getvalue()


def _export():
    """Eight weeks of comments that fill every part of a summary, whichever model reads them."""
    usual = [
        *[("味道很好吃，非常满意", 5, "北店"), ("客服态度很好，非常耐心", 5, "北店")] * 5,
        *[("快递太慢了，差评", 1, "南店"), ("吃完拉肚子，要投诉，太差了", 5, "南店")],
        *[("质量非常好，很喜欢，好评", 1, "北店"), ("太差了，非常失望", 1, "南店")],
        ("这家店的东西真的非常好，强烈推荐大家都来买，绝对不会后悔", 5, "北店"),
    ]
    weeks = pd.date_range("2025-03-03", periods=8, freq="7D")
    rows = [
        (*row, week + pd.Timedelta(days=day)) for week in weeks for day in (0, 6) for row in usual
    ]
    rows += [("包装破损，太差了", 1, "南店", weeks[4])] * 60
    return pd.DataFrame(rows, columns=["评论", "评分", "店铺", "日期"])


def _outputs():
    rows = reviews().assign(shop=["北店", "南店"] * 30, score=0.8)
    rows.loc[[0, 59], "label"] = ["差评", "好评"]
    rows.assign(other=reviews().label)[5:].to_csv("rows.csv", index=False)
    rows[["text"]].to_csv("texts.csv", index=False)
    _export().to_csv("export.csv", index=False)
    baobian.load(MODELS / "grammar.baobian").save("side.baobian")
    baobian.load(MODELS / "adapted-and-tuned.baobian").save("model.baobian")
    labelled = "rows.csv --text text --label label"
    lines = {
        "explain": "explain 米饭很好吃 -m side.baobian --value 店铺=北店",
        "rules": "rules texts.csv -m model.baobian",
        "tune": f"tune {labelled} -m model.baobian -o tuned.baobian --cost 差评=5"
        " --min-recall 差评=0.9 --min-precision 差评=0.5 --min-accuracy 0.8"
        " --capacity 9 --daily-rows 10 --prevalence 差评=0.4",
        "evaluate": f"evaluate {labelled} -m tuned.baobian --by shop",
        "evaluate --cv": f"evaluate {labelled} --cv 2 --algorithm nb",
        "evaluate --predicted": f"evaluate {labelled} --predicted other --score score",
        "compare": f"compare {labelled} --cv 2 --algorithm nb --algorithm c45",
    }
    printed = {name: _keys(json.loads(_run(f"{line} --json"))) for name, line in lines.items()}
    names = ["吃完拉肚子", "快递太慢了"]  # they are keys, so they must not be left to the weights
    codebook = pd.DataFrame({"issue": names, "words": names, "origin": "drafted"})
    codebook.to_csv("issues.csv", index=False)
    _run("analyze export.csv -o report --by 店铺 --period week --codebook issues.csv")
    summary = json.loads(Path("report/summary.json").read_text("utf-8"))

    def header(line):
        Path("out.csv").unlink(missing_ok=True)
        _run(f"{line} -m model.baobian -o out.csv")
        return _set(pd.read_csv("out.csv"))

    _run("analyze export.csv -o english --by 店铺 --lang en")
    sheets = [
        sheet
        for folder in ("report", "english")
        for sheet in pd.read_excel(f"{folder}/comments.xlsx", None, engine="calamine").values()
    ]
    return {
        "json": printed | {"summary.json": _keys(summary)},
        "files": _set(sorted(path.name for path in Path("report").iterdir())),
        "columns": {
            "classify": header("classify texts.csv"),
            "review": header("review texts.csv"),
            "review --random": header("review texts.csv --random"),
            "review --label": header(f"review {labelled}"),
            "comments.xlsx": _set(name for sheet in sheets if "评论" in sheet for name in sheet),
        },
    }
