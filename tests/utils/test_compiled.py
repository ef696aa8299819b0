import logging

from baobian._utils import compiled


def test_a_kernel_with_nowhere_to_be_cached_still_runs_and_says_it_compiles(caplog, monkeypatch):
    monkeypatch.setattr(compiled._CompileNotice, "announced", False)
    monkeypatch.setattr(compiled, "KERNELS", [])
    namespace = {"__name__": "baobian.example"}
    exec("def double(number): return 2 * number", namespace)  # no file, so no cache folder
    with caplog.at_level(logging.INFO):
        assert compiled.kernel(namespace["double"])(21) == 42
    assert "Compiling" in caplog.text
