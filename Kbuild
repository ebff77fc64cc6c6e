# SPDX-License-Identifier: GPL-2.0

obj-m := lockstat.o

lockstat-y := main.o
lockstat-y += arch/clock.o
lockstat-y += $(addprefix arch/x86/,stack.o sleeper.o machine.o counters.o models.o)
lockstat-y += $(addprefix key/,address.o layout.o owner.o)
lockstat-y += $(addprefix capture/,capture.o config.o filter.o holds.o memory.o ranges.o)
lockstat-y += $(addprefix capture/,stream.o table.o tally.o)
lockstat-y += $(addprefix wait/,count.o slots.o wait.o)
lockstat-y += $(addprefix source/,hooks.o lockdep.o probes.o registry.o tasks.o tracepoints.o wrapper.o)
lockstat-y += $(addprefix control/,budget.o control.o)
lockstat-y += $(addprefix dev/,device.o outbox.o snapshot.o waiters.o)
lockstat-y += $(addprefix pmu/,event.o pmu.o suspend.o sysfs.o)
lockstat-y := $(addprefix kmod/,$(lockstat-y))

ccflags-y := -I$(src)/include -I$(src)/kmod
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
$(foreach object,kmod/main.o kmod/dev/device.o main.o device.o, \
	$(eval CFLAGS_$(object) := -DLOCKSTAT_VERSION='"$(shell cat $(src)/VERSION)"'))

# Distributions' bounds checks and the function tracer's hooks add a tenth to the cost of a wait.
# A debug kernel keeps them. Before 5.4 such flags name an object without its directory.
ifndef CONFIG_KASAN
hot_objects := kmod/wait/wait.o kmod/source/tracepoints.o kmod/arch/x86/stack.o kmod/source/wrapper.o
$(foreach object,$(hot_objects) $(notdir $(hot_objects)), \
	$(eval UBSAN_SANITIZE_$(object) := n) \
	$(eval CFLAGS_REMOVE_$(object) := $(CC_FLAGS_FTRACE)))
endif

include $(src)/kmod/compat/Kbuild.include
