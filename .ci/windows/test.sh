#!/usr/bin/env bash
# Runs the tests beside this script on Windows' Python, after install.sh. Its arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."

.ci/offline timeout 900 .ci/windows/python.sh -m pytest -p no:cacheprovider .ci/windows "$@"
