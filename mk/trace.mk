# One small library in each of the forms that test_symbols has to read.

SUBJECTS := $(BUILD)/tests/unit/subjects
SUBJECT_SOURCES := tests/unit/subjects/calls.cpp tests/unit/subjects/opencl.hpp
OBJCOPY ?= objcopy

subject_flags_optimised := -O2 -g
subject_flags_unoptimised := -O0 -gdwarf-4
subject_flags_split := -O2 -g -gsplit-dwarf
subject_flags_names-only := -O2
subject_flags_no-id := -O2 -g -Wl,--build-id=none

test-tools: $(patsubst %,$(SUBJECTS)/%.so,optimised unoptimised split names-only no-id stripped)

$(SUBJECTS)/%.so: $(SUBJECT_SOURCES)
	@mkdir -p $(@D)
	$(CXX) -I. -shared -fPIC $(WARNINGS) -Wl,--build-id $(subject_flags_$*) $< -o $@

# Also makes its debug file, and a copy that links to that by name.
$(SUBJECTS)/stripped.so: $(SUBJECTS)/optimised.so
	$(OBJCOPY) --only-keep-debug --compress-debug-sections $< $(@D)/stripped.debug
	$(OBJCOPY) --strip-all $< $@
	$(OBJCOPY) --strip-all --add-gnu-debuglink=$(@D)/stripped.debug $< $(@D)/linked.so
