#!/usr/bin/env bash
# Installs the hosts in package.json beside this script, at the versions in package-lock.json. They need Node 20.
set -euo pipefail
cd "$(dirname "$0")"

npm ci --silent --ignore-scripts --no-audit --no-fund
# All that these two packages' own install scripts do is to pick the program for this platform.
ln -sf ../@anthropic-ai/claude-code-linux-x64/claude node_modules/.bin/claude
ln -sf ../opencode-linux-x64-baseline/bin/opencode node_modules/.bin/opencode
