PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,tensorboard,meteor,pretrained]"
	@# eflomal is compiled. Without a compiler, only tilburg-smt is left out, and its test skips.
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[participants]" || \
		$(BIN)/pip install --quiet --constraint constraints.txt lightgbm pyrealb
	touch $@

demo: setup
	$(BIN)/triplepoint demo

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
