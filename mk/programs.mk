# The small OpenCL programs that the tests, the demo and `make accuracy` profile.

PROGRAM_SOURCES := $(filter-out %/support.c,$(wildcard tests/programs/*.c))
TEST_PROGRAMS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%)

# Optimised lightly, so that no two calls are merged and each keeps its own line.
$(call objects_of,$(PROGRAM_SOURCES)): PART_CFLAGS = -g -O1 -fno-optimize-sibling-calls
$(BUILD)/obj/tests/programs/support.o: PART_CFLAGS = -g -fno-optimize-sibling-calls

test-tools: $(TEST_PROGRAMS)

$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/tests/programs/support.o
	@mkdir -p $(@D)
	$(LINK) $^ -lOpenCL -pthread -o $@

.PHONY: accuracy
accuracy: all $(TEST_PROGRAMS)
	BUILD=$(BUILD) scripts/accuracy $(ACCURACY_FLAGS)
