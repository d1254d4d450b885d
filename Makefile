# `make` builds the library and the program. Each file in mk/ adds one part and its targets.
# BUILD names the output folder, SANITIZE a -fsanitize list, and WERROR=1 makes warnings errors.

# The built-in rules are never used, and searching them takes most of a run with nothing to do.
MAKEFLAGS += --no-builtin-rules

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 $(if $(WERROR),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)
PROJECT_CPPFLAGS := -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300 -Iinclude -I.

# PART_CFLAGS is set per target by the part that owns it.
COMPILE = $(CC) -std=gnu11 $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) \
	$(SANITIZER_FLAGS) $(PART_CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZER_FLAGS) $(LDFLAGS)

objects_of = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

.PHONY: all test-tools clean
.DELETE_ON_ERROR:
.SECONDARY:

all:

# All that the tests run: parts add to it.
test-tools: all

include $(sort $(wildcard mk/*.mk))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/obj/%.o: %.S
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

clean:
	rm -rf $(BUILD)

-include $(if $(wildcard $(BUILD)/obj),$(shell find $(BUILD)/obj -name '*.d'))
