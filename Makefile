PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: conformance test mutation lint docs reports lock

conformance: $(VENV)/.ready
	$(BIN)/pytest --impl=reference_impl --tck-strict -q

test: $(VENV)/.ready
	$(BIN)/pytest -n auto -q

mutation: $(VENV)/.ready
	$(BIN)/uv pip install -q --python $(BIN)/python -r requirements/mutation.lock
	PYTHONPATH=tests $(BIN)/python -m mutation $(ARGS)

lint: $(VENV)/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(VENV)/.ready
	$(BIN)/python -m agentic_tck._rules_page > docs/rules.md
	$(BIN)/python -m agentic_tck._fixtures fixtures/agentic_fixtures

reports: $(VENV)/.ready
	$(BIN)/python tests/project/make_reports.py reports

lock: $(VENV)/.ready
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml -o requirements/dev.lock
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--group mutation -c requirements/dev.lock -o requirements/mutation.lock

$(VENV)/.ready: pyproject.toml requirements/dev.lock
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -c requirements/dev.lock uv
	$(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -r requirements/dev.lock -e .
	touch $@
