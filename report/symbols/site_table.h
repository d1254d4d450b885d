/* Resolved call sites, as a pack or a run's folder holds them: lines of tab-separated text. */
#ifndef REPORT_SYMBOLS_SITE_TABLE_H
#define REPORT_SYMBOLS_SITE_TABLE_H

#include "report/symbols/symbols.h"

#include <stdio.h>

struct site_table_module {
    const char *build_id, *path; /* printable, and "" if unknown */
    enum module_state state;
    /* What tells a folder's builds apart if they have no id: this one was at the path from one Unix
     * time until at least the other. Else zeros.
     */
    uint64_t from_ns, until_ns;
    size_t first_call, call_count;
};

struct site_table_call {
    uint64_t return_address;
    const char *function, *file;
    uint32_t line;
    enum ownership ownership;
};

struct site_table {
    ARRAY(struct site_table_module) modules;
    ARRAY(struct site_table_call) calls;
};

/* Write the calls of a module after it, in ascending order of address. */
void site_table_write_module(FILE *out, const struct site_table_module *module);
void site_table_write_call(FILE *out, uint64_t return_address, const struct location *location);

/* Add them in the same order. The strings are not copied. */
void site_table_add_module(struct site_table *table, struct site_table_module module);
void site_table_add_call(struct site_table *table, uint64_t return_address,
                         const struct location *location);

/* Writes all that is in either, and where they differ what is in `added`. `earlier` was parsed. */
void site_table_write_union(FILE *out, struct site_table *added, const struct site_table *earlier);

/* Skips the lines that it does not understand. Strings are printable, and in the pool. */
struct site_table site_table_parse(struct pool *pool, const char *text);
void site_table_free(struct site_table *table);

/* NULL if the table has no such module. */
const struct site_table_module *site_table_module(const struct site_table *table,
                                                  const char *build_id, const char *path);

/* Sets all but module and address, and returns how many locations there are, which may be 0. */
size_t site_table_find(const struct site_table *table, const struct site_table_module *module,
                       uint64_t return_address, struct location locations[MAX_INLINED_LOCATIONS]);

#endif
