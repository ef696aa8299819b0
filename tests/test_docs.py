"""The manual is true: its commands run, its links resolve, and it names every flag."""

import re
import shlex
from urllib.parse import unquote

import pandas as pd
import pytest
from typer.main import get_command

import baobian
from baobian.classifier.catalog import ALGORITHMS
from baobian.cli import COMMANDS, app
from baobian.cli.analyze import EXAMPLE
from tests.shared import ROOT, corpus

DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("README*.md"), *DOCS.glob("*.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RELATIVE_LINK = re.compile(r'(?:\]\(|src=")(?!\w+:)([^)"\s]+)')
FLAG = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def commands(text):
    """Return the arguments of each line that starts with `baobian`, up to any redirection."""
    lines = re.findall(r"^ *baobian +([^>\n]+)", text.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def labels_of(rows):
    return rows["评分"].map(lambda stars: "positive" if stars > 3 else "negative")


@pytest.fixture
def follow(run):
    """Do what a page says, in order, and return how many steps that took."""

    def follow(page, **names):
        steps = 0
        for language, code in blocks(page):
            if language == "python":
                exec(compile(code, page.name, "exec"), names)
                steps += 1
            for arguments in commands(code) if language == "sh" else ():
                # `serve` never returns. Asked for help, it still refuses an unknown flag.
                run(*arguments, *["--help"] * (arguments[0] == "serve"))
                if arguments[0] == "review":
                    fill_in(arguments[arguments.index("-o") + 1])
                steps += 1
        return steps

    def fill_in(sheet):
        rows = pd.read_excel(sheet, engine="calamine")
        rows.assign(label=labels_of(rows)).to_excel(sheet, index=False)

    return follow


@pytest.fixture
def example(tmp_path):
    """Write the files that the pages name, from the bundled example."""
    export = pd.read_csv(EXAMPLE).drop(columns="抽检").dropna(subset="留言内容")
    export["店铺"] = export["门店"]
    labelled = export.assign(label=labels_of(export))
    files = {"comments": export, "labelled": labelled}
    files |= {"train": labelled[::2], "test": labelled[1::2], "held": labelled[1::2]}
    files |= {"corrections": labelled[1::2][:20], "this_week": export, "rival": export[::3]}
    for name, rows in files.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
        rows.to_excel(tmp_path / f"{name}.xlsx", index=False)
    return {"texts": labelled["留言内容"].tolist(), "labels": labelled["label"].tolist()}


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md", "docs/tutorial-analyst.md"])
def test_a_reader_with_an_export_can_follow(follow, example, page):
    assert follow(ROOT / page, **example) >= 2


def test_a_reader_with_the_games_corpus_can_follow(follow):
    for split, count in {"train": 400, "test": 150}.items():
        corpus("games", split).sample(count, random_state=0).to_csv(f"{split}.csv", index=False)
    assert follow(DOCS / "tutorial-engineer.md") >= 10


def test_the_chinese_tutorial_gives_the_same_commands():
    english, chinese = (
        [block for block in blocks(DOCS / name) if block[0] == "sh"]
        for name in ("tutorial-analyst.md", "tutorial-analyst.zh-CN.md")
    )
    assert english == chinese


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    broken = []
    for link in RELATIVE_LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def flags_of(command):
    options = get_command(app).commands[command].params
    return {name for option in options for name in option.opts if name.startswith("-")}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_that_uses_real_flags(run, command):
    examples = commands(run(command, "--help").out.partition("Example")[2])
    assert examples
    for name, *arguments in examples:
        assert name == command
        assert set(filter(FLAG.fullmatch, arguments)) <= flags_of(command)


def test_the_list_of_commands_cuts_no_description_short(run):
    listing = run("--help").out.partition("Commands:")[2]
    assert all(command in listing for command in COMMANDS) and "..." not in listing


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_lists_exactly_a_commands_flags(command):
    reference = prose(DOCS / "reference.md")
    shared = dict(re.findall(r"^\| `(-[a-z])`, `(--[a-z]+)", reference, re.MULTILINE))
    section = reference.partition(f"\n### {command}\n")[2].partition("\n#")[0]
    listed = set(FLAG.findall(section))
    assert listed | {shared[flag] for flag in listed & shared.keys()} == flags_of(command)


def test_the_reference_names_the_public_api_and_every_algorithm():
    from baobian import bayes, fusion, trees

    words = set(re.findall(r"[\w-]+", prose(DOCS / "reference.md")))
    methods = [name for name in vars(baobian.CommentClassifier) if not name.startswith("_")]
    exported = [name for module in (baobian, bayes, fusion, trees) for name in module.__all__]
    assert not {*methods, *exported, *ALGORITHMS} - words
