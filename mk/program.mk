# The cltap program, and the unit tests that link with all of it but main.

PROGRAM_PACKAGES := jansson inih libdw libbsd libzstd libarchive sqlite3
PROGRAM_LIBS ?= $(shell $(PKG_CONFIG) --libs $(PROGRAM_PACKAGES)) -lstdc++ -ldl -lm -pthread
PROGRAM_OBJECTS := $(call objects_of,$(wildcard report/*/*.c report/*/*.S))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/unit/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(call objects_of,$(wildcard tests/unit/support/*.c))

# Sums of what a damaged trace claims may overflow, which must be harmless.
$(PROGRAM_OBJECTS): PART_CFLAGS += -fwrapv

all: $(BUILD)/cltap
test-tools: $(UNIT_TESTS)

$(BUILD)/cltap: $(BUILD)/obj/report/main.o $(PROGRAM_OBJECTS)
	$(LINK) $^ $(PROGRAM_LIBS) -o $@

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_SUPPORT) $(PROGRAM_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(PROGRAM_LIBS) -lcmocka -o $@
