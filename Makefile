# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

TEST_KERNELS ?= 5.10 6.1
ALL_KERNELS ?= debug 6.1 newest 5.10 6.1-rt 6.12
TORTURE_KERNELS ?= 5.10 6.1
MINUTES ?= 20
SEED ?= $(shell date +%s)

.PHONY: all module user clean demo test test-all test-packages torture bench lint format help

all: module user

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

user:
	$(MAKE) -C user

clean:
	$(MAKE) -C user clean
	$(MAKE) -C selftests clean
	$(RM) -r dist
	if [ -d $(KDIR) ]; then $(MAKE) -C $(KDIR) M=$(CURDIR) clean; fi

demo:
	@selftests/guest/run 6.1 selftests/guest/demo

test:
	@selftests/guest/test $(TEST_KERNELS)

test-all:
	@selftests/guest/test --all $(ALL_KERNELS)

test-packages:
	@selftests/packaging/test

torture:
	@selftests/guest/test --torture $$(($(MINUTES) * 60)) $(SEED) $(TORTURE_KERNELS)

bench:
	@selftests/bench/bench $(if $(QUICK),--quick)
	@$(if $(QUICK),,selftests/bench/bench-probes)

lint:
	@.ci/lint $(FILES)

format:
	@.ci/lint --format $(FILES)

help:
	@echo 'all       the module and the reader (the default)'
	@echo 'module    lockstat.ko, for the kernel in KDIR'
	@echo 'user      user/lockstat-read; needs no kernel headers'
	@echo 'man       the manual pages'
	@echo 'install   the module, the reader and its manual (PREFIX=..., DESTDIR=...)'
	@echo 'uninstall remove them; both also come as -tools, -module and -dkms'
	@echo 'deb       lockstat-dkms and lockstat-tools, in dist/'
	@echo 'clean     remove what was built'
	@echo 'demo      boot a Debian kernel in QEMU and show its contended locks'
	@echo 'test      unit tests, then selftests in QEMU on $(TEST_KERNELS) (TEST_KERNELS=...)'
	@echo 'test-all  the same on $(ALL_KERNELS), and all the other tests'
	@echo 'test-packages  install, boot and remove the packages in a scratch Debian tree'
	@echo 'torture   try to break the module on $(TORTURE_KERNELS) (MINUTES=$(MINUTES), SEED=...)'
	@echo 'bench     cost beside perf and klockstat (QUICK=1: only our cost per wait)'
	@echo 'lint      style and static checks (FILES=... limits them)'
	@echo 'format    reformat the C sources (FILES=... limits them)'

include install.mk
