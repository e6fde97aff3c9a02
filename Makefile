PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m uv pip install --quiet --python $(BIN)/python --compile-bytecode
WINDOWS := $(CURDIR)/.bench/windows
WINE := WINEPREFIX="$(WINDOWS)/prefix" WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe= LC_ALL=C.UTF-8 wine

.PHONY: demo test lint fuzz soak live-database installs oldest windows bench snapshots reference

demo: .venv/installed  ## Show the tools at work on real files.
	@$(BIN)/python examples/demo.py

test: lint  ## Run the linters and the tests.
	$(BIN)/pytest --quiet --numprocesses auto --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

fuzz: .venv/installed-dev  ## Fuzz for some minutes. SEED=7 picks another run.
	LOOKONLY_FUZZ=$(or $(SEED),1) $(BIN)/pytest --quiet --numprocesses auto --timeout 0 tests/test_fuzz.py

soak: .venv/installed-dev  ## Drive 10,000 calls from 16 callers through one server.
	$(BIN)/python tests/soak.py

live-database: .venv/installed-dev  ## Read a SQLite database for two minutes while it is written.
	$(BIN)/python tests/live_database.py

installs: .venv/installed-dev  ## Run the README on a wheel and on HEAD's git URL, with and without the extras.
	LOOKONLY_INSTALLS=1 $(BIN)/pytest --verbose --capture no --timeout 900 tests/test_install.py -k fresh

oldest: .venv/ready  ## Run the tests on the lower bounds of pyproject.toml.
	$(BIN)/python -m uv venv --quiet --clear --python $(BIN)/python .bench/oldest
	$(BIN)/python -m uv pip compile --quiet --no-deps --resolution lowest-direct pyproject.toml -o .bench/oldest.txt
	$(BIN)/python -m uv pip install --quiet --python .bench/oldest -c .bench/oldest.txt --editable . --group dev
	.bench/oldest/bin/pytest --quiet --numprocesses auto --dist loadfile

windows: .bench/windows/installed  ## Run the tests on Windows' Python, under Wine. ONLY=tests/fs runs some.
	@# Under Wine, pytest's own cleaning would follow links, and Python cannot start with a file as its output.
	@rm -rf .bench/windows/prefix/drive_c/tests
	: | $(WINE) "$(WINDOWS)/python/python.exe" -m pytest --quiet --timeout 900 --basetemp C:/tests $(ONLY) 2>&1 | tee .bench/windows/log
	@tail -n 1 .bench/windows/log | grep passed | grep -qvE '[0-9] (failed|error)'

bench: .venv/installed-dev .bench/seaweedfs  ## Measure lookonly beside its peers. ONLY=search runs one group.
	$(BIN)/python -m bench $(ONLY)

snapshots: .venv/installed-dev  ## Rewrite the recorded replies after a change that is meant.
	LOOKONLY_SNAPSHOTS=1 $(BIN)/pytest --quiet tests/test_snapshots.py

reference: .venv/installed-dev  ## Rewrite docs/reference.md from the tools' signatures.
	$(BIN)/python docs/make_reference.py

# The S3 server of tests/s3 and of the benchmark, which pass over S3 without it.
.bench/seaweedfs:
	! command -v micromamba >/dev/null || \
		micromamba create --yes --quiet --prefix "$(CURDIR)/$@" --override-channels --channel conda-forge seaweedfs

.venv/ready:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	@touch $@

.venv/installed: pyproject.toml .venv/ready
	$(INSTALL) --editable .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --group dev
	@touch $@

.bench/windows/ready: tests/wine/prng_dll.py | .venv/ready
	@command -v wine >/dev/null || { echo "Wine is needed. On Debian: apt-get install wine wine64"; exit 1; }
	@command -v micromamba >/dev/null || { echo "micromamba is needed, to fetch Python for Windows."; exit 1; }
	rm -rf .bench/windows
	micromamba create --yes --quiet --prefix "$(WINDOWS)/python" --platform win-64 --override-channels --channel conda-forge python=3.12
	@# To Wine, lib would hide Lib. Wine 8 aborts on _wmi, which Python can do without.
	rm -rf .bench/windows/python/lib .bench/windows/python/DLLs/_wmi.pyd
	$(WINE) winecfg -v win10
	@# NumPy needs functions that only Microsoft's own C runtime has.
	$(WINE) reg add 'HKCU\Software\Wine\AppDefaults\python.exe\DllOverrides' /v ucrtbase /d native,builtin /f
	$(BIN)/python tests/wine/prng_dll.py .bench/windows/prefix/drive_c/windows/system32/bcryptprimitives.dll
	@touch $@

.bench/windows/installed: pyproject.toml .bench/windows/ready
	$(BIN)/python -m uv pip install --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.12 \
		--only-binary :all: --target .bench/windows/python/Lib/site-packages -r pyproject.toml --group test
	echo "Z:$(CURDIR)/src" > .bench/windows/python/Lib/site-packages/lookonly.pth
	@touch $@
