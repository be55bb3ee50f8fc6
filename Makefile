PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEBIAN := r-base-core r-base-dev libopenblas0-pthread r-cran-corpcor r-cran-energy r-cran-minerva r-cran-mvtnorm \
	r-bioc-graph r-cran-jsonlite r-cran-igraph r-cran-matrix r-bioc-summarizedexperiment r-cran-seuratobject \
	r-bioc-edger r-bioc-limma r-bioc-deseq2 r-bioc-decoupler r-cran-mass chromium firefox-esr
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
# The newest rpy2 needs R 4.5. Left unexpanded until `system` has installed R.
RPY2 = $(shell Rscript -e 'if (getRversion() < "4.5") cat(shQuote("rpy2<3.6"))' 2>/dev/null | grep rpy2)

.PHONY: demo test lint system

demo: $(VENV)/.base
	$(BIN)/grnbridge demo

test: system $(VENV)/.dev
	@if command -v R >/dev/null; then $(BIN)/pip show -q rpy2 2>/dev/null || $(BIN)/pip install -q -e '.[r]' $(RPY2); fi
	$(BIN)/pytest

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

system:
	@if ! command -v apt-get >/dev/null; then \
		echo "No apt here: tests that need R or a browser run only if you have installed them."; \
	elif [ "$$(dpkg-query -W -f '$${db:Status-Status}\n' $(DEBIAN) 2>/dev/null | grep -cx installed)" != $(words $(DEBIAN)) ]; then \
		echo "Installing system packages with apt, for the checks against R and of the HTML report: $(DEBIAN)"; \
		$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $(DEBIAN); \
	fi

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.dev: $(VENV)/.base
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
