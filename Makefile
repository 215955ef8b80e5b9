PYTHON ?= python3
CHAPTERS ?= $(wildcard chapters/*.ipynb)

BIN := $(CURDIR)/.venv/bin
READY := .venv/.ready
BUILD := "$(BIN)/jupyter-book" build . --all --warningiserror --nitpick --keep-going
PYTEST := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 "$(BIN)/pytest" -n auto --maxprocesses 4
NEW_ENOUGH := import sys; sys.version_info >= (3, 11) or sys.exit( \
	'fairband needs Python 3.11 or later, not %d.%d: try make PYTHON=python3.11' % sys.version_info[:2])
# By default JupyterLab draws cells lazily, and Run All skips the numbers in any not yet drawn.
LAB := "$(BIN)/jupyter" lab --LabApp.app_settings_dir=tools/lab
OWN_PATH := $(PATH)

# Find this environment's python3 kernel, and its python, before any of the user's own.
export JUPYTER_PATH := $(CURDIR)/.venv/share/jupyter
export PATH := $(BIN):$(PATH)
# Only `make paper` changes the scale, and only `make lab` shows saved outputs.
unexport FAIRBAND_SCALE FAIRBAND_OUTPUTS
# With these, nbval and JupyterLab would draw no figures.
unexport MPLBACKEND MATPLOTLIBRC

.PHONY: book paper pdf lint test test-slow test-oldest lab edit refresh lock clean

book: $(READY)
	$(BUILD)

paper: $(READY)
	FAIRBAND_SCALE=paper $(BUILD) --path-output _build/paper

pdf: book
	"$(BIN)/python" tools/pdf.py

lint: $(READY)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

test: $(READY)
	@# Side by side, since the build begins and ends on one core.
	$(MAKE) --no-print-directory --jobs 2 lint book
	@# One run of both, and in this order, so that no core waits for a long file at the end.
	FAIRBAND_PROGRESS=0 $(PYTEST) --dist loadfile --no-loadscope-reorder -m "not slow" \
		tests $(CHAPTERS) --nbval --nbval-current-env --nbval-sanitize-with tools/nbval.cfg

test-slow: book
	$(PYTEST) --maxschedchunk 1 -m slow

# Runs the examples and the chapters on the least versions that pyproject.toml allows.
test-oldest: $(READY)
	"$(BIN)/python" -m venv --clear _build/oldest
	_build/oldest/bin/python -m pip install --quiet --editable . ipykernel nbclient psutil pytest \
		$$(grep '^dependencies' pyproject.toml | grep -oE '[a-z]+>=[0-9.]+' | sed 's/>=/==/; s/$$/.*/')
	_build/oldest/bin/python -m pytest --quiet tests/test_examples.py
	_build/oldest/bin/python tools/refresh.py --try $(CHAPTERS)

lab: $(READY) notebooks
	$(LAB) notebooks/index.ipynb

# The reader's own copies, which nothing overwrites.
notebooks: | $(READY)
	FAIRBAND_OUTPUTS=saved "$(BIN)/jupyter-book" build . --all --path-output _build/saved
	cp -R _build/saved/_build/lab $@

edit: $(READY)
	$(LAB) chapters

refresh: $(READY)
	"$(BIN)/python" tools/refresh.py $(CHAPTERS)

# Needs uv. Keeps the locked versions that pyproject.toml still allows.
lock:
	uv pip compile pyproject.toml --extra book --extra lab --extra test --universal \
		--python-version 3.11 --no-annotate --custom-compile-command "make lock" \
		--quiet --output-file requirements.lock

clean:
	rm -rf _build

$(READY): export PATH := $(OWN_PATH)
$(READY): requirements.lock pyproject.toml
	@# Keep a .venv that works, and replace one that a failed attempt left behind.
	@"$(BIN)/python" -c "import pip; $(NEW_ENOUGH)" 2>/dev/null || \
		{ $(PYTHON) -c "$(NEW_ENOUGH)" && $(PYTHON) -m venv --clear .venv; }
	"$(BIN)/python" -m pip install --quiet --requirement requirements.lock --editable .
	@# Build the font cache now: its notice on stderr would fail the first chapter.
	"$(BIN)/python" -c "import matplotlib.pyplot"
	touch $@
