# The checks. Each tests/MODULE/test_NAME.c is a Check program that sees the library's insides; the
# other C files beside them are shared helpers.
TEST_MAINS := $(sort $(wildcard tests/*/test_*.c))
TEST_HELPERS := $(filter-out $(TEST_MAINS) tests/bench/% tests/fuzz/%,$(wildcard tests/*/*.c))
TEST_FLAGS = $(LIB_FLAGS) -Itests $(shell $(PKG_CONFIG) --cflags check)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
# For example: make unit ONLY=hintra
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter tests/$(ONLY)%,$(TEST_MAINS)))

.PHONY: unit sanitize tidy

$(BUILD)/obj/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libtesting.a: $(call objects,$(TEST_HELPERS)) $(LIB_OBJECTS)
	rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libtesting.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(shell $(PKG_CONFIG) --libs check) -o $@

unit: $(addsuffix .run,$(UNIT_TESTS))
$(BUILD)/tests/%.run: $(BUILD)/tests/%
	@$<

sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' unit

# For example: make tidy FILES='lib/base/*.c'
FILES ?= $(shell find lib tests examples -name '*.c')
tidy: $(addsuffix .tidy,$(wildcard $(FILES)))
%.c.tidy:
	clang-tidy --quiet $*.c -- $(HOST_FLAGS) -Ilib -Itests $(PACKAGE_CFLAGS) -fopenmp-simd
