# A tour of a sampler inside examples/hosts/gibbs_loop.c. docs/debugging.md explains each part.

# Stop in the host once its handles exist, and look at them.
break alternate
run
print sampler
up
print model
print dataset
down

# Take a step of the schedule, then each half.
call clonal_sampler_step(sampler)
call clonal_sampler_gibbs_sweep(sampler)
call clonal_sampler_eg_update(sampler)
print clonal_sampler_log_likelihood(sampler)

# Set the first sample's prevalences, the normal cells' first, and read them back.
call clonal_sampler_set_prevalences(sampler, 0, {0.25, 0.5, 0.125, 0.125}, 4)
print clonal_sampler_prevalence(sampler, 0, 1)
printf "%s", clonal_sampler_dump(sampler)

# Make a result table, with room for its handle on the host's heap.
set $table = (clonal_table **) malloc(sizeof (void *))
call clonal_sampler_table(sampler, "clones", $table)
print *$table
call clonal_table_finalize(*$table)

# Run again on a file that does not exist, and stop where the error is born.
delete
break clonal_error_born
run absent.tsv
backtrace
