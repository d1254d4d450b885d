/* The call sites that a pack holds, resolved where it was made: lines of tab-separated text. */
#ifndef REPORT_SYMBOLS_SITE_TABLE_H
#define REPORT_SYMBOLS_SITE_TABLE_H

#include "report/symbols/symbols.h"

#include <stdio.h>

/* `path` is printable, and "" if unknown. Write the calls of a module after it, in ascending order
 * of address.
 */
void site_table_write_module(FILE *out, const char *build_id, const char *path,
                             enum module_state state);
void site_table_write_call(FILE *out, uint64_t return_address, const struct location *location);

struct site_table_module {
    const char *build_id, *path;
    enum module_state state;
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
