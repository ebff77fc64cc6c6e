# SPDX-License-Identifier: GPL-2.0

obj-m := lockstat.o

# An architecture that has no folder is refused by kmod/compat/options.h, in better words.
-include $(src)/kmod/arch/$(SRCARCH)/Kbuild.include

# Waits run through the hot objects. Each object is named once, so that one which moves
# cannot leave its flags behind.
hot := key/kfence.o key/slab.o $(addprefix hold/,handover.o history.o holder.o ledger.o queue.o shares.o)
hot += key/name.o capture/roster.o
hot += capture/sharing.o capture/tally.o $(addprefix wait/,count.o owners.o standing.o wait.o)
hot += wait/sampled.o
hot += $(addprefix object/,block.o catalog.o files.o net.o sketch.o) wait/objects.o wait/sleeps.o
hot += $(addprefix source/,releases.o stints.o switches.o tracepoints.o unlocks.o wrapper.o)
hot += $(addprefix app/,futexes.o user_stacks.o view.o) hold/user_handover.o wait/user_waits.o
hot += source/user_locks.o
hot += $(addprefix arch/,edge.o frame_kinds.o memo.o return_hooks.o saving.o)
hot += $(addprefix arch/$(SRCARCH)/,$(arch_hot))

cold := main.o base/memory.o base/workqueue.o
cold += arch/clock.o arch/generation.o arch/percpu.o $(addprefix arch/$(SRCARCH)/,$(arch_cold))
cold += $(addprefix key/,address.o context.o export.o layout.o owner.o slub.o task.o zones.o)
cold += object/cgroups.o object/hierarchy.o object/processes.o hold/stacks.o
cold += $(addprefix app/,file_locks.o mapper.o samples.o)
cold += $(addprefix capture/,beds.o capture.o config.o filter.o match.o ranges.o)
cold += $(addprefix capture/,rows.o running.o stream.o table.o)
cold += $(addprefix wait/,census.o slots.o user_search.o)
cold += $(addprefix source/,hooks.o lockdep.o probes.o registry.o tasks.o)
cold += $(addprefix control/,budget.o control.o parking.o)
cold += $(addprefix dev/,departed.o device.o outbox.o running_stack.o snapshot.o symbol.o)
cold += $(addprefix dev/,by_name.o request.o unwinder.o waiters.o)
cold += $(if $(arch_has_counters),$(addprefix pmu/,event.o pmu.o suspend.o sysfs.o))

lockstat-y := $(addprefix kmod/,$(cold) $(hot))

# Before 5.4 an object's own flags name it without its directory.
flag_names = $(addprefix kmod/,$(1)) $(notdir $(1))
namesakes := $(filter $(notdir $(hot)),$(notdir $(cold)))
$(if $(namesakes),$(error a cold object would get the flags of the hot $(namesakes); rename it))

ccflags-y := -I$(src)/include -I$(src)/kmod
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
ccflags-$(arch_has_counters) += -DLOCKSTAT_HAS_COUNTERS
$(foreach object,$(call flag_names,main.o dev/device.o), \
	$(eval CFLAGS_$(object) := -DLOCKSTAT_VERSION='"$(shell cat $(src)/VERSION)"'))

# Distributions' bounds checks and the function tracer's hooks add a tenth to the cost of a wait.
# A debug kernel keeps them.
ifndef CONFIG_KASAN
$(foreach object,$(call flag_names,$(hot)), \
	$(eval UBSAN_SANITIZE_$(object) := n) \
	$(eval CFLAGS_REMOVE_$(object) := $(CC_FLAGS_FTRACE)))
endif

include $(src)/kmod/compat/Kbuild.include
