PYTHON_VERSION := $(file < .python-version)
PYTHON ?= python$(PYTHON_VERSION)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
PINS := infra/constraints.txt
FLINK_JAR := .cache/flink/job-server.jar
DEMO := .cache/demo

# Without cached bytecode, every process would compile Beam and torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install lint test test-flink flink-jar benchmark pins

demo: $(INSTALLED)
	$(BIN)/unabbr expand docs/examples/notes.jsonl -o $(DEMO) --overwrite
	$(BIN)/unabbr show $(DEMO)

install: $(INSTALLED)

# Needs a C++ compiler, for gensim.
$(INSTALLED): pyproject.toml $(PINS)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint $(PINS) uv
	UV_HTTP_TIMEOUT=300 $(BIN)/uv pip install --quiet --python $(BIN)/python \
		--constraint $(PINS) --editable '.[dev]'
	touch $@

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# Needs Java 25, and Maven.
flink-jar: $(FLINK_JAR)

$(FLINK_JAR): infra/flink/pom.xml
	rm -rf $(@D)
	mvn --batch-mode --quiet --file $< dependency:copy-dependencies jar:jar

test-flink: $(INSTALLED) $(FLINK_JAR)
	OMP_NUM_THREADS=1 $(BIN)/pytest -m flink tests/runners/test_flink.py $(ARGS)

benchmark: $(INSTALLED)
	$(if $(DATA),,$(error Name the data folder: make benchmark DATA=FOLDER; see docs/benchmarks.md))
	$(BIN)/python tests/benchmarks/table.py "$(DATA)" $(ARGS)

# Pins what pyproject.toml has gained. With ARGS=--upgrade, moves every pin to the newest release.
pins:
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --python-version $(PYTHON_VERSION) \
		--no-emit-package gensim --no-annotate --custom-compile-command 'make pins' \
		--output-file $(PINS) $(ARGS)
