"""Fits a tumour whose read counts are in a data frame, and prints each mutation's cluster."""

import pandas as pd

import clonal

counts = pd.DataFrame(
    {
        "mutation_id": ["APC", "KRAS", "TP53", "SMAD4", "ATM", "BRAF", "PIK3CA", "FBXW7"],
        "ref_counts": [604, 589, 611, 597, 882, 871, 890, 877],
        "alt_counts": [396, 411, 389, 403, 118, 129, 110, 123],
        "tumour_content": 0.8,
    }
)
for row in clonal.fit(counts).mutations.itertuples():
    print(f"{row.mutation_id}\t{row.cluster_id}\t{row.cellular_prevalence:.2f}")
