PYTHON ?= python3
BIN := .venv/bin
TORCH := "torch>=2.4,<=2.13.0"
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: install chat test test-slow lint

install: .venv/installed

# PyPI's torch for Linux brings gigabytes of CUDA libraries, so look for a local wheel and then
# for the CPU build. If neither is there, the last step takes PyPI's.
.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --no-index $(TORCH) 2>/dev/null \
	  || $(BIN)/pip install --no-deps --retries 1 --index-url $(TORCH_CPU_INDEX) $(TORCH) \
	  || echo "No CPU build of torch was found; taking PyPI's."
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

chat: install
	$(BIN)/assistant train
	$(BIN)/assistant shell

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

test-slow: install
	$(BIN)/pytest --numprocesses 2 -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
