# libFuzzer on every parser, under the sanitizers. Each fuzz_NAME.c is a target, and corpus/NAME.tar.gz
# holds its inputs.
#   make fuzz-replay                          runs each stored input once
#   make fuzz TARGETS=vcf FUZZ_SECONDS=60     looks for more, and stores the fewest that cover all
# An input that fails is left in $(BUILD)/fuzz; give it to the target there to see the fault again.
TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600
FUZZ := $(BUILD)/fuzz
FUZZ_OPTIONS = -timeout=25 -max_len=4096 -artifact_prefix=$(FUZZ)/$*-

.PHONY: fuzz fuzz-replay fuzzers

fuzzers:
	$(MAKE) BUILD=$(FUZZ) CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
	    $(TARGETS:%=$(FUZZ)/fuzz_%)

$(BUILD)/fuzz_%: $(call objects,tests/fuzz/fuzz_%.c tests/fuzz/harness.c) $(LIB_OBJECTS)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@

# Tracing comparisons helps with the formats, and would only slow the rest.
ifneq ($(findstring fuzzer,$(CFLAGS)),)
$(foreach module,base numeric model tree segments clones hetfhmm hintra,$(BUILD)/obj/lib/$(module)/%.o): \
    override CFLAGS += -fno-sanitize-coverage=trace-cmp
endif

fuzz-unpack-%: fuzzers
	rm -rf $(FUZZ)/$*.stored && mkdir -p $(FUZZ)/$*.stored $(FUZZ)/$*.grown
	tar -xzf tests/fuzz/corpus/$*.tar.gz -C $(FUZZ)/$*.stored

fuzz-replay: $(TARGETS:%=fuzz-replay-%)
fuzz-replay-%: fuzz-unpack-%
	$(FUZZ)/fuzz_$* $(FUZZ_OPTIONS) -runs=0 -verbosity=0 $(FUZZ)/$*.stored </dev/null

fuzz: $(TARGETS:%=fuzz-grow-%)
fuzz-grow-%: fuzz-unpack-%
	$(FUZZ)/fuzz_$* $(FUZZ_OPTIONS) -max_total_time=$(FUZZ_SECONDS) \
	    $(FUZZ)/$*.grown $(FUZZ)/$*.stored </dev/null
	rm -rf $(FUZZ)/$*.least && mkdir $(FUZZ)/$*.least
	$(FUZZ)/fuzz_$* $(FUZZ_OPTIONS) -set_cover_merge=1 -use_counters=0 \
	    $(FUZZ)/$*.least $(FUZZ)/$*.grown $(FUZZ)/$*.stored </dev/null
	tar -czf tests/fuzz/corpus/$*.tar.gz --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner \
	    -C $(FUZZ)/$*.least .
