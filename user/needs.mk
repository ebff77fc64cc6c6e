# SPDX-License-Identifier: GPL-2.0
# $(call need,PART...) stops make with one line if a package is missing; see missing-packages.

ifdef CROSS_COMPILE
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
endif
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
UTF8_CTYPE ?= /usr/lib/locale/C.utf8/LC_CTYPE

MISSING_PACKAGES := $(dir $(lastword $(MAKEFILE_LIST)))missing-packages
BUILD_SETTINGS := CC CFLAGS CPPFLAGS CROSS_COMPILE KDIR LDFLAGS LIBBPF LLVM PATH PKG_CONFIG \
	PKG_CONFIG_LIBDIR PKG_CONFIG_PATH RST2MAN UTF8_CTYPE

# $(shell) does not pass on what make's command line sets.
setting = $(if $($1),$1='$(subst ','\'',$($1))')
stop_for = $(if $1,$(error $1))
need = $(call stop_for,$(shell $(foreach name,$(BUILD_SETTINGS), \
	$(call setting,$(name))) sh $(MISSING_PACKAGES) $1))
