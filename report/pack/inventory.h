/* What a trace holds that could tell of its owner: its strings, call sites and program data. */
#ifndef REPORT_PACK_INVENTORY_H
#define REPORT_PACK_INVENTORY_H

#include "report/symbols/symbols.h"

struct inventory_text {
    enum cltap_text_field field;
    const char *text; /* raw */
};

struct inventory_module {
    struct module_identity identity;
    ARRAY(uint64_t) return_addresses; /* ascending */
};

struct record_counts {
    uint64_t calls, commands, scalar_arguments, hashes;
};

/* Each list is sorted and has no repeats, once it is closed. Strings last as long as the pool. */
struct inventory {
    ARRAY(struct inventory_text) texts;
    ARRAY(struct inventory_module) modules;
    struct record_counts counts;    /* only take_inventory sets them */
    struct inventory_builder *open; /* until it is closed */
};

/* For a caller with a walk of its own: open it, give it the definitions of each file in turn,
 * ending each file, and close it.
 */
struct inventory inventory_open(struct pool *pool);
void inventory_add_definition(struct inventory *inventory, const struct cltap_record *record);
void inventory_end_file(struct inventory *inventory);
void inventory_close(struct inventory *inventory);

/* The same in one call, with the counts. It walks every file, so their `damaged` is known
 * afterwards.
 */
struct inventory take_inventory(struct trace *trace);

void inventory_free(struct inventory *inventory);

#endif
