# .ci/run holds every check, and needs root on Debian. These are the ones for other systems.
name: Systems

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[test]"

      - name: The whole suite, much of which tests Linux's confinement
        if: runner.os == 'Linux'
        run: python -m pytest -n auto

      - name: What differs between systems, and a week of commands
        run: python -m pytest tests/test_systems.py tests/test_week.py -m ""

      - name: The demo and self-study
        run: |
          mkdir "$RUNNER_TEMP/José Müller"
          cd "$RUNNER_TEMP/José Müller"
          course demo
          course study -- --version
          course progress

      - name: The handout, as a student starts it
        run: |
          cd "$RUNNER_TEMP/José Müller/demo"
          course handout 1
          python -m zipfile -e exports/handout.zip ..
          python ../regression-course/start.py --version
