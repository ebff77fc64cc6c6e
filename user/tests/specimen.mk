# SPDX-License-Identifier: GPL-2.0
# The library that unwind_test and unwind_fuzz unwind, in each form that its debug information takes.
OBJCOPY ?= objcopy
SPECIMENS := $(addprefix build/specimens/,whole linked stripped stripped.debug other supplemented)
BUILD_SPECIMEN = $(CC) -I. -O2 -g -fomit-frame-pointer -fPIC -shared -o $@ tests/specimen.c

$(SPECIMENS): tests/specimen.c tests/specimen.h tests/specimen.mk | build/specimens

build/specimens:
	@mkdir -p $@

build/specimens/whole:
	$(BUILD_SPECIMEN) -Wl,--build-id=0x5a5b5c5d

build/specimens/other:
	$(BUILD_SPECIMEN) -Wl,--build-id=0x41424344

build/specimens/linked:
	$(BUILD_SPECIMEN) -flto

build/specimens/stripped.debug: build/specimens/whole
	$(OBJCOPY) --only-keep-debug --compress-debug-sections $(@D)/whole $@

build/specimens/stripped: build/specimens/stripped.debug
	$(OBJCOPY) --strip-all --add-gnu-debuglink=$@.debug $(@D)/whole $@

# As if dwz had moved a part of it into a file "supplement" with the build id of "other".
build/specimens/supplemented: build/specimens/whole
	printf 'supplement\0ABCD' >$@.link
	$(OBJCOPY) --add-section .gnu_debugaltlink=$@.link $(@D)/whole $@

build/check/tests/unwind_test build/fuzz/fuzz/unwind_fuzz: | $(SPECIMENS)
build/fuzz/fuzz/unwind_fuzz: ALL_LDLIBS += -ldl
