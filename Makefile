.PHONY: run test lint lab docs serve refresh weights
IN := scripts/activated
ENVIRONMENT := .conda/.built
# Two workers that each start a BLAS thread for every core take many times as long.
ONE_THREAD := OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1

run: $(ENVIRONMENT)  ## Run every experiment on its defaults: two at a time, and then `speed` by itself
	@$(IN) kbnlp list --names | grep -vx speed | $(IN) xargs -n 1 -P 2 kbnlp run
	@$(IN) kbnlp run speed

test: lint  ## Every check, the notebooks' examples, and pytest, which runs every experiment
	$(ONE_THREAD) $(IN) nbdev-test nbs/library --n-workers 2
	$(ONE_THREAD) $(IN) pytest -q -n 2 --dist worksteal

lint: $(ENVIRONMENT)
	$(IN) python scripts/notebooks.py check
	$(IN) ruff check
	$(IN) ruff format --check
	$(IN) mypy
	$(IN) lint-imports

lab: $(ENVIRONMENT)  ## JupyterLab
	$(IN) jupyter lab

docs: $(ENVIRONMENT)  ## The manual and the committed reports, as a site in _docs/
	$(IN) python scripts/manual.py

serve: $(ENVIRONMENT)  ## Serve that site on this machine only
	@test -d _docs || $(MAKE) docs
	$(IN) python -m http.server --bind 127.0.0.1 --directory _docs

refresh: $(ENVIRONMENT)  ## Export the library, and rerun the notebooks named in NB to update their outputs
	$(IN) python scripts/notebooks.py refresh $(NB)

weights: $(ENVIRONMENT)  ## Refit the shipped weights from the public data sets: all, or those named in MODELS
	$(IN) python scripts/refit.py $(MODELS)

$(ENVIRONMENT): environment.yml
	@echo "Building the environment in .conda/"
	python3 -m venv .conda/solver
	.conda/solver/bin/pip install --quiet py-rattler==0.30.2 pyyaml==6.0.5
	.conda/solver/bin/python scripts/build_environment.py .conda
	touch $@
