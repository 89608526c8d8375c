#!/usr/bin/env bash
# Makes .installed/ beside this script: Windows' Python, Citelode's wheel, all that it needs, and the models' files.
# It needs uv, micromamba, binutils and the project's .venv. The tests need Debian's wine and wine64 too.
set -euo pipefail
cd "$(dirname "$0")/../.."
installed="$PWD/.ci/windows/.installed"
rm -rf "$installed"

micromamba create --quiet --yes --prefix "$installed/python" --platform win-64 --channel conda-forge --no-deps \
    --file .ci/windows/python.txt
rm -rf "$installed/python/lib" # micromamba's own pip, in a folder that Windows could not tell from Lib

# Wheels written in Rust import ProcessPrng from a library that Wine 8 lacks. Its older name does the same.
printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$installed/random.def"
as -o "$installed/empty.o" /dev/null
objcopy --output-target pe-x86-64 "$installed/empty.o"
ld -m i386pep --shared --entry 0 -o "$installed/python/bcryptprimitives.dll" "$installed/empty.o" "$installed/random.def"

uv build --quiet --wheel --out-dir "$installed"
uv pip install --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.11 --only-binary :all: \
    --no-compile-bytecode --target "$installed/packages" --requirements pyproject.toml --all-extras pytest trustme

HF_HUB_DISABLE_PROGRESS_BARS=1 HF_HUB_VERBOSITY=error .venv/bin/python .ci/windows/fetch_models.py "$installed/hub"
