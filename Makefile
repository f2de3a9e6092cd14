PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo install test test-practice lint faults bench constraints

demo: install
	@exec $(BIN)/perilune demo $(if $(PORT),--port $(PORT))

install: .venv/.installed

test: lint
	TEST_DATABASE=postgres $(BIN)/pytest -q -m django_db
	$(BIN)/pytest -q

# In an environment of its own, so that `make test` is always run without PyTorch.
test-practice: .venv-practice/.installed
	.venv-practice/bin/pytest -q tests/practice

faults: .venv/.installed-dev
	$(BIN)/pytest -q -rP --show-capture=stdout tests/system/test_faults.py --fault-entries 200 --fault-seed $(or $(SEED),1)

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PERILUNE_DATA=.venv/scratch $(BIN)/mypy
	$(BIN)/lint-imports

# Pins the newest releases that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/pip install --quiet --editable '.[dev]'
	.venv-pins/bin/pip freeze --exclude-editable > constraints.txt
	rm -r .venv-pins

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Perilune needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv-practice/.installed: pyproject.toml constraints.txt constraints-practice.txt
	$(PYTHON) -m venv .venv-practice
	$(INSTALL:$(BIN)/%=.venv-practice/bin/%) --constraint constraints-practice.txt --editable '.[practice]' hypothesis pytest-django
	@touch $@

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.installed
