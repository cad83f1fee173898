#!/bin/sh
# Makes the three patients that patients.tsv names.
set -e
for seed in 1 2 3; do
    clonal-simulate genome --seed $seed --snp-count 1000 --mutation-count 200 --sample-count 2 \
        -o simulated/P$seed
done
