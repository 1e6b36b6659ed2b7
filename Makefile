PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: install demo test test-slow test-live lint

install: .venv/.product

demo: .venv/.product
	$(BIN)/rubric-miner demo

test: .venv/.dev
	$(BIN)/pytest -q

test-slow: .venv/.dev
	$(BIN)/pytest -q -m slow

test-live: .venv/.dev
	$(BIN)/pytest -q -m live

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/.dev: .venv/.product
	$(INSTALL) ".[dev]"
	touch $@
