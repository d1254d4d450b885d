/* What each of a trace's ids stands for, over all processes. Ids come in dense runs, but a run may
 * begin anywhere, so the table is made of pages that are found by hashing. The pages are paged
 * arrays: a table by event may be far larger than memory should be.
 */
#ifndef REPORT_LOAD_ID_TABLE_H
#define REPORT_LOAD_ID_TABLE_H

#include "report/base/index.h"

enum { ID_PAGE_BYTES = 16384, RECENT_ID_PAGES = 64 };

struct id_table {
    size_t item_size;
    unsigned page_bits; /* of an id, that say where in its page it is */
    size_t pages_left; /* a trace whose ids are scattered so widely as to use these up is damaged */
    struct index numbers;
    ARRAY(char *) pages, slabs;
    size_t slab_pages_left;
    struct recent_id_page {
        uint64_t key; /* never 0 */
        char *items;  /* NULL if there is no such page */
    } recent[RECENT_ID_PAGES];
};

struct id_table id_table_create(size_t item_size, size_t most_pages);
void id_table_free(struct id_table *table);

char *id_table_find_page(struct id_table *table, uint64_t key, bool adds);

/* The item, which starts out zeroed and never moves. NULL if it has no page, and either `adds` is
 * false or no page is left.
 */
static inline void *id_table_item(struct id_table *table, uint32_t process, uint32_t id, bool adds)
{
    uint64_t key = 1 + ((uint64_t)process << 32 | id >> table->page_bits);
    const struct recent_id_page *recent = &table->recent[key % RECENT_ID_PAGES];
    char *page = recent->key == key && (recent->items || !adds)
                     ? recent->items
                     : id_table_find_page(table, key, adds);
    return page ? page + id % (1U << table->page_bits) * table->item_size : NULL;
}

#endif
