# Builds libclonal and its programs under $(BUILD). The checks are in tests/rules.mk.
VERSION := $(shell sed -n 's/.*CLONAL_VERSION "\(.*\)"/\1/p' include/clonal/status.h)
MAJOR := $(firstword $(subst ., ,$(VERSION)))
SYSTEM ?= $(shell uname -s)

BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
# Hosts find the shared library without LD_LIBRARY_PATH or ldconfig. Packagers set RPATH=.
RPATH ?= -Wl,-rpath,$${libdir}
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g

PACKAGES := openblas zlib htslib
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags $(PACKAGES)))
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --silence-errors --libs $(PACKAGES))
ifeq ($(PACKAGE_LIBS)$(filter clean dist,$(MAKECMDGOALS)),)
$(error $(PKG_CONFIG) cannot find all of: $(PACKAGES). Install them, or set PKG_CONFIG_PATH. \
    $(shell $(PKG_CONFIG) --print-errors --exists $(PACKAGES) 2>&1))
endif

ifeq ($(SYSTEM),Darwin)
LINKNAME := libclonal.dylib
SONAME := libclonal.$(MAJOR).dylib
SHARED := $(BUILD)/libclonal.$(VERSION).dylib
SHARED_FLAGS := -dynamiclib -install_name @rpath/$(SONAME) -current_version $(VERSION)
SYSTEM_FLAGS := -D_DARWIN_C_SOURCE -include lib/base/darwin.h
LIBS := $(PACKAGE_LIBS)
# Apple's ld -r makes hidden symbols local by itself.
LOCALIZE := true
else
LINKNAME := libclonal.so
SONAME := libclonal.so.$(MAJOR)
SHARED := $(BUILD)/libclonal.so.$(VERSION)
SHARED_FLAGS := -shared -Wl,-soname,$(SONAME) -Wl,--version-script=lib/clonal.map
SYSTEM_FLAGS := -D_GNU_SOURCE
LIBS := -Wl,--as-needed $(PACKAGE_LIBS) -lm -pthread
LOCALIZE := $(OBJCOPY) --localize-hidden
endif

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
HOST_FLAGS := -std=c11 $(SYSTEM_FLAGS) -Iinclude $(WARNINGS) -pthread
# These let loops vectorise. Unlike -ffast-math, they keep NaN and the host's floating-point mode.
VECTOR_FLAGS := -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=fast
ifneq ($(findstring clang,$(shell $(CC) --version)),)
VECTOR_FLAGS += -Wno-pass-failed
else
# Partial redundancy elimination would move the clamp in exp(greater(x, floor)) after the call.
VECTOR_FLAGS += -fvect-cost-model=dynamic -fno-tree-pre
endif
LIB_FLAGS := $(HOST_FLAGS) -Ilib $(PACKAGE_CFLAGS) $(VECTOR_FLAGS) -fPIC -fvisibility=hidden

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
LIB_OBJECTS := $(call objects,$(sort $(wildcard lib/*/*.c lib/*/*/*.c)))
PROGRAM_MAINS := $(wildcard examples/programs/clonal-*.c)
PROGRAM_OBJECTS := $(call objects,$(filter-out $(PROGRAM_MAINS),$(wildcard examples/programs/*.c)))
PROGRAMS := $(patsubst examples/programs/%.c,$(BUILD)/bin/%,$(PROGRAM_MAINS))
STATIC := $(BUILD)/libclonal.a
MANUALS := $(patsubst $(BUILD)/bin/%,$(BUILD)/man/%.1,$(PROGRAMS))

.PHONY: all shared install dist clean
.SECONDARY:
.DELETE_ON_ERROR:
all: shared $(STATIC) $(PROGRAMS)
shared: $(SHARED)

$(BUILD)/obj/lib/%.o: lib/%.c
	@mkdir -p $(@D)
	$(CC) $(LIB_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/examples/%.o: examples/%.c
	@mkdir -p $(@D)
	$(CC) $(HOST_FLAGS) $(PACKAGE_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(SHARED): $(LIB_OBJECTS) lib/clonal.map
	$(CC) $(SHARED_FLAGS) $(CFLAGS) $(LDFLAGS) $(LIB_OBJECTS) $(LIBS) -o $@
	ln -sf $(@F) $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $(BUILD)/$(LINKNAME)

# One object whose hidden symbols are made local, so that they cannot clash with a host's.
$(STATIC): $(LIB_OBJECTS)
	$(LD) -r $^ -o $(BUILD)/obj/clonal.o
	$(LOCALIZE) $(BUILD)/obj/clonal.o
	rm -f $@ && $(AR) rcs $@ $(BUILD)/obj/clonal.o

$(BUILD)/bin/%: $(BUILD)/obj/examples/programs/%.o $(PROGRAM_OBJECTS) $(STATIC)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/man/%.1: $(BUILD)/bin/%
	@mkdir -p $(@D)
	$< --man > $@

install: all $(MANUALS)
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig' \
	    $(foreach folder,bin include/clonal share/man/man1 share/clonal,'$(DESTDIR)$(PREFIX)/$(folder)')
	install -m 755 $(PROGRAMS) '$(DESTDIR)$(PREFIX)/bin'
	install -m 644 include/clonal/*.h '$(DESTDIR)$(PREFIX)/include/clonal'
	install -m 644 $(MANUALS) '$(DESTDIR)$(PREFIX)/share/man/man1'
	install -m 644 examples/gdb/clonal_printers.py '$(DESTDIR)$(PREFIX)/share/clonal'
	install -m 644 $(SHARED) $(STATIC) '$(DESTDIR)$(LIBDIR)'
	cp -RP $(BUILD)/$(SONAME) $(BUILD)/$(LINKNAME) '$(DESTDIR)$(LIBDIR)'
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' \
	    -e 's|@PACKAGES@|$(PACKAGES)|' -e 's|@RPATH@|$(RPATH)|' clonal.pc.in \
	    > '$(DESTDIR)$(LIBDIR)/pkgconfig/clonal.pc'

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/libclonal-$(VERSION).tar.gz --transform 's|^|libclonal-$(VERSION)/|' \
	    --owner=0 --group=0 --sort=name --exclude-from=.gitignore \
	    $(wildcard Makefile *.md clonal.pc.in pyproject.toml include lib tests examples docs) \
	    .ci .clang-format .clang-tidy .gitignore

clean:
	rm -rf $(BUILD)

include tests/rules.mk $(wildcard tests/*/rules.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
