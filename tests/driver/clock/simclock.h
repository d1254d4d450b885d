/* What the virtual clock offers the simulated driver. Both are NULL unless it is preloaded. */
#ifndef TESTS_DRIVER_CLOCK_SIMCLOCK_H
#define TESTS_DRIVER_CLOCK_SIMCLOCK_H

#include <stdint.h>

/* CLOCK_MONOTONIC in nanoseconds, without the tick that a read costs. */
__attribute__((weak)) int64_t simclock_now(void);
__attribute__((weak)) void simclock_advance_to(int64_t time);

#endif
