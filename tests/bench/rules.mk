# The benchmarks, as Markdown tables. For example:
#   make bench PARTS='cohorts readers' DATA=real-files PEERS=peers/bin
# CLOCK=cpu reports processor time in place of elapsed time, for a machine that is not idle.
BENCH_TOOLS := $(BUILD)/bench/host $(BUILD)/bench/kernels
BENCH_PYTHON = CLONAL_BUILD=$(abspath $(BUILD)) CLONAL_LIBRARY=$(abspath $(SHARED)) \
    CLONAL_CLOCK=$(CLOCK) PYTHONPATH=lib/python $(PYTHON) -B

.PHONY: bench experiments

$(BUILD)/bench/host: $(call objects,tests/bench/host.c) $(STATIC)
$(BUILD)/bench/kernels: $(LIB_OBJECTS) \
    $(call objects,$(addprefix tests/bench/,kernels.c method_kernels.c clones_kernel.c peaks.c))
$(BENCH_TOOLS):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

bench: all $(BENCH_TOOLS)
	@$(BENCH_PYTHON) tests/bench/bench.py $(PARTS) $(if $(DATA),--data '$(DATA)') \
	    $(if $(PEERS),--peers '$(PEERS)')

experiments: all
	@$(BENCH_PYTHON) tests/bench/experiments.py
