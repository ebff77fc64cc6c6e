# SPDX-License-Identifier: GPL-2.0
# The reader that needs no file of the machine it runs on. It has objects of its own, since the
# others may have been built without libbpf.

TERMINALS := ansi linux rxvt rxvt-unicode rxvt-unicode-256color screen screen-256color \
	screen.xterm-256color tmux tmux-256color vt100 vt102 vt220 xterm xterm-256color xterm-color

STATIC_LIBRARIES := $(sort $(LIBRARIES) libbpf)
STATIC_OBJECTS := $(patsubst %.c,build/static/%.o,main.c $(SOURCES) $(wildcard static/*.c))
WRAPPED := _nl_find_locale dlopen newterm
# libnl has calls that look up hosts and protocols, which the reader never makes. glibc's versions
# would need its shared libraries.
UNUSED := getaddrinfo getprotobyname getprotobynumber

.PHONY: static

static: build/static/lockstat-read

build/static/lockstat-read: $(STATIC_OBJECTS)
	$(CC) $(ALL_CFLAGS) -static-pie -Wl,--fatal-warnings,--strip-debug $(LDFLAGS) -o $@ $^ \
		$(WRAPPED:%=-Wl,--wrap=%) $(foreach name,$(UNUSED),-Wl,--defsym=$(name)=abort) \
		$(shell $(PKG_CONFIG) --static --libs $(STATIC_LIBRARIES)) -lstdc++ -lm $(LDLIBS)

build/static/%.o: %.c Makefile static/static.mk ../VERSION
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) -DHAVE_LIBBPF $(ALL_CFLAGS) -fPIE -MMD -MP -c -o $@ $<

build/static/static/locale.o: build/static/LC_CTYPE
build/static/static/terminals.o: build/static/terminals

# Its format goes with libc.a, and an upgrade of the two leaves old times on the files.
build/static/LC_CTYPE: FORCE
	@mkdir -p $(@D)
	@cmp -s $(UTF8_CTYPE) $@ || cp $(UTF8_CTYPE) $@

build/static/terminals: static/static.mk
	@mkdir -p $(@D)
	for name in $(TERMINALS); do printf '\n%s ' $$name; infocmp -0 -q -Q2 $$name || exit; done \
		>$@.new
	mv $@.new $@

FORCE:

-include $(STATIC_OBJECTS:.o=.d)
