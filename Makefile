PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test bench

run: .venv/for-running
	$(BIN)/ia-blackout-pulse serve $(ARGS)

demo: .venv/for-running
	$(BIN)/ia-blackout-pulse demo $(ARGS)

test: .venv/for-testing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

bench: .venv/for-testing
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/for-running: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/for-testing: requirements-dev.txt .venv/for-running
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	@touch $@
