#!/usr/bin/env bash
# Runs the tests beside this script, after install.sh. Its arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."

.venv/bin/python -m citelode.inference.prefetch
models=$(.venv/bin/python -c 'from citelode import Settings; print(Settings.from_environment().model_dir)')
.ci/offline env CITELODE_MODEL_DIR="$models" NODE_DIR="$(dirname "$(command -v node)")" \
    .venv/bin/python -m pytest -p no:cacheprovider .ci/hosts "$@"
