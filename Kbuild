# SPDX-License-Identifier: GPL-2.0

obj-m := lockstat.o

lockstat-y := main.o
lockstat-y += source.o source_tracepoints.o source_probes.o tracepoint.o tasks.o
lockstat-y += wait.o claim.o slots.o owner.o holds.o lockdep.o filter.o ranges.o
lockstat-y += key.o tally.o table.o config.o capture.o control.o budget.o
lockstat-y += memory.o outbox.o records.o waiters.o stream.o address.o device.o
lockstat-y += x86/clock.o x86/stack.o x86/sleeper.o x86/machine.o x86/wrapper.o
lockstat-y += pmu/pmu.o pmu/event.o pmu/sysfs.o pmu/suspend.o x86/counters.o x86/models.o
lockstat-y := $(addprefix kmod/,$(lockstat-y))

ccflags-y := -I$(src)/include -I$(src)/kmod
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
$(foreach object,kmod/main.o kmod/device.o main.o device.o, \
	$(eval CFLAGS_$(object) := -DLOCKSTAT_VERSION='"$(shell cat $(src)/VERSION)"'))

# Distributions' bounds checks and the function tracer's hooks add a tenth to the cost of a wait.
# A debug kernel keeps them. Before 5.4 such flags name an object without its directory.
ifndef CONFIG_KASAN
hot_objects := kmod/wait.o kmod/source_tracepoints.o kmod/x86/stack.o kmod/x86/wrapper.o
$(foreach object,$(hot_objects) $(notdir $(hot_objects)), \
	$(eval UBSAN_SANITIZE_$(object) := n) \
	$(eval CFLAGS_REMOVE_$(object) := $(CC_FLAGS_FTRACE)))
endif

include $(src)/kmod/compat/Kbuild.include
