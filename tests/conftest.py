import pytest

from baobian.cli import console, main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in a temporary folder, check its exit code, and return `.out` and `.err`.

    Give the arguments one by one, or as one line to be split at its spaces.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(console, "SYSTEM_LOCALE", "C")

    def run(*arguments, code=0):
        words = arguments[0].split() if len(arguments) == 1 else map(str, arguments)
        with pytest.raises(SystemExit) as stop:
            main(list(words))
        captured = capsys.readouterr()
        assert stop.value.code == code, captured.err
        return captured

    return run


@pytest.fixture
def stand_ins(monkeypatch):
    """Make the stages of tests/stand_ins.py the default, for a test that runs a command."""
    from tests.stand_ins import PIPELINE

    monkeypatch.setattr("baobian.analysis.pipeline.Pipeline", lambda: PIPELINE)
