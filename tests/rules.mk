# The checks. Each tests/MODULE/test_NAME.c is a Check program that sees the library's insides; the
# other C files beside them are shared helpers.
TEST_MAINS := $(sort $(wildcard tests/*/test_*.c))
TEST_HELPERS := $(filter-out $(TEST_MAINS) tests/bench/% tests/fuzz/%,$(wildcard tests/*/*.c))
TEST_FLAGS = $(LIB_FLAGS) -Itests $(shell $(PKG_CONFIG) --cflags check)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
# For example: make unit ONLY=hintra. A cross build sets EMULATOR.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter tests/$(ONLY)%,$(TEST_MAINS)))

ABI := tests/abi/libclonal.abi
ABI_OPTIONS := --drop-private-types --no-show-locs

.PHONY: test unit sanitize races with-clang python-tests exports abi abi-baseline
.PHONY: lint tidy layers format docs

test: unit sanitize races fuzz-replay with-clang abi python-tests

$(BUILD)/obj/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libtesting.a: $(call objects,$(TEST_HELPERS)) $(LIB_OBJECTS)
	rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libtesting.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(shell $(PKG_CONFIG) --libs check) -o $@

$(BUILD)/tests/faults/test_failures: override LDFLAGS += \
    -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=pthread_create

unit: $(addsuffix .run,$(UNIT_TESTS))
$(BUILD)/tests/%.run: $(BUILD)/tests/%
	@$(EMULATOR) $<

sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' unit

# ThreadSanitizer cannot start under the wide address randomisation of recent kernels.
races:
	setarch -R $(MAKE) BUILD=$(BUILD)/races CFLAGS='-O1 -g -fsanitize=thread' ONLY=faults/test_hosts unit

with-clang:
	$(MAKE) BUILD=$(BUILD)/clang CC=clang CFLAGS='-O2 -Werror' all exports unit

python-tests: all
	BUILD=$(BUILD) $(PYTHON) -m pytest

# Both libraries export exactly the functions that the headers declare.
exports: $(SHARED) $(STATIC)
	cat include/clonal/*.h | tr '\n' ' ' | grep -oP 'CLONAL_API [\w *]+?\Kclonal_\w+(?=\()' | \
	    sort > $(BUILD)/declared
	nm -D --defined-only $(SHARED) | awk '$$2 != "A" {sub(/@@CLONAL_.*/, "", $$3); print $$3}' | \
	    sort | diff $(BUILD)/declared -
	nm -g --defined-only $(STATIC) | awk 'NF == 3 {print $$3}' | sort | diff $(BUILD)/declared -

abi: exports
	abidiff $(ABI_OPTIONS) --no-added-syms --headers-dir2 include/clonal $(ABI) $(SHARED)

abi-baseline: $(SHARED)
	abidw $(ABI_OPTIONS) --headers-dir include/clonal --no-corpus-path --no-comp-dir-path \
	    --exported-interfaces-only --out-file $(ABI) $(SHARED)

SOURCES = $(shell find include lib tests examples -name '*.[ch]' -o -name '*.cpp')
lint: tidy layers
	clang-format --dry-run -Werror $(SOURCES)
	ruff check && ruff format --check
	$(PYTHON) -m mypy

# Each module includes only itself, the shared ones before it, and those after its colon.
SHARED_LAYERS := base numeric model tree data
LAYERS := io hintra simulate method segments:method clones:method,segments \
          hetfhmm:method,segments sampler:io,method,segments,clones,hetfhmm
layers:
	shared=; for layer in $(SHARED_LAYERS) $(LAYERS); do \
	    module=$${layer%:*}; \
	    grep -rnP "^#include \"(?!($$shared$$(echo $$layer | tr :, '||'))/)" lib/$$module && exit 1; \
	    case $$shared in *data*) ;; *) shared="$$shared$$module|" ;; esac; \
	done

docs: $(SHARED)
	CLONAL_LIBRARY=$(SHARED) $(PYTHON) docs/generate.py

format:
	clang-format -i $(SOURCES)
	ruff format

# For example: make tidy FILES='lib/base/*.c'
FILES ?= $(filter-out %.h,$(SOURCES))
tidy: $(addsuffix .tidy,$(wildcard $(FILES)))
%.c.tidy:
	clang-tidy --quiet $*.c -- $(HOST_FLAGS) -Ilib -Itests $(PACKAGE_CFLAGS) -fopenmp-simd
%.cpp.tidy:
	clang-tidy --quiet $*.cpp -- -std=c++17 -Iinclude
