PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,tensorboard,meteor,pretrained]"
	@# One of these is compiled. Without a compiler, their systems are left out and their tests skip.
	-$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[participants]"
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
