# `make bench` measures cltap against its targets; SECTIONS chooses among scripts/bench's.

BENCH := $(BUILD)/tests/bench

.PHONY: bench bench-tools
bench: bench-tools
	@BUILD=$(BUILD) scripts/bench $(SECTIONS)

bench-tools: all $(BUILD)/tests/driver/libsimcl.so $(BENCH)/stream $(BENCH)/measure \
	$(BENCH)/libempty.so

$(BENCH)/stream: $(call objects_of,tests/bench/stream.c tests/bench/workload.c)
	@mkdir -p $(@D)
	$(LINK) $^ -lOpenCL -pthread -o $@

$(BENCH)/measure: $(call objects_of,tests/bench/measure.c)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@

$(BENCH)/libempty.so:
	@mkdir -p $(@D)
	$(LINK) -shared -x c /dev/null -o $@
