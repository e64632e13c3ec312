# Each target installs what it needs into .venv* folders. `make` lists them; docs/development.md says more.

PYTHON ?= python3
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
APT = $(SUDO) sh -c 'apt-get update -qq && \
	DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$$@" >/dev/null' --
UV := .venv-uv/bin/uv
VENV := .venv
PROMTOOL := .venv-promtool/usr/bin/promtool
RUN := $(VENV)/bin/python -m
QUICK := -n 2 tests --ignore tests/faults --ignore tests/live --ignore tests/packaging
# So that parallel test processes collect the same tests.
test-quick: export PYTHONHASHSEED := 0

.PHONY: help demo up test test-quick test-packaging test-live test-compose test-versions \
	test-live-versions lint bench sweep faults test-own-stacks test-fab scale chromium servers mysql clean
.NOTPARALLEL:

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-19s %s\n", $$1, $$2}' Makefile

demo: $(VENV)/has-airflow ## watch a real Airflow start a run at its declared time
	@exec $(RUN) dev.demo

up: $(VENV)/has-airflow ## run Airflow and its UI on dags/, until Ctrl-C
	@exec $(RUN) dev.up $(ARGS)

test: test-quick test-packaging test-live ## all tests, on the newest Airflow

test-quick: $(VENV)/has-test $(VENV)/has-exchanges $(VENV)/has-lint $(VENV)/has-postgres $(VENV)/has-mysql $(VENV)/has-dag-factory $(PROMTOOL) ## the tests that need no live Airflow
	$(RUN) pytest $(QUICK) $(ARGS)

test-packaging: $(VENV)/has-test ## install from a wheel and from git, outside the checkout
	$(RUN) pytest tests/packaging $(ARGS)

test-live: $(VENV)/has-test $(VENV)/has-browser chromium ## end-to-end tests on local processes
	$(RUN) pytest tests/live $(ARGS)

test-compose: $(VENV)/has-test $(VENV)/has-browser $(VENV)/has-postgres chromium ## the same on docker-compose.yaml
	LIVE_STACK=compose $(RUN) pytest tests/live $(ARGS)

test-versions: $(VENV)/has-test ## scheduler and report tests on six Airflow versions
	$(RUN) dev.versions quick $(ARGS)

test-live-versions: $(VENV)/has-test chromium ## end-to-end tests on Airflow 2.7.2, 2.11 and the newest
	$(RUN) dev.versions live $(ARGS)

lint: $(VENV)/has-lint ## ruff, mypy and the layers
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(VENV)/bin/lint-imports --no-cache

bench: $(VENV)/has-test $(VENV)/has-exchanges $(VENV)/has-bench $(VENV)/has-browser $(VENV)/has-postgres $(VENV)/has-mysql chromium servers mysql ## speed and memory, beside other libraries
	$(RUN) benchmarks $(ARGS)

sweep: $(VENV)/has-test $(VENV)/has-exchanges ## the long comparison of schedules with independent oracles
	$(RUN) tests.schedule.sweep $(ARGS)

faults: test-own-stacks $(VENV)/has-mysql mysql ## two schedulers on PostgreSQL or MySQL, killed at random
	$(RUN) tests.faults $(ARGS)

test-own-stacks: $(VENV)/has-test $(VENV)/has-postgres $(VENV)/has-celery servers test-fab ## clock changes, an outage, Celery, pinning, FAB
	$(RUN) pytest tests/faults --ignore tests/faults/test_fab.py

test-fab: .venv-fab/ready chromium ## the page under the FAB auth manager
	.venv-fab/bin/python -m pytest tests/faults/test_fab.py $(ARGS)

scale: $(VENV)/has-test $(VENV)/has-bench $(VENV)/has-postgres servers ## thousands of DAGs, beside stock cron
	$(RUN) benchmarks.scale $(ARGS)

clean: ## remove the environments, and the database of `make up`
	rm -rf .venv .venv-* .airflow

# System packages, through Debian's apt. The tests start private instances, and use no running server.
chromium:
	@command -v chromium >/dev/null || { echo "Installing Chromium"; $(APT) chromium fonts-dejavu-core; }

servers:
	@ls /usr/lib/postgresql/*/bin/initdb /usr/bin/redis-server /usr/bin/faketime >/dev/null 2>&1 || \
		{ echo "Installing PostgreSQL, Redis and libfaketime"; $(APT) postgresql redis-server faketime; }

# Unpacked, since installing Debian's package would start a Prometheus server.
$(PROMTOOL):
	@echo "Unpacking promtool into .venv-promtool"
	@$(SUDO) apt-get update -qq
	@mkdir -p .venv-promtool && cd .venv-promtool && \
		{ apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus; } && \
		dpkg --extract *.deb . && rm *.deb

# Debian has only MariaDB, which Airflow does not support.
mysql:
	@if test -x .venv-mysql/bin/mysqld; then :; elif command -v micromamba >/dev/null; then \
		echo "Installing MySQL into .venv-mysql"; \
		micromamba create --yes --quiet --prefix "$(CURDIR)/.venv-mysql" --channel conda-forge mysql-server=8.4; \
	else echo "Without micromamba, MySQL is not installed, and what needs it is left out"; fi

$(UV):
	@echo "Installing uv into .venv-uv"
	@$(PYTHON) -m venv .venv-uv
	@.venv-uv/bin/python -m pip install --quiet --disable-pip-version-check uv

# The newest Airflow needs a later Python than this package does; uv fetches one if there is none.
$(VENV)/has-airflow: pyproject.toml | $(UV)
	@echo "Installing Airflow and this package into $(VENV)"
	@test -x $(VENV)/bin/python || $(UV) venv --quiet --python '>=3.11,<3.15' $(VENV)
	@$(UV) pip install --quiet --python $(VENV) --group airflow --editable .
	@touch $@

# In a folder of its own, since its plugin would add a listener to every test.
$(VENV)/has-dag-factory: $(VENV)/has-airflow
	@$(UV) pip install --quiet --python $(VENV) --no-deps --target $(VENV)/dag-factory --group yaml
	@touch $@

# An environment of its own, since FAB needs an older python-dateutil than Airflow gets.
.venv-fab/ready: $(VENV)/has-airflow
	@echo "Installing Airflow with FAB into .venv-fab"
	@$(UV) venv --quiet --clear --python $(VENV)/bin/python .venv-fab
	@$(UV) pip install --quiet --python .venv-fab --group airflow --group fab --editable .
	@touch $@

# One stamp for each dependency group in pyproject.toml.
$(VENV)/has-%: $(VENV)/has-airflow
	@echo "Installing the $* tools into $(VENV)"
	@$(UV) pip install --quiet --python $(VENV) --group airflow --group $*
	@touch $@
