# SPDX-License-Identifier: GPL-2.0

CFLAGS ?= -O2 -g

include needs.mk

LIBRARIES := json-c libdw libelf libnl-genl-3.0 ncursesw
# Without libbpf, locks on the heap get no names. LIBBPF=0 leaves it out.
LIBBPF ?= $(shell $(PKG_CONFIG) --exists libbpf 2>/dev/null && echo 1)
ifeq ($(LIBBPF),1)
LIBRARIES += libbpf
override CPPFLAGS += -DHAVE_LIBBPF
endif
VERSION := $(shell cat ../VERSION)

ALL_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DLOCKSTAT_VERSION='"$(VERSION)"' \
	-I. -I../include/uapi $(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null) $(CPPFLAGS)
ALL_CFLAGS := -std=gnu11 -Wall -Wextra $(CFLAGS)
ALL_LDLIBS := $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null) -lstdc++ -lm $(LDLIBS)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

SOURCES := $(filter-out build/% fuzz/% static/% tests/%,$(sort $(shell find */ -name '*.c')))
OBJECTS := $(patsubst %.c,build/%.o,main.c $(SOURCES))
CHECK_OBJECTS := $(SOURCES:%.c=build/check/%.o)
TESTS := $(patsubst %.c,build/check/%,$(wildcard tests/*_test.c))

FUZZ_CC ?= clang
FUZZ_TARGETS ?= $(patsubst fuzz/%_fuzz.c,%,$(wildcard fuzz/*_fuzz.c))
FUZZ_SECONDS ?= 0
FUZZ_OBJECTS := $(patsubst %.c,build/fuzz/%.o,fuzz/harness.c $(SOURCES))
FUZZERS := $(FUZZ_TARGETS:%=build/fuzz/fuzz/%_fuzz)

.PHONY: all check fuzz clean

all: lockstat-read

lockstat-read: $(OBJECTS)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

build/%.o: %.c Makefile ../VERSION
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

build/check/%.o: %.c Makefile ../VERSION
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

# The harness passes every test arguments that it may not use, and compares mixed types.
$(TESTS:=.o): ALL_CFLAGS += -Wno-unused-parameter -Wno-sign-compare
$(TESTS:=.o): ALL_CPPFLAGS += -isystem \
	$(or $(KSELFTEST_DIR),$(error set KSELFTEST_DIR to the directory of kselftest_harness.h))

$(TESTS): %: %.o $(CHECK_OBJECTS)
	$(CC) $(ALL_CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS) -ldl

include tests/kmod.mk tests/specimen.mk

check: $(TESTS)
	@status=0; for test in $(TESTS); do $$test || status=1; done; exit $$status

build/fuzz/%.o: %.c Makefile ../VERSION
	@mkdir -p $(@D)
	$(FUZZ_CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(SANITIZE) -fsanitize=fuzzer -MMD -MP -c -o $@ $<

$(FUZZERS): %: %.o $(FUZZ_OBJECTS)
	$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -Wl,--wrap=exit $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

fuzz: $(FUZZERS)
	@fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

include static/static.mk

ifneq ($(MAKECMDGOALS),clean)
$(call need,$(if $(filter static,$(MAKECMDGOALS)),static,user))
endif

clean:
	$(RM) -r build lockstat-read

-include $(OBJECTS:.o=.d) $(CHECK_OBJECTS:.o=.d) $(TESTS:=.d)
-include $(FUZZ_OBJECTS:.o=.d) $(FUZZERS:=.d)
