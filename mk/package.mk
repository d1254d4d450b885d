# `make deb` and `make dist` write a package to PACKAGE_DIR. docs/install.md explains SYSROOT.

PACKAGE_DIR ?= $(BUILD)
VERSION := $(shell sed -n 's/.*CLTAP_VERSION "\(.*\)"/\1/p' include/cltap/version.h)
# The compiler as the user named it, without the sysroot's flags.
PLAIN_CC ?= $(CC)
PROCESSOR = $(firstword $(subst -, ,$(shell $(PLAIN_CC) -dumpmachine)))
STAGE = $(abspath $(BUILD))/stage-$@

# The tarball's program carries all but glibc, which it must share with the drivers that it loads.
# Of libstdc++ it takes only the demangler.
CARRIED_LIBRARIES := jansson inih dw elf archive sqlite3 bsd md zstd lzma bz2 z stdc++
CARRIED_ARCHIVES = $(foreach name,$(CARRIED_LIBRARIES), \
	$(shell $(PLAIN_CC) -print-file-name=lib$(name).a))

# glibc comes from the sysroot, ahead of the compiler's own; other headers still from this system.
SYSROOT_FLAGS = --sysroot=$(SYSROOT) -isystem $(SYSROOT)/usr/include -B$(SYSROOT)/usr/lib64 \
	-L$(SYSROOT)/usr/lib64 -Wl,-rpath-link,$(SYSROOT)/lib64 \
	-idirafter /usr/include -idirafter /usr/include/$(shell $(CC) -print-multiarch)

# So that the last line of `make dist` is its result, and not "Leaving directory".
MAKEFLAGS += --no-print-directory

.PHONY: deb dist tarball on-sysroot

deb: all $(BUILD)/cltap.1
	rm -rf "$(STAGE)"
	$(MAKE) install DESTDIR="$(STAGE)/debian/cltap" PREFIX=/usr \
		ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	packaging/deb.sh "$(STAGE)" $(VERSION) "$(PACKAGE_DIR)"

ifeq ($(origin SYSROOT),undefined)
dist:
	$(MAKE) dist SYSROOT="$$(packaging/sysroot.sh $(PROCESSOR) $(BUILD)/glibc-$(PROCESSOR))"
else ifeq ($(SYSROOT),)
dist: tarball
else
dist:
	$(MAKE) on-sysroot GOALS=tarball
endif

# Makes GOALS against SYSROOT, in a build folder of their own.
on-sysroot:
	@test -f $(SYSROOT)/usr/include/features.h || { echo "SYSROOT holds no glibc" >&2; exit 1; }
	$(MAKE) $(GOALS) BUILD=$(BUILD)/dist-$(PROCESSOR) PACKAGE_DIR="$(PACKAGE_DIR)" \
		PLAIN_CC="$(CC)" CC="$(CC) $(SYSROOT_FLAGS)"

tarball: $(BUILD)/cltap-standalone.1 $(LIBRARIES_TO_INSTALL)
	rm -rf "$(STAGE)"
	$(MAKE) install DESTDIR="$(STAGE)" PREFIX=/cltap PROGRAM_TO_INSTALL=$(BUILD)/cltap-standalone
	STRIP=$(shell $(PLAIN_CC) -print-prog-name=strip) packaging/tarball.sh "$(STAGE)" \
		$(BUILD)/cltap-standalone.map cltap-$(VERSION)-linux-$(PROCESSOR) "$(PACKAGE_DIR)"

# The objects are named by a variable of a later fragment.
.SECONDEXPANSION:
$(BUILD)/cltap-standalone: $(BUILD)/obj/report/main.o $$(PROGRAM_OBJECTS)
	$(LINK) $^ -static-libgcc -Wl,--gc-sections,--exclude-libs,ALL -Wl,-Map,$@.map \
		-Wl,--start-group $(CARRIED_ARCHIVES) -Wl,--end-group -pthread -ldl -lm -o $@
