#!/usr/bin/env bash
# Installs the peers and the official MCP tools into a folder of their own: benchmarks/peers.sh FOLDER
# It needs uv, and Node 22 or newer, which it gets through micromamba if need be.
set -euo pipefail
mkdir -p "${1:?name a folder}"
cd "$1"

if [ ! -x node/bin/node ]; then
    if [ "$(node -p 'parseInt(process.versions.node)' 2>/dev/null || echo 0)" -ge 22 ]; then
        mkdir -p node/bin
        ln -sf "$(command -v node)" "$(command -v npm)" node/bin/
    else
        micromamba create --quiet --yes --prefix "$PWD/node" --channel conda-forge 'nodejs>=22,<25'
    fi
fi
PATH="$PWD/node/bin:$PATH" npm install --prefix . --silent \
    mcp-searxng@2.4.0 @modelcontextprotocol/inspector@2.19.0 @modelcontextprotocol/conformance@0.2.0-alpha.12

uv venv --quiet --allow-existing --python '>=3.12,<3.15' python # TinySearch needs 3.12
uv pip install --quiet --python python/bin/python mcp-server-fetch trafilatura==2.4.0 tinysuite-search==0.6.6 liteparse==2.21.1
python/bin/hf download --quiet Xenova/all-MiniLM-L6-v2 onnx/model.onnx tokenizer.json --local-dir all-MiniLM-L6-v2

# mcp-server-fetch would install its Readability.js during its first call, which hangs where there is no network.
PATH="$PWD/node/bin:$PATH" npm install --silent --prefix python/lib/python3*/site-packages/readabilipy/javascript
