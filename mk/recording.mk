# The programs that test the library.

RECORDING := $(BUILD)/tests/recording
SCENARIO_PROGRAMS := $(addprefix $(RECORDING)/,crowds)

$(BUILD)/obj/tests/recording/%.o: PART_CFLAGS = -g -O1 -fPIC -fno-optimize-sibling-calls

test-tools: $(SCENARIO_PROGRAMS) $(RECORDING)/dump

$(SCENARIO_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o \
		$(call objects_of,tests/recording/scenario.c tests/bench/workload.c)
	@mkdir -p $(@D)
	$(LINK) $^ -lOpenCL -ldl -pthread -o $@

$(RECORDING)/dump: $(call objects_of,tests/recording/dump.c) $(PROGRAM_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(PROGRAM_LIBS) -o $@

THREADS_BUILD := $(BUILD)/tsan

.PHONY: test-threads
test-threads: $(RECORDING)/dump
	$(MAKE) BUILD=$(THREADS_BUILD) SANITIZE=thread CFLAGS='-O1 -g' \
		$(addprefix $(THREADS_BUILD)/,libcltap.so tests/driver/libsimcl.so tests/recording/crowds)
	BUILD=$(BUILD) bats --tap --print-output-on-failure tests/recording/threads.bats
