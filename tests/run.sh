#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."

.ci/install build test
make -s -j"$(nproc)" --output-sync=line all
make -s -j"$(nproc)" --output-sync=target test
