/* Quantities as people read them. */
#ifndef REPORT_BASE_UNITS_H
#define REPORT_BASE_UNITS_H

#include <stdint.h>

/* Returned by value, so that `show_time(ns).text` can be an argument to printf. */
struct shown {
    char text[32];
};

struct shown show_time(int64_t ns);              /* 15.6 us; "-" if negative: not measured */
struct shown show_bytes(uint64_t bytes);         /* 64 KiB */
struct shown show_rate(double bytes_per_ns);     /* 5.94 GB/s, of 10^9 bytes; "-" if not above 0 */
struct shown show_count(uint64_t count);         /* 20,002 */
struct shown show_share(double part, double of); /* 38% */
struct shown show_gigabytes_a_second(double bytes_per_ns); /* 5.94, under a heading of GB/s */

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
