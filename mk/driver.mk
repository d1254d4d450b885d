# The simulated driver and its virtual clock.

DRIVER_OBJECTS := $(call objects_of,$(wildcard tests/driver/*.c))
$(DRIVER_OBJECTS): PART_CFLAGS = -fPIC -fno-semantic-interposition -pthread

test-tools: $(BUILD)/tests/driver/libsimcl.so $(BUILD)/tests/driver/libsimclock.so

# -Bsymbolic: the driver's calls to itself must not reach the loader's functions of the same name.
$(BUILD)/tests/driver/libsimcl.so: $(DRIVER_OBJECTS) tests/driver/exports.map
	@mkdir -p $(@D)
	$(LINK) -shared -pthread -Wl,-Bsymbolic,-z,nodelete,--version-script=tests/driver/exports.map \
		$(DRIVER_OBJECTS) -o $@

# Never sanitized, so that it can be preloaded into any program.
$(BUILD)/tests/driver/libsimclock.so: tests/driver/clock/simclock.c tests/driver/clock/simclock.h
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(PROJECT_CPPFLAGS) $(WARNINGS) $(CFLAGS) -fPIC -shared $< -o $@

test-tools: $(BUILD)/tests/driver/truth
$(BUILD)/tests/driver/truth: $(call objects_of,tests/driver/truth/truth.c tests/programs/support.c)
	@mkdir -p $(@D)
	$(LINK) $^ -lOpenCL -lcmocka -pthread -o $@
