# SPDX-License-Identifier: GPL-2.0
# Each .c file here is a test program, linked with lib/. Name it SUBJECT_test.c, so that git
# ignores the program. TESTS=... picks some by name.

KDIR ?= /lib/modules/$(shell uname -r)/build
# The directory with kselftest_harness.h. Only a kernel source tree has one, not its headers.
# Failing that it comes from Debian's linux-source, fetched when a program is first compiled.
KSELFTEST_DIR ?= $(or $(dir $(wildcard $(KDIR)/tools/testing/selftests/kselftest_harness.h)), \
	$(shell guest/linux-source), \
	$(error set KSELFTEST_DIR to tools/testing/selftests in a kernel source tree))

PROGRAMS := $(basename $(sort $(wildcard *.c)))
# These are built a second time, as 32-bit programs. They do without the reader, and so json-c.
PROGRAMS_32 := $(addsuffix _32_test,ioctl mmap netlink padding)
TESTS ?= $(PROGRAMS) $(PROGRAMS_32)
LIB_OBJECTS := $(patsubst %.c,%.o,$(wildcard lib/*.c))
LIB_OBJECTS_32 := $(patsubst %,lib/%.32.o,device facts known module netlink)
OBJECTS := $(PROGRAMS:=.o) $(LIB_OBJECTS) $(PROGRAMS_32:_32_test=_test.32.o) $(LIB_OBJECTS_32)

CFLAGS ?= -O2 -g
override CFLAGS += -Wall -Wno-format-zero-length -pthread -MMD -MP
override CPPFLAGS += -D_GNU_SOURCE -I../include/uapi -isystem $(KSELFTEST_DIR)
override LDLIBS += -pthread -ljson-c

.PHONY: all modules run_tests list clean

all: $(PROGRAMS) $(PROGRAMS_32) example examples/server examples/workload $(if $(wildcard modules/Kbuild),modules)

$(PROGRAMS): %: %.o $(LIB_OBJECTS)

$(PROGRAMS_32): %_32_test: %_test.32.o $(LIB_OBJECTS_32)
	$(CC) -m32 -pthread $(LDFLAGS) -o $@ $^

%.32.o: %.c
	$(CC) -m32 -D_FILE_OFFSET_BITS=64 $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

example: ../docs/example.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $<

modules:
	$(MAKE) -C $(KDIR) M=$(CURDIR)/modules modules

# This builds nothing: a guest has the tree read-only, and root should own no file in it.
run_tests:
	@./run-programs $(TESTS)

list:
	@printf '%s\n' $(PROGRAMS) $(PROGRAMS_32)

clean:
	$(RM) $(PROGRAMS) $(PROGRAMS_32) $(OBJECTS) $(OBJECTS:.o=.d)
	$(RM) example example.d examples/server examples/server.d examples/workload examples/workload.d
	if [ -d $(KDIR) ] && [ -e modules/Kbuild ]; then \
		$(MAKE) -C $(KDIR) M=$(CURDIR)/modules clean; \
	fi

include grown.mk
-include $(OBJECTS:.o=.d)
