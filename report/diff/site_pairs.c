/* An edit moves lines. So a function's calls to one OpenCL function are paired in order if both
 * runs have as many of them, and by line only otherwise.
 */
#include "report/base/index.h"
#include "report/base/text.h"
#include "report/diff/parts.h"

#include <string.h>

struct place {
    uint32_t family, site;
    uint64_t position;
};

struct family {
    uint32_t counts[SIDE_COUNT];
};

static uint32_t family_of(struct index *families, struct pool *pool, const struct site *site)
{
    const struct location *at = &site->location;
    const char *key = pool_printf(pool, "%d\n%s\n%s", site->function,
                                  text_or(at->function, text_or(at->module, "")),
                                  basename(text_or(at->file, "")));
    return index_add(families, key, strlen(key));
}

static int in_order(const void *a, const void *b)
{
    const struct place *x = a, *y = b;
    if (x->family != y->family)
        return COMPARE(x->family, y->family);
    return x->position != y->position ? COMPARE(x->position, y->position)
                                      : COMPARE(x->site, y->site);
}

static struct place *places_of(const struct model *model, struct index *families, struct pool *pool)
{
    struct place *places = POOL_ARRAY(pool, struct place, model->sites.count);
    for (size_t i = 0; i < model->sites.count; i++) {
        const struct site *site = &model->sites.items[i];
        places[i] = (struct place){family_of(families, pool, site), i,
                                   site->location.line ?: site->location.address};
    }
    sort_items(places, model->sites.count, sizeof *places, in_order);
    return places;
}

struct site_pairs pair_sites(struct diff *diff)
{
    struct pool *pool = pool_create();
    struct index names = {0}, numbers = {0};
    struct place *places[SIDE_COUNT];
    size_t counts[SIDE_COUNT];
    EACH_SIDE (side) {
        places[side] = places_of(diff->reports[side]->model, &names, pool);
        counts[side] = diff->reports[side]->model->sites.count;
    }
    struct family *families = POOL_ARRAY(pool, struct family, names.count);
    EACH_SIDE (side)
        for (size_t i = 0; i < counts[side]; i++)
            families[places[side][i].family].counts[side]++;

    struct site_pairs pairs;
    EACH_SIDE (side) {
        pairs.numbers[side] = POOL_ARRAY(diff->pool, uint32_t, counts[side]);
        for (size_t i = 0, first = 0; i < counts[side]; i++) {
            const struct place *place = &places[side][i];
            const uint32_t *sizes = families[place->family].counts;
            first = place->family == places[side][first].family ? first : i;
            uint64_t key[] = {place->family,
                              sizes[BEFORE] == sizes[AFTER] ? i - first : place->position};
            pairs.numbers[side][place->site] = index_add(&numbers, key, sizeof key);
        }
    }
    index_free(&names);
    index_free(&numbers);
    pool_destroy(pool);
    return pairs;
}
