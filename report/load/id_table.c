#include "report/load/id_table.h"

#include "report/base/paged.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Pages are cut from slabs, which double between these sizes. */
enum { FEWEST_SLAB_PAGES = 4, MOST_SLAB_PAGES = 1 << 15 };

struct id_table id_table_create(size_t item_size, size_t most_pages)
{
    return (struct id_table){.item_size = item_size,
                             .page_bits = ilogb((double)ID_PAGE_BYTES / item_size),
                             .pages_left = most_pages};
}

void id_table_free(struct id_table *table)
{
    EACH (slab, table->slabs)
        paged_free(*slab);
    free(table->slabs.items);
    free(table->pages.items);
    index_free(&table->numbers);
}

static char *new_page(struct id_table *table)
{
    size_t page_size = table->item_size << table->page_bits;
    if (table->slab_pages_left--)
        return table->pages.items[table->pages.count - 1] + page_size;
    size_t pages = MIN(MAX(table->pages.count, FEWEST_SLAB_PAGES), MOST_SLAB_PAGES);
    table->slab_pages_left = pages - 1;
    return *APPEND(table->slabs) = paged_allocate(pages, page_size);
}

char *id_table_find_page(struct id_table *table, uint64_t key, bool adds)
{
    struct recent_id_page *recent = &table->recent[key % RECENT_ID_PAGES];
    *recent = (struct recent_id_page){key, NULL};
    uint32_t number;
    if (!index_find(&table->numbers, &key, sizeof key, &number)) {
        if (!adds || table->pages_left == 0)
            return NULL;
        table->pages_left--;
        number = index_add(&table->numbers, &key, sizeof key);
        char *page = new_page(table);
        *APPEND(table->pages) = page;
    }
    return recent->items = table->pages.items[number];
}
