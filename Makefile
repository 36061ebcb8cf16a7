PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: install lock demo test lint

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $$(grep '^uv==' requirements.lock)
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode --requirement requirements.lock
	$(BIN)/uv pip install --quiet --python .venv --no-deps --editable .
	touch $@

lock: install
	{ head -1 requirements.lock; $(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --no-annotate --no-header; } >lock.new
	mv lock.new requirements.lock

demo: install
	$(BIN)/python run.py compile kqg_cot
	$(BIN)/python run.py optimize lmkbc

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
