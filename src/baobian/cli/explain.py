"""`baobian explain`."""

import os
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from baobian.cli import console, layout, options
from baobian.errors import InputError
from baobian.explanation import Evidence, Explanation, Language, TagExplanation

_WORDS = {
    "en": {
        "verdict": "{} (confidence {:.1%}, {})",
        "no label": "No label",
        "comma": ", ",
        "probability": "{}: probability {:.1%}",
        "empty": "There is no text to classify (empty).",
        "placeholder": "This is the platform's filler, not a comment (placeholder).",
        "unknown": "The model has seen nothing like this text (unknown).",
        "phrases": "Phrases, with + for {0} and - against:",
        "side": "Side columns, where a gap may be evidence in itself:",
        "encoder": "Encoder, for the comment as a whole: {:+z.2f}",
        "filled": "Filled in by Bayes: {} = {}",
        "rule": "Rule: {}",
        "summary": "It is the first to fit of the rules that summarise the model.",
        "tuned": "{} is likelier, but the model is tuned to answer {} at this probability.",
    },
    "zh": {
        "verdict": "{}（置信度 {:.1%}，{}）",
        "no label": "没有合适的标签",
        "comma": "、",
        "probability": "{}：概率 {:.1%}",
        "empty": "没有可供判断的文字（empty）。",
        "placeholder": "这是平台自动填写的内容，不是评论（placeholder）。",
        "unknown": "模型没有见过类似的文字（unknown）。",
        "phrases": "关键词句（+ 支持“{0}”，- 不支持）：",
        "side": "其他列（留空本身也可能是线索）：",
        "encoder": "编码器对整条评论的判断：{:+z.2f}",
        "filled": "由贝叶斯补全：{} = {}",
        "rule": "规则：{}",
        "summary": "规则是对模型的概括，这是其中第一条适用的。",
        "tuned": "“{}”的可能性更大，但按调整后的阈值，这一条判为“{}”。",
    },
}


def explain(
    text: Annotated[str, Argument(metavar="TEXT", help="One comment.")],
    model: options.Model = None,
    values: Annotated[
        list[str] | None,
        Option("--value", metavar="COL=X", help="A side column's value. Bayes fills the others."),
    ] = None,
    lang: options.TextLang = "en",
    as_json: options.Json = False,
) -> None:
    """Show why a comment gets its label.

    \b
    Examples:
      baobian explain "包装不错，但是用了一天就坏了"
      baobian explain "还行吧" -m shop.baobian --value 店铺=东门店 --lang zh
    """
    from baobian.base.algorithm import JoinedComments
    from baobian.classifier import load

    # Unlike Path.is_file, this accepts a comment that is too long to be a file's name.
    if os.path.isfile(text):  # noqa: PTH113
        console.warn(f"{text} is read as a comment. For the file, use `baobian classify`.")
    classifier = load(model)
    given, side = options.pairs(values, "--value"), classifier.side_names
    if unknown := given.keys() - set(side):
        if side:
            raise InputError.of("value_of_no_side_column", column=min(unknown), columns=side)
        raise InputError.of("value_for_text_model", column=min(unknown))
    X = JoinedComments([text], {name: [value] for name, value in given.items()}, is_raw=True)
    (explanation,) = classifier.explain(X, lang)
    if as_json:
        layout.print_json(asdict(explanation))
    elif explanation.predicted is None:
        print(_WORDS[lang][explanation.status])
    elif isinstance(explanation, TagExplanation):
        _print_tags(explanation, lang)
    else:
        _print(explanation, lang)


def _print(explanation: Explanation, lang: Language) -> None:
    words, label, rule = _WORDS[lang], explanation.predicted, explanation.rule
    print(words["verdict"].format(label, explanation.confidence, explanation.status), end="\n\n")
    _print_weights(explanation, label, words)
    _print_filled(explanation, words)
    if rule:
        print(words["rule"].format(rule))
        if rule.summarises:
            print(words["summary"])
    likeliest = max(explanation.probabilities, key=explanation.probabilities.__getitem__)
    if explanation.probabilities[likeliest] > explanation.probabilities[label]:
        print(words["tuned"].format(likeliest, label))


def _print_tags(explanation: TagExplanation, lang: Language) -> None:
    words = _WORDS[lang]
    labels = words["comma"].join(map(str, explanation.predicted)) or words["no label"]
    print(words["verdict"].format(labels, explanation.confidence, explanation.status), end="\n\n")
    for label, evidence in explanation.evidence.items():
        print(words["probability"].format(label, explanation.probabilities[label]))
        _print_weights(evidence, label, words)
    _print_filled(explanation, words)


def _print_weights(evidence: Evidence, label: object, words: dict[str, str]) -> None:
    if evidence.phrases:
        print(words["phrases"].format(label))
        layout.print_table([("", f"{p.weight:+.2f}", p.text) for p in evidence.phrases], [2])
    if evidence.encoder_weight is not None:
        print(words["encoder"].format(evidence.encoder_weight))
    if evidence.side_weights:
        print(words["side"])
        weights = evidence.side_weights.items()
        layout.print_table([("", f"{weight:+z.2f}", name) for name, weight in weights], [2])


def _print_filled(evidence: Evidence, words: dict[str, str]) -> None:
    for column, value in evidence.filled.items():
        print(words["filled"].format(column, value))
