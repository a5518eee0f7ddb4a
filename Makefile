PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint install clean

run: install
	$(BIN)/python -m interp run --inlining aggressive examples/cascade.enso
	$(BIN)/python -m interp run --inlining aggressive --no-clone-builtins examples/cascade.enso
	$(BIN)/python -m interp run --inlining conservative examples/cascade.enso
	$(BIN)/python -m interp run --inlining off examples/cascade.enso

test: install
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

clean:
	rm -rf $(VENV) dist .pytest_cache .mypy_cache .ruff_cache .import_linter_cache .hypothesis
