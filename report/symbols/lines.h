/* Finds source lines and inlined functions in DWARF, indexing each unit when first needed. */
#ifndef REPORT_SYMBOLS_LINES_H
#define REPORT_SYMBOLS_LINES_H

#include "report/symbols/symbols.h"

#include <elfutils/libdw.h>

enum { MAX_INLINE_DEPTH = 64 };

struct line_finder *lines_open(struct pool *pool, Dwarf *dwarf);
void lines_close(struct line_finder *lines);

/* Sets the function, file and line of each location, innermost first. Returns how many there are,
 * which is 0 if no unit holds the address.
 */
size_t lines_find(struct line_finder *lines, uint64_t address,
                  struct location locations[MAX_INLINE_DEPTH]);

#endif
