# `make deb` and `make dist` write a package to PACKAGE_DIR. docs/install.md explains SYSROOT.

PACKAGE_DIR ?= $(BUILD)
VERSION := $(shell sed -n 's/.*CLTAP_VERSION "\(.*\)"/\1/p' include/cltap/version.h)
TARGET = $(shell $(CC) -dumpmachine)
STAGE = $(abspath $(BUILD))/stage-$@

# The tarball's program carries all but glibc, which it must share with the drivers that it loads.
# Of libstdc++ it takes only the demangler.
CARRIED_LIBRARIES := jansson inih dw elf archive sqlite3 bsd md zstd lzma bz2 z stdc++
PLAIN_CC ?= $(CC)
CARRIED_ARCHIVES = $(foreach name,$(CARRIED_LIBRARIES),$(shell $(PLAIN_CC) -print-file-name=lib$(name).a))

# glibc comes from the sysroot, ahead of the compiler's own; other headers still from this system.
SYSROOT_FLAGS = --sysroot=$(SYSROOT) -isystem $(SYSROOT)/usr/include -B$(SYSROOT)/usr/lib64 \
	-L$(SYSROOT)/usr/lib64 -Wl,-rpath-link,$(SYSROOT)/lib64 \
	-idirafter /usr/include -idirafter /usr/include/$(shell $(CC) -print-multiarch)

.PHONY: deb dist

deb: all $(MANUAL)
	rm -rf "$(STAGE)"
	$(MAKE) install DESTDIR="$(STAGE)/debian/cltap" PREFIX=/usr \
		ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	packaging/deb.sh "$(STAGE)" $(VERSION) "$(PACKAGE_DIR)"

$(BUILD)/cltap-standalone: $(BUILD)/obj/report/main.o $(PROGRAM_OBJECTS)
	$(LINK) $^ -static-libgcc -Wl,--exclude-libs,ALL -Wl,-Map,$@.map \
		-Wl,--start-group $(CARRIED_ARCHIVES) -Wl,--end-group -pthread -ldl -lm -o $@

ifdef SYSROOT
dist:
	@test -f $(SYSROOT)/usr/include/features.h || { echo "SYSROOT holds no glibc" >&2; exit 1; }
	$(MAKE) dist SYSROOT= BUILD=$(BUILD)/sysroot-$(TARGET) PACKAGE_DIR="$(PACKAGE_DIR)" \
		PLAIN_CC="$(CC)" CC="$(CC) $(SYSROOT_FLAGS)"
else
dist: $(BUILD)/cltap-standalone all $(MANUAL)
	rm -rf "$(STAGE)"
	$(MAKE) install DESTDIR="$(STAGE)" PREFIX=/cltap
	install $< "$(STAGE)/cltap/bin/cltap"
	STRIP=$(shell $(PLAIN_CC) -print-prog-name=strip) packaging/tarball.sh "$(STAGE)" $<.map \
		cltap-$(VERSION)-linux-$(firstword $(subst -, ,$(TARGET))) "$(PACKAGE_DIR)"
endif
