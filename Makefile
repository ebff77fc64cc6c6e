# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build

# The suites that TEST_KERNELS=... runs on each kernel that it names.
SELFTESTS := unit waits uapi core edges slow why rest kernel restricted cgroups tracers
# ARCH=arm64 chooses the guests of demo, test and torture.
ifeq ($(ARCH),arm64)
DEMO_KERNEL := arm
TEST_SET := arm
TORTURE_KERNELS ?= arm
else
DEMO_KERNEL := 6.1
TEST_SET := test
TORTURE_KERNELS ?= 5.10 6.1
endif
MINUTES ?= 20
SEED ?= $(shell date +%s)

include user/needs.mk

.PHONY: all module user static clean demo test test-all test-packages torture bench lint format help

# All that is missing is named at once, before anything is built.
all: ALSO_NEEDED := user
all: module user

# Nothing reads the module's own BTF, and a kernel would keep over half a megabyte for it.
module:
	$(call need,module $(ALSO_NEEDED))
	$(MAKE) -C $(KDIR) M=$(CURDIR) CONFIG_DEBUG_INFO_BTF_MODULES= modules

user:
	$(call need,user)
	$(MAKE) -C user

static:
	$(call need,static)
	$(MAKE) -C user static
	install -D user/build/static/lockstat-read dist/lockstat-read

clean:
	$(MAKE) -C user clean
	$(MAKE) -C selftests clean
	$(RM) -r dist
	if [ -d $(KDIR) ]; then $(MAKE) -C $(KDIR) M=$(CURDIR) clean; fi

demo:
	@selftests/guest/run $(DEMO_KERNEL) selftests/guest/demo

test:
ifdef TEST_KERNELS
	@selftests/guest/test --kernels '$(TEST_KERNELS)' --suites '$(SELFTESTS)' test ci all arm own
else
	@selftests/guest/test $(TEST_SET) $(ALSO)
endif

test-all:
	@selftests/guest/test --kernels '$(ALL_KERNELS)' --suites '$(SUITES)' test ci all arm

test-packages:
	@selftests/guest/suite host:packages
	@selftests/guest/suite host:rpms
	@selftests/guest/suite host:cross

torture:
	@selftests/guest/test --torture $$(($(MINUTES) * 60)) $(SEED) $(TORTURE_KERNELS)

# A part that misses a target does not keep the others from running.
bench:
	@failed=; \
	for part in $(if $(QUICK),'bench --quick',bench bench-probes bench-user 'bench --arm64'); do \
		selftests/bench/$$part || failed="$$failed $$part"; \
	done; \
	[ -z "$$failed" ] || { echo "Failed or missed a target:$$failed" >&2; exit 1; }

lint:
	@.ci/lint $(FILES)

format:
	@.ci/lint --format $(FILES)

help:
	@echo 'all       the module and the reader (the default)'
	@echo 'module    lockstat.ko, for the kernel in KDIR'
	@echo 'user      user/lockstat-read; needs no kernel headers'
	@echo 'static    dist/lockstat-read, which needs no library where it runs'
	@echo 'man       the manual pages'
	@echo 'install   the module, the reader and its manual (PREFIX=..., DESTDIR=...)'
	@echo 'uninstall remove them; both also come as -tools, -module and -dkms'
	@echo 'deb       lockstat-dkms and lockstat-tools, in dist/'
	@echo 'rpm       the same as rpms'
	@echo 'clean     remove what was built'
	@echo 'demo      boot a Debian kernel in QEMU and show why its locks are slow'
	@echo 'test      unit tests, and selftests in QEMU on 6.1 and 5.10 (TEST_KERNELS=...)'
	@echo 'test-all  every test on every kernel (ALL_KERNELS=... and SUITES=... limit them)'
	@echo 'test-packages  install, boot and remove the packages in a scratch Debian tree'
	@echo 'torture   try to break the module on $(TORTURE_KERNELS) (MINUTES=$(MINUTES), SEED=...)'
	@echo 'bench     cost beside perf, klockstat and futexctn (QUICK=1: only our cost per wait)'
	@echo 'lint      style and static checks (FILES=... limits them)'
	@echo 'format    reformat the C sources (FILES=... limits them)'
	@echo
	@echo 'ARCH=arm64 runs demo, test and torture in arm64 guests. To build for arm64 here, add'
	@echo 'CROSS_COMPILE=aarch64-linux-gnu-.'

include install.mk
