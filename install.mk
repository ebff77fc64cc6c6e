# SPDX-License-Identifier: GPL-2.0
# Manual pages, installation and packages; included by the Makefile.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
RST2MAN ?= rst2man

RELEASE := lockstat-$(shell cat VERSION)

# A file without a section is a fragment that pages include.
MAN_PAGES := $(shell grep '^:Manual section:' -H docs/man/*.rst | sed 's/rst:.*: *//')
man_path = $(MANDIR)/man$(subst .,,$(suffix $1))/$(notdir $1)

READER := $(BINDIR)/lockstat-read
COMPLETION := $(DATADIR)/bash-completion/completions/lockstat-read
ALERTS := $(DATADIR)/lockstat/lockstat-alerts.yml
CHANGELOG := $(DATADIR)/doc/lockstat/CHANGELOG.rst
UNITS := lockstat-metrics.service lockstat-metrics.timer lockstat-record.service

# modprobe and DKMS look in one place each, whatever PREFIX is.
KERNEL = $(or $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h), \
	$(error no kernel headers in $(KDIR); set KDIR))
MODULE = /lib/modules/$(KERNEL)/extra/lockstat.ko
DKMS_DIR := /usr/src/$(RELEASE)
DKMS_FILES = dkms.conf Kbuild VERSION $(addprefix kmod/compat/,probe questions) \
	$(shell find kmod -name Kbuild.include) \
	$(shell find kmod include -type f -name '*.[chS]' ! -name features.h)

define newline


endef

# A directory that installing may have made goes with its last file.
prune = test ! -d "$(DESTDIR)$1" || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$1"
remove = $(RM) "$(DESTDIR)$1"$(newline)$(call prune,$(dir $1))

.PHONY: man clean-man deb rpm install install-tools install-module install-dkms
.PHONY: uninstall uninstall-tools uninstall-module uninstall-dkms

man: $(MAN_PAGES)

$(MAN_PAGES): $(wildcard docs/man/*.rst)
	$(call need,man)
	$(RST2MAN) --halt=warning $(basename $@).rst $@

clean: clean-man

clean-man:
	$(RM) $(MAN_PAGES)

install: install-tools install-module

uninstall: uninstall-tools uninstall-module

install-tools: user man
	install -D user/lockstat-read "$(DESTDIR)$(READER)"
	install -Dm644 user/completion.bash "$(DESTDIR)$(COMPLETION)"
	install -Dm644 contrib/lockstat-alerts.yml "$(DESTDIR)$(ALERTS)"
	$(if $(CHANGELOG),install -Dm644 CHANGELOG.rst "$(DESTDIR)$(CHANGELOG)")
	$(foreach unit,$(UNITS), \
		install -Dm644 contrib/$(unit) "$(DESTDIR)$(UNITDIR)/$(unit)"$(newline))
	$(foreach page,$(MAN_PAGES), \
		install -Dm644 $(page) "$(DESTDIR)$(call man_path,$(page))"$(newline))

uninstall-tools:
	$(RM) "$(DESTDIR)$(READER)"
	$(call remove,$(COMPLETION))
	$(call prune,$(DATADIR)/bash-completion)
	$(call remove,$(ALERTS))
	$(call remove,$(CHANGELOG))
	$(call prune,$(DATADIR)/doc)
	$(foreach unit,$(UNITS),$(call remove,$(UNITDIR)/$(unit))$(newline))
	$(call prune,$(dir $(UNITDIR)))
	$(foreach page,$(MAN_PAGES),$(call remove,$(call man_path,$(page)))$(newline))

# Not modules_install: with a distribution's headers it finds no System.map, and skips depmod.
install-module: module
	install -Dm644 lockstat.ko "$(DESTDIR)$(MODULE)"
	$(if $(DESTDIR),,depmod $(KERNEL))

uninstall-module:
	$(call remove,$(MODULE))
	$(if $(DESTDIR),,depmod $(KERNEL))

install-dkms:
	for file in $(DKMS_FILES); do \
		install -Dm644 $$file "$(DESTDIR)$(DKMS_DIR)/$$file" || exit; \
	done
	chmod +x "$(DESTDIR)$(DKMS_DIR)/kmod/compat/probe"

uninstall-dkms:
	$(RM) -r "$(DESTDIR)$(DKMS_DIR)"

# Packages are made from a copy, because dpkg-buildpackage cleans its tree and writes to the
# directory above it, and because rpm's source must hold nothing that was built.
define copy_source
$(RM) -r dist/$1
mkdir -p dist/$1/$(RELEASE)
cp -R $(filter-out dist,$(wildcard *)) dist/$1/$(RELEASE)
$(MAKE) -C dist/$1/$(RELEASE)/user clean
$(MAKE) -C dist/$1/$(RELEASE) clean-man
endef

# What the packagers are told of a cross build. The reader that it makes cannot be run.
ifdef CROSS_COMPILE
DEB_TARGET := --host-type $(CROSS_COMPILE:-=)
RPM_TARGET := --target $(firstword $(subst -, ,$(CROSS_COMPILE))) --nocheck \
	$(foreach tool,cc=gcc strip=strip objdump=objdump, \
		--define '__$(subst =, $(CROSS_COMPILE),$(tool))')
endif

deb:
	$(RM) dist/lockstat*_*.deb
	$(call copy_source,$@)
	cd dist/$@/$(RELEASE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign $(DEB_TARGET)
	mv dist/$@/lockstat*_* dist
	$(RM) -r dist/$@

rpm:
	$(RM) dist/lockstat-*.rpm
	$(call copy_source,$@)
	tar -C dist/$@ -czf dist/$@/$(RELEASE).tar.gz $(RELEASE)
	MAKEFLAGS= rpmbuild -bb --define '_topdir $(CURDIR)/dist/$@' \
		--define '_sourcedir %{_topdir}' $(RPM_TARGET) $(RPMFLAGS) rpm/lockstat.spec
	mv dist/$@/RPMS/*/*.rpm dist
	$(RM) -r dist/$@
