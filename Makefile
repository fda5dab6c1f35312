BIN := .venv/bin
PYTHON_VERSION := $(shell cat .python-version)

# Without uv on PATH, it is installed into an environment of its own.
UV := $(or $(shell command -v uv),$(CURDIR)/.venv-uv/bin/uv)
# Interpreters are looked up from /, because pyenv's shims fail here if .python-version is not installed.
FIND_PYTHON = $(UV) python find --system
# The pinned version, or else a newer one. With neither installed, uv downloads the pinned one.
PYTHON ?= $(shell cd / && { $(FIND_PYTHON) $(PYTHON_VERSION) || $(FIND_PYTHON) '>=$(PYTHON_VERSION)'; } 2>/dev/null \
	|| echo $(PYTHON_VERSION))
IMAGE_PYTHON ?= 3.12

# Snakemake's `immutables` has no wheel. With a no-op compiler it installs its pure Python implementation.
COMPILER := $(if $(shell command -v cc),,CC=true LDSHARED=true)
INSTALL := $(COMPILER) $(UV) pip install --compile-bytecode --python .venv \
	$(addprefix --only-binary ,numpy scipy torch pandas pyarrow)

# vLLM where there is an NVIDIA GPU, and Slurm's plugin, which slows every start, only where there is Slurm.
GPU := $(shell nvidia-smi -L >/dev/null 2>&1 && echo optional-gpu)
SLURM := $(shell command -v sbatch >/dev/null && echo .venv/slurm.installed)

.PHONY: audit test install gpu optional-gpu image accept lint pins

# For example: make audit ARGS="autoresearch --config mirror=DIR"
audit: .venv/cpu.installed $(GPU) $(SLURM)
	$(BIN)/realgain run $(ARGS) $(addprefix --cores ,$(CORES))

test: .venv/dev.installed $(SLURM)
	$(BIN)/pytest --numprocesses 3 --dist loadgroup $(ARGS)

install: .venv/dev.installed $(GPU) $(SLURM)

# By itself for a cluster's login node, which has no GPU.
gpu: .venv-gpu/installed

optional-gpu:
	@$(MAKE) --silent gpu || echo "vLLM is not installed, so models will run through transformers." >&2

# For the tests: the contents of vLLM's container image, which has Python 3.12 and no realgain.
image: .venv-image/installed

accept: .venv/cpu.installed $(GPU)
	$(BIN)/python scripts/accept_gpu.py $(ARGS)

# One run of mypy for all entries saves loading the library for each. Module names must be unique in a run,
# so it gets links, on which each adapter.py has the name of its entry.
ENTRY_LINKS := .mypy_cache/entries
lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/lint-imports --no-cache
	rm -rf $(ENTRY_LINKS) && mkdir -p $(ENTRY_LINKS)
	for file in config/entries/*/*.py; do \
		ln -s "$(CURDIR)/$$file" $(ENTRY_LINKS)/$$(basename $$(echo $$file | sed 's,/adapter.py,_adapter.py,')) || exit; \
	done
	$(BIN)/mypy workflow/lib/realgain $(ENTRY_LINKS)/*.py

# The pins are constraints, so a CPU build of torch brings no CUDA packages. vLLM's must suit `image` too.
PIN := $(UV) pip compile --quiet --upgrade --no-header --no-annotate
pins: | $(UV)
	$(PIN) pyproject.toml --universal --all-extras --output-file envs/dev.txt
	$(PIN) pyproject.toml --universal --extra models --extra slurm --extra tensorboard --constraint envs/dev.txt --output-file envs/cpu.txt
	$(PIN) envs/gpu.in --python-version 3.12 --python-platform x86_64-manylinux_2_31 --only-binary :all: --output-file envs/gpu.txt

$(CURDIR)/.venv-uv/bin/uv:
	cd / && python3 -m venv $(CURDIR)/.venv-uv
	.venv-uv/bin/pip install --quiet --only-binary :all: --requirement envs/uv.txt

.venv/created: .python-version | $(UV)
	$(UV) venv --clear --python $(PYTHON) .venv
	@touch $@

.venv/cpu.installed: pyproject.toml envs/cpu.txt .venv/created | $(UV)
	$(INSTALL) --constraint envs/cpu.txt --editable '.[models]'
	@touch $@

.venv/dev.installed: pyproject.toml envs/dev.txt .venv/created | $(UV)
	$(INSTALL) --constraint envs/dev.txt --editable '.[models,dev]'
	@touch $@ .venv/cpu.installed

.venv/slurm.installed: pyproject.toml envs/cpu.txt .venv/created | $(UV)
	$(INSTALL) --constraint envs/cpu.txt --editable '.[slurm]'
	@touch $@

# vLLM's pins would hold ours back. The generate job needs nothing that vLLM does not bring.
.venv-gpu/installed: envs/gpu.txt .python-version | .venv/created
	$(BIN)/python scripts/check_vllm_host.py
	$(UV) venv --clear --python $(PYTHON_VERSION) .venv-gpu \
		|| { echo "vLLM needs Python $(PYTHON_VERSION), which is not installed and could not be downloaded." >&2; exit 1; }
	$(UV) pip install --quiet --compile-bytecode --python .venv-gpu --only-binary :all: --requirement envs/gpu.txt
	@touch $@

.venv-image/installed: envs/gpu.txt | $(UV)
	$(UV) venv --clear --no-project --python $(IMAGE_PYTHON) .venv-image
	$(UV) pip install --quiet --python .venv-image --only-binary :all: --requirement envs/gpu.txt
	@touch $@
