# `make install` and `make uninstall`. The program and the library find each other by relative
# path, so only PREFIX moves them.

PREFIX ?= /usr/local
ZSH_COMPLETIONS ?= $(PREFIX)/share/zsh/site-functions
# The manual page is made from the program's help. A cross build names an emulator to run it with.
EMULATOR ?=

INSTALLED = $(DESTDIR)$(PREFIX)
PROGRAM_TO_INSTALL := $(BUILD)/cltap
LIBRARIES_TO_INSTALL := $(BUILD)/libcltap.so $(BUILD)/libcltap-apply.so

.PHONY: install uninstall

test-tools: $(BUILD)/cltap.1

$(BUILD)/%.1: $(BUILD)/% packaging/manual.sh packaging/manual-end.roff
	packaging/manual.sh $(EMULATOR) $< >$@

install: $(PROGRAM_TO_INSTALL) $(PROGRAM_TO_INSTALL).1 $(LIBRARIES_TO_INSTALL)
	install -D -m 755 $< "$(INSTALLED)/bin/cltap"
	install -D -m 644 -t "$(INSTALLED)/lib/cltap" $(LIBRARIES_TO_INSTALL)
	install -D -m 644 include/cltap.h "$(INSTALLED)/include/cltap.h"
	install -D -m 644 $<.1 "$(INSTALLED)/share/man/man1/cltap.1"
	install -D -m 644 packaging/cltap.bash "$(INSTALLED)/share/bash-completion/completions/cltap"
	install -D -m 644 packaging/cltap.zsh "$(DESTDIR)$(ZSH_COMPLETIONS)/_cltap"
	install -D -m 644 -t "$(INSTALLED)/share/doc/cltap" LICENSE $(wildcard README.md)
	find docs/ -type f -exec install -D -m 644 {} "$(INSTALLED)/share/doc/cltap/{}" \;
	@# A link into the source tree would lead nowhere here, so only its words stay.
	sed -i -E 's|\[([^]]*)\]\(\.\./[^)]*\)|\1|g' "$(INSTALLED)"/share/doc/cltap/docs/*.md

uninstall:
	rm -f "$(INSTALLED)/bin/cltap" "$(INSTALLED)/include/cltap.h" \
		"$(INSTALLED)/share/man/man1/cltap.1" \
		"$(INSTALLED)/share/bash-completion/completions/cltap" "$(DESTDIR)$(ZSH_COMPLETIONS)/_cltap"
	rm -rf "$(INSTALLED)/lib/cltap" "$(INSTALLED)/share/doc/cltap"
