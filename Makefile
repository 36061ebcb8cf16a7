PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint

install: .venv/installed

# pip installs torch, so that its configuration can pick the build for this machine. uv is faster for the rest.
.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $$(grep -E '^(torch|uv)==' requirements.lock)
	$(BIN)/uv pip install --quiet --python .venv --requirement requirements.lock
	$(BIN)/uv pip install --quiet --python .venv --no-deps --editable .
	touch $@

demo: install
	$(BIN)/python run.py compile kqg_cot
	$(BIN)/python run.py optimize lmkbc

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
