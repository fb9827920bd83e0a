# Both main targets set up their own environment in $(VENV).
#   make run                  the demo
#   make run SLIDE=my.svs     your slide, or a folder of slides; ARGS adds options
#   make test
#   make gpu                  the GPU tests and benchmark

PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
OUT ?= results
BIN := $(VENV)/bin

# onnxruntime-gpu needs CUDA 13, which needs driver 580 or later.
DRIVER := $(shell nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | head -n 1 | cut -d. -f1)
CUDA := $(shell [ "$(DRIVER)" -ge 580 ] 2>/dev/null && echo cuda)
COMMA := ,

.PHONY: run test gpu lint

# The shell reads SLIDE and OUT from its environment, so a file name is never run as code.
export SLIDESCOUT_SLIDE := $(value SLIDE)
export SLIDESCOUT_OUT := $(value OUT)
unexport SLIDE OUT

run: $(VENV)/.run
	@$(BIN)/slidescout $(if $(value SLIDE),run "$$SLIDESCOUT_SLIDE",demo) --out "$$SLIDESCOUT_OUT" $(ARGS)

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses 2 $(ARGS)

gpu: $(VENV)/.dev
	$(BIN)/pytest tests/gpu $(ARGS)
	$(BIN)/python -m benchmarks.gpu

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/python
	@echo "Installing slidescout into $(VENV)"
	@$(BIN)/pip install --quiet --editable ".$(if $(CUDA),[cuda])"
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	@echo "Installing slidescout, torch and the test tools into $(VENV)"
	@$(BIN)/pip install --quiet --editable ".[cluster,dev,train$(if $(CUDA),$(COMMA)cuda)]"
	@touch $@ $(VENV)/.run
