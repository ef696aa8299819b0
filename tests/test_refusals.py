"""Every refusal can be said in both languages, and only the command line hears of flags."""

import ast
import pickle
import re
import string

import pytest

import baobian
from baobian.cli import console
from baobian.errors import InputError, OutputError, _refusals
from baobian.evaluation import cautions
from tests.shared import ROOT

PACKAGE = ROOT / "src/baobian"
REFUSALS = dict(_refusals())
del REFUSALS["place"], REFUSALS["measure"]
FLAG = re.compile(r"(?<![\w-])(--[a-z]|-o\b)|\{flag\}|baobian (train|review)")
NODES = [
    (path, node)
    for path in PACKAGE.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text("utf-8")))
]


def fields(*sentences):
    return {name for each in sentences for _, name, _, _ in string.Formatter().parse(each) if name}


def sentences(refusal):
    advice = [refusal.get(caller, {}).values() for caller in ("command", "python")]
    return [refusal["en"], refusal["zh"], *advice[0], *advice[1]]


def test_each_is_in_both_languages_and_names_flags_only_on_the_command_line():
    for code, refusal in REFUSALS.items():
        for wording in (refusal, refusal.get("command", refusal)):
            assert re.search("[\u4e00-\u9fff]", wording["zh"]) and wording["en"], code
        for sentence in (refusal["en"], refusal["zh"], *refusal.get("python", {}).values()):
            assert not FLAG.search(sentence), code


def test_each_is_used_and_is_given_the_values_that_it_says():
    constants = {node.value for _, node in NODES if isinstance(node, ast.Constant)}
    assert REFUSALS.keys() <= constants
    checked = 0
    for _, call in NODES:
        if isinstance(call, ast.Call) and re.search(r"Error\.of$|^refuse$", ast.unparse(call.func)):
            codes = [each.value for each in call.args if isinstance(each, ast.Constant)]
            given = {keyword.arg for keyword in call.keywords}
            for code in (code for code in codes if isinstance(code, str)):
                needed = fields(*sentences(REFUSALS[code]))
                assert {"file" if name == "place" else name for name in needed} <= given, code
                checked += 1
    assert checked > 80


def test_no_other_error_of_the_library_names_a_flag():
    raised = [
        ast.unparse(node)
        for path, node in NODES
        if isinstance(node, ast.Raise) and path.parent.name != "cli"
    ]
    assert list(filter(FLAG.search, raised)) == []


def test_no_log_or_caution_of_the_library_names_a_flag():
    logged = [
        ast.unparse(node.args[0])
        for path, node in NODES
        if isinstance(node, ast.Call)
        and re.fullmatch(r"log(ger)?\.(info|warning)", ast.unparse(node.func))
        and path.parent.name != "cli"
    ]
    assert len(logged) > 10
    assert list(filter(FLAG.search, [*logged, *cautions._MESSAGES.values()])) == []


def test_the_command_line_adds_its_advice_to_logs_and_cautions(run, tmp_path, caplog):
    (tmp_path / "a.csv").write_text("评论,label\n送得太慢了,差评\n真的很好吃,好评", "utf-8")
    run("train a.csv --algorithm nb -o m")
    said = run("evaluate a.csv -m m").err
    assert "Labels: column 'label' (change with --label or --rating)." in said and "--cv" in said
    assert "Labels: column 'label'." in caplog.messages


def test_python_is_given_the_code_the_values_and_its_own_advice():
    with pytest.raises(InputError, match="complaint=") as caught:
        model = baobian.CommentClassifier().fit(["退货", "发票"], ["甲", "乙"])
        baobian.analyze(["退货"], model)
    assert caught.value.code == "no_complaint_label"
    assert caught.value.values == {"classes": ["乙", "甲"]}


@pytest.mark.parametrize("kind", [InputError, OutputError])
def test_a_refusal_crosses_between_processes(kind):
    error = kind.of("no_file", path="a.csv")
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.worded("zh")) == (kind, str(error), error.worded("zh"))
    assert str(copy).startswith("There is no file a.csv.")


@pytest.mark.parametrize(
    ("system", "flags", "said"),
    [
        ("C.UTF-8", "", "Error: a.csv has no column '无'. Its columns are 评论. Choose one with"),
        ("C.UTF-8", "--lang zh", "错误：a.csv 里没有“无”列，只有：评论。请用"),
        ("zh_CN.UTF-8", "", "错误："),
        ("Chinese (Simplified)_China.936", "", "错误："),
        ("zh_CN.UTF-8", "--lang=en", "Error: "),
    ],
)
def test_the_command_line_refuses_in_the_users_language(
    run, tmp_path, monkeypatch, system, flags, said
):
    monkeypatch.setattr(console, "SYSTEM_LOCALE", system)
    (tmp_path / "a.csv").write_text("评论\n太慢了", "utf-8")
    refusal = run(f"analyze a.csv -o out --text 无 {flags}", code=2).err
    assert refusal.startswith(said) and " --text" in refusal
