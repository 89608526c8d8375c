#!/usr/bin/env bash
# Starts a new Windows under Wine, installs Citelode's wheel there, and runs its Python with the arguments given.
# Run it through .ci/offline, which gives it a home folder and ends Wine's services.
set -euo pipefail
installed="$(cd "$(dirname "$0")" && pwd)/.installed"

export USER='Zoë 田中' # so every path of ours holds a space, and letters outside the code page
export WINEDEBUG=-all
# No .NET, browser or debugger. No desktop, which would hold the pipes of the program that first wanted one.
# numpy aborts on Wine's own C runtime, so Microsoft's comes first.
export WINEDLLOVERRIDES='mscoree=;mshtml=;winedbg.exe=d;explorer.exe=d;ucrtbase=n,b'

# The services that start here would hold a pipe open for ever.
mkdir "$HOME/.wine"
{ wineserver -p && wine winecfg -v win10; } >/dev/null 2>&1

windows() { : | wine "$@" 2>&1 | cat; } # Python's standard streams can be only pipes

# A virtual environment, as `uv tool install` makes: its python.exe is a launcher, and so is citelode.exe.
venv="$HOME/.wine/drive_c/users/$USER/my tools"
python="C:\\users\\$USER\\my tools\\Scripts\\python.exe"
windows "$installed/python/python.exe" -m venv --without-pip "C:\\users\\$USER\\my tools"
echo "import site; site.addsitedir(r'Z:$installed/packages')" >"$venv/Lib/site-packages/packages.pth"
pip=("$installed"/python/Lib/ensurepip/_bundled/pip-*.whl)
wheel=("$installed"/citelode-*.whl)
windows "$python" "Z:${pip[0]}/pip" install --quiet --no-index --no-deps --no-compile "Z:${wheel[0]}"

windows "$python" "$@"
