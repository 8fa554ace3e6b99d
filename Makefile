PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
COMPILE := $(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate
SHELL := bash
ON_LOWEST := tests/reference/test_typed_replies.py \
	$(patsubst %,tests/kit/test_%.py,one_failure many_failures known_failures options)

# Without bytecode, each new process compiles the kit and has pytest rewrite its plugins again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: conformance test sweep lowest java payara mutation bench stress lint docs reports lock

conformance: $(VENV)/.ready
	$(BIN)/pytest --impl=reference_impl --tck-strict -q

test: $(VENV)/.ready
	$(BIN)/pytest -n logical --dist worksteal -q -m "not sweep and not java"

sweep: $(VENV)/.ready
	$(BIN)/pytest -n logical --dist worksteal -q -m "sweep and not java"

# These two need Maven, and a JDK from 21 on in JAVA_HOME or on the PATH.
java: $(VENV)/.ready
	$(BIN)/pytest -n logical --dist worksteal -q -m java

payara: $(VENV)/.ready
	$(BIN)/pytest --impl=examples/payara/payara.toml -n 2 -q --tck-report=reports/payara \
		--tck-known-failures=examples/payara/known-failures.toml
	$(BIN)/agentic-tck verify reports/payara

mutation: $(VENV)/.ready
	$(BIN)/uv pip install -q --python $(BIN)/python -r requirements/mutation.lock
	PYTHONPATH=tests $(BIN)/python -m mutation $(ARGS)

bench: $(VENV)/.ready
	$(BIN)/uv venv -q --allow-existing --python $(BIN)/python .venv-bench
	$(BIN)/uv pip install -q --python .venv-bench -r requirements/bench.lock -e .
	.venv-bench/bin/python -m benchmarks $(ARGS)

# In an environment of its own, since some development tools have no free-threaded build.
ON ?= $(BIN)/python
stress: $(VENV)/.ready
	$(BIN)/uv venv -q --clear --python $(ON) .venv-stress
	$(BIN)/uv pip install -q --python .venv-stress -c requirements/dev.lock -e .
	.venv-stress/bin/python -m benchmarks.stress $(ARGS)

# With the lowest version that pyproject.toml allows of each dependency, pytest 8 among them.
lowest: $(VENV)/.ready
	$(BIN)/uv venv -q --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install -q --python .venv-lowest --resolution lowest-direct -e ".[langchain,otel]"
	$(BIN)/uv pip install -q --python .venv-lowest syrupy opentelemetry-sdk \
		-c <($(BIN)/uv pip freeze -q --python .venv-lowest --exclude-editable)
	.venv-lowest/bin/pytest --impl=reference_impl --tck-strict -q -n logical
	.venv-lowest/bin/pytest -n logical -q -m "not sweep" $(ON_LOWEST)

lint: $(VENV)/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

docs: $(VENV)/.ready
	$(BIN)/python -m agentic_tck._rules_page > docs/rules.md
	$(BIN)/python -m agentic_tck._fixtures fixtures/agentic_fixtures

reports: $(VENV)/.ready
	$(BIN)/python tests/project/make_reports.py reports

lock: $(VENV)/.ready
	$(COMPILE) --all-extras --group dev pyproject.toml -o requirements/dev.lock
	$(COMPILE) --group mutation -c requirements/dev.lock -o requirements/mutation.lock
	$(COMPILE) --group bench pyproject.toml -c requirements/dev.lock -o requirements/bench.lock

$(VENV)/.ready: pyproject.toml requirements/dev.lock
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -c requirements/dev.lock uv
	$(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -r requirements/dev.lock -e .
	touch $@
