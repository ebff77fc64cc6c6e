# SPDX-License-Identifier: GPL-2.0
# For growth_test only: grown/lockstat.ko, the module as a later release might be. It has the same
# sources, and a header in which every struct that may grow has done so.

GROWING := info|config|control|status|snapshot|symbol|waiters|row|waiter

.PHONY: grown clean-grown

all: grown
clean: clean-grown

grown: grown/include/uapi/lockstat.h
	tar -cC .. --exclude='.*' --exclude='*.o' --exclude=features.h Kbuild VERSION kmod | tar -xC $@
	$(MAKE) -C $(KDIR) M=$(CURDIR)/$@ modules

grown/include/uapi/lockstat.h: ../include/uapi/lockstat.h grown.mk
	mkdir -p $(@D)
	sed -E '/^struct lockstat_($(GROWING)) \{/,/^\};/s/^\};/\t__aligned_u64 grown[3];\n&/' $< >$@

clean-grown:
	$(RM) -r grown
