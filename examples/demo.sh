#!/usr/bin/env bash
# Installs what is missing, builds, and analyses the bundled simulated tumour and cohort.
set -euo pipefail
cd "$(dirname "$0")/.."

.ci/install build
make -s -j"$(nproc)"

echo "One tumour:"
build/bin/clonal-fit examples/data/tumour.tsv -o build/demo/tumour
printf '\nA cohort:\n'
build/bin/clonal-cohort examples/data/cohort.tsv -o build/demo/cohort
