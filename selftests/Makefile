# SPDX-License-Identifier: GPL-2.0
# Each NAME_test.c in the folder of a subject is a test program, linked with lib/. TESTS=... picks
# some by name, without the folder.

KDIR ?= /lib/modules/$(shell uname -r)/build
# The directory with kselftest_harness.h. Only a kernel source tree has one, not its headers.
# Failing that it comes from Debian's linux-source, fetched when a program is first compiled.
KSELFTEST_DIR ?= $(or $(dir $(wildcard $(KDIR)/tools/testing/selftests/kselftest_harness.h)), \
	$(shell guest/linux-source), \
	$(error set KSELFTEST_DIR to tools/testing/selftests in a kernel source tree))

# Some programs test one architecture's counters, clock or hypervisors.
# make clean needs no compiler.
MACHINE ?= $(if $(filter aarch64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),arm64,amd64)
ONLY_amd64 := $(patsubst %,counters/%_test,cpu freq pmu) cli/hypervisor_test waits/clock_test
ONLY_arm64 := counters/arm64_test
CC_32_amd64 = $(CC) -m32
CC_32_arm64 = arm-linux-gnueabihf-gcc -static -Wl,-z,max-page-size=65536
CC_32 ?= $(CC_32_$(MACHINE))
# As Fedora's, RHEL's and Debian 13's programs are.
SIGNED_arm64 := -mbranch-protection=standard

SUBJECTS := waits load uapi cli counters why history programs
PROGRAMS := $(basename $(sort $(wildcard $(SUBJECTS:=/*_test.c))))
PROGRAMS := $(filter-out $(filter-out $(ONLY_$(MACHINE)),$(ONLY_amd64) $(ONLY_arm64)),$(PROGRAMS))
# These are built a second time, as 32-bit programs. They do without the reader, and so json-c.
PROGRAMS_32 := $(patsubst %,uapi/%_32_test,ioctl mmap netlink padding)
TESTS ?= $(PROGRAMS) $(PROGRAMS_32)
SHOPS := $(addprefix programs/shop/shop,-pie -fixed -32)
HELPERS := cli/example examples/server examples/workload torture/mayflies torture/swarm $(SHOPS)
HELPERS += torture/deserters
LIB_OBJECTS := $(patsubst %.c,%.o,$(wildcard lib/*.c))
LIB_OBJECTS_32 := $(patsubst %,lib/%.32.o,device directory facts known module netlink)
OBJECTS := $(PROGRAMS:=.o) $(LIB_OBJECTS) $(PROGRAMS_32:_32_test=_test.32.o) $(LIB_OBJECTS_32)

CFLAGS ?= -O2 -g
override CFLAGS += -Wall -Wno-format-zero-length -pthread -MMD -MP
override CPPFLAGS += -D_GNU_SOURCE -iquote . -I../include/uapi -isystem $(KSELFTEST_DIR)
override LDLIBS += -pthread -lrt -ljson-c

program_named = $(or $(filter $1 %/$1,$(PROGRAMS) $(PROGRAMS_32)), \
	$(error no test program is called $1))

.PHONY: all programs modules run_tests list clean

all: programs modules

programs: $(PROGRAMS) $(PROGRAMS_32) $(HELPERS)

$(PROGRAMS): %: %.o $(LIB_OBJECTS)

waits/tracers_test: override LDLIBS += -lbpf

$(PROGRAMS_32): %_32_test: %_test.32.o $(LIB_OBJECTS_32)
	$(CC_32) -pthread $(LDFLAGS) -o $@ $^

%.32.o: %.c
	$(CC_32) -D_FILE_OFFSET_BITS=64 $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

cli/example: ../docs/example.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $<

# Without lib/module.o, which refuses to run beside a lockstat that it did not load.
torture/mayflies: torture/mayflies.c lib/mount.o
torture/swarm: torture/swarm.c lib/facts.o lib/field.o lib/known.o
torture/deserters: torture/deserters.c lib/task_files.h
torture/deserters torture/mayflies torture/swarm:
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter-out %.h,$^)

programs/shop/shop-pie: SHOP_CC = $(CC) -fPIE -pie $(SIGNED_$(MACHINE))
programs/shop/shop-fixed: SHOP_CC = $(CC) -fno-PIE -no-pie
programs/shop/shop-32: SHOP_CC = $(CC_32)
$(SHOPS): $(wildcard programs/shop/*.[ch]) lib/require.h lib/task_files.h
	$(SHOP_CC) $(CPPFLAGS) -Wall -O2 -g -fomit-frame-pointer -pthread -o $@ $(filter %.c,$^)

# With BTF, the locks in their own structs would get names like those of the known locks.
modules:
	$(MAKE) -C $(KDIR) M=$(CURDIR)/modules CONFIG_DEBUG_INFO_BTF_MODULES= modules

# This builds nothing: a guest has the tree read-only, and root should own no file in it.
run_tests:
	@./run-programs $(foreach test,$(TESTS),$(call program_named,$(test)))

list:
	@printf '%s\n' $(PROGRAMS) $(PROGRAMS_32)

clean:
	$(RM) $(PROGRAMS) $(PROGRAMS_32) $(OBJECTS) $(OBJECTS:.o=.d)
	$(RM) $(HELPERS) $(HELPERS:=.d)
	if [ -d $(KDIR) ]; then $(MAKE) -C $(KDIR) M=$(CURDIR)/modules clean; fi

include uapi/grown.mk
-include $(OBJECTS:.o=.d)
