PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --no-compile
TORCH := "torch>=2.4,<=2.13.0"
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: install chat test test-slow lint

install: .venv/installed

# PyPI's torch for Linux brings gigabytes of CUDA libraries, so look for a local wheel and then
# for the CPU build. If neither is there, the install that follows takes PyPI's.
.venv/created: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet --no-deps --no-index $(TORCH) 2>/dev/null \
	  || $(INSTALL) --no-deps --retries 1 --index-url $(TORCH_CPU_INDEX) $(TORCH) \
	  || echo "No CPU build of torch was found; taking PyPI's."
	touch $@

# pip compiles on one core, and compileall on all. As with pip, a file that fails is no error.
.venv/installed: .venv/created
	$(INSTALL) --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -qq -j 0 .venv/lib || true
	touch $@

.venv/installed-for-chat: .venv/created
	$(INSTALL) --quiet --editable ".[medicare]"
	touch $@

# A chat imports few of the libraries' files, so Python compiles and keeps just those.
chat: $(or $(wildcard .venv/installed),.venv/installed-for-chat)
	PYTHONDONTWRITEBYTECODE= $(BIN)/assistant train
	PYTHONDONTWRITEBYTECODE= $(BIN)/assistant shell

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

test-slow: install
	$(BIN)/pytest --numprocesses 2 -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
