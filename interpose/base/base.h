/* Macros and small helpers that every file of the library uses. */
#ifndef INTERPOSE_BASE_BASE_H
#define INTERPOSE_BASE_BASE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default")))
/* On a shared variable's declaration, spares each use a trip through the GOT. */
#define INTERNAL __attribute__((visibility("hidden")))
/* Keep thread-local variables to a few words in all: glibc has little room for those of a library
 * that is loaded late, as a layer is.
 */
#define THREAD_LOCAL INTERNAL __attribute__((tls_model("initial-exec"))) _Thread_local
#define COLD __attribute__((cold, noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Relaxed load and store, for values that other threads may change but that order nothing else. */
#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define POKE(variable, value) atomic_store_explicit(&(variable), (value), memory_order_relaxed)

enum { CACHE_LINE = 64, NS_PER_SECOND = 1000000000 };

static inline uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static inline size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Spreads aligned addresses over 1 << bits slots. */
static inline size_t slot_of(uintptr_t key, unsigned bits)
{
    return (key * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - bits);
}

#endif
