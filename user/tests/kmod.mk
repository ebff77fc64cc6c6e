# SPDX-License-Identifier: GPL-2.0
# table_test runs the module's own code, with tests/kernel.h in place of these headers.
KMOD_OBJECTS := $(patsubst %,build/check/kmod/%.o,key/layout \
	capture/roster capture/rows capture/table capture/tally)
KERNEL_HEADERS := $(patsubst %,build/check/linux/%.h, \
	atomic bitops hash kernel list log2 percpu random sched string)
KMOD_FLAGS := -include tests/kernel.h -Ibuild/check -I../include -iquote ../kmod -fno-strict-aliasing

$(KERNEL_HEADERS):
	@mkdir -p $(@D) && touch $@

build/check/kmod/%.o: ../kmod/%.c Makefile | $(KERNEL_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(KMOD_FLAGS) $(ALL_CFLAGS) -Wno-unused-parameter $(SANITIZE) \
		-MMD -MP -c -o $@ $<

build/check/tests/table_test.o: ALL_CPPFLAGS += $(KMOD_FLAGS)
build/check/tests/table_test.o: | $(KERNEL_HEADERS)
build/check/tests/table_test: $(KMOD_OBJECTS)
build/check/tests/table_test: ALL_LDLIBS += -pthread

-include $(KMOD_OBJECTS:.o=.d)
