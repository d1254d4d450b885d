/* What `cltap doctor` found: facts, each with a remedy if it is bad. */
#ifndef REPORT_PROBE_CHECKUP_H
#define REPORT_PROBE_CHECKUP_H

#include "report/base/memory.h"
#include "report/probe/opencl.h"

enum health { HEALTH_OK, HEALTH_WARNING, HEALTH_PROBLEM };

struct check {
    enum health health;                  /* a problem is what stops recording */
    const char *subject, *fact, *remedy; /* printable; the remedy may be NULL */
};

struct checkup {
    struct pool *pool;
    int64_t timeout_ns;
    ARRAY(struct check) checks;
    enum health worst;
};

__attribute__((format(printf, 5, 6))) void add_check(struct checkup *checkup, enum health health,
                                                     const char *subject, const char *remedy,
                                                     const char *format, ...);

/* Each driver that the loader would start, tried alone. */
void check_drivers(struct checkup *checkup, const struct discovery *discovery);

/* Looks at the file that the name would run, and never runs it. */
void check_program(struct checkup *checkup, const char *name);

#endif
