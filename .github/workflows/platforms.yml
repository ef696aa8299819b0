# The tests on each system. Those that lack the data folder, Chromium or Spark are skipped.
name: platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      BAOBIAN_ALLOW_SKIPS: "1"
      OMP_NUM_THREADS: "1"
      OPENBLAS_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: python -m pip install --editable ".[dev]"
      - name: Analyse the example into a Chinese folder, from the system's own shell
        run: baobian analyze --example -o "报告[1]"
      - name: Classify from a pipe of cmd
        if: runner.os == 'Windows'
        shell: cmd
        run: type src\baobian\analysis\data\snack_shops.csv | baobian classify - -o labelled.xlsx
      - run: python -m pytest -n 2 --dist loadfile
