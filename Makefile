PYTHON ?= python3
DATA ?= ../shared
BIN := .venv/bin

.PHONY: demo test lint model

demo: .venv/.installed
	$(BIN)/baobian analyze --example -o demo

# Two workers, each on one thread.
test: .venv/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Each model uses those before it.
model: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable ".[teacher]"
	$(BIN)/python -m builtin.names $(DATA)
	$(BIN)/python -m builtin $(DATA)
	$(BIN)/python -m builtin.clauses $(DATA)
	$(BIN)/python -m builtin.issues $(DATA)
	$(BIN)/python -m builtin.stance $(DATA)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
