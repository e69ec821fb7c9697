#!/bin/sh
# Usage: run.sh PYTHON WHEEL [PYTEST_ARGUMENT...]
# Installs the wheel in a new virtual environment, and runs the package's tests there.
# The other packages are borrowed from PYTHON, so nothing is fetched.
set -eu
python=$1
wheel=$2
shift 2

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$python" -m venv --without-pip "$folder"
own=$("$folder/bin/python" -c 'import site; print(site.getsitepackages()[0])')
"$python" -c 'import site; print(*site.getsitepackages(), sep="\n")' >"$own/borrowed.pth"
"$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-index "$wheel"
"$folder/bin/python" -m pytest "$(dirname "$0")" "$@"
