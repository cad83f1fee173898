# One row for each input file, with the columns tumour_id and file.
sheet: patients.tsv
# The genes whose order the cohort learns, one on each line.
drivers: drivers.txt
# More words for each program's command line, such as "--max-clones 8".
fit_options: ""
cohort_options: ""
