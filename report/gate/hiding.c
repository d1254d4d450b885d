/* Keeps work that vanished in one place from paying for new work of another kind elsewhere.
 *
 * Work of one kind may move anywhere. But one kind may replace another only in the function that
 * had it, or in one that calls that:
 *
 *     main > step > upload     10 writes, gone
 *     main > step              10 copies, new     passes: step has replaced its uploads
 *     main > report            10 fills, new      fails, though there are as many commands
 *
 * A function that the baseline does not know counts as a part of its caller.
 */
#include "report/gate/counts.h"

#include <stdlib.h>
#include <string.h>

enum cltap_role kind_of(enum cltap_function function)
{
    enum cltap_role role = function_role(function);
    return role == CLTAP_ROLE_CREATE_MEMORY ? CLTAP_ROLE_WRITE
           : role == CLTAP_ROLE_WAIT        ? CLTAP_ROLE_FINISH
           : role == CLTAP_ROLE_UNMAP       ? CLTAP_ROLE_MAP
           : role == CLTAP_ROLE_BARRIER     ? CLTAP_ROLE_MARKER
                                            : role;
}

static int64_t rise_of(const struct entry *entry, enum figure figure)
{
    return entry->now->of[figure].high - ceiling_of(entry->before, figure);
}

/* In doubles, because the sum over a spoilt baseline could overflow an integer. */
static void sum_by_kind(const struct entry_list *sites, enum figure figure,
                        double rises[ROLE_COUNT])
{
    EACH (entry, sites->entries)
        rises[kind_of(entry->function)] += rise_of(entry, figure);
}

/* A site's fall in a figure, as far as it has not yet paid for anything. */
struct saving {
    const char *path;
    double amount;
    double *rise_of_kind; /* below 0 while its kind has something to spare */
};

struct search {
    const struct judge *judge;
    const struct entry_list *sites;
    struct pool *pool;
    double rises[EXACT_FIGURES][ROLE_COUNT];
    ARRAY(struct saving) savings;
    struct index old_paths; /* the baseline's, and each one's outer paths */
};

/* "upload < step < main" */
static const char *path_of(struct pool *pool, const struct baseline_site *site)
{
    return pool_printf(pool, "%s%s%s", site->name.function,
                       *site->name.callers ? CALLER_SEPARATOR : "", site->name.callers);
}

/* Without its innermost function; "" after the outermost. */
static const char *outer_path(const char *path)
{
    const char *separator = strstr(path, CALLER_SEPARATOR);
    return separator ? separator + strlen(CALLER_SEPARATOR) : "";
}

static bool lies_under(const char *path, const char *outer)
{
    while (*path && strcmp(path, outer) != 0)
        path = outer_path(path);
    return *path || !*outer;
}

static void list_savings(struct search *search)
{
    enum figure figure = search->judge->figure;
    for (enum figure other = 0; other < EXACT_FIGURES; other++) {
        if (other != figure && !stands_in_for(figure, other))
            continue;
        if (other != figure)
            sum_by_kind(search->sites, other, search->rises[other]);
        EACH (entry, search->sites->entries)
            if (entry->old && rise_of(entry, other) < 0)
                *APPEND(search->savings) =
                    (struct saving){path_of(search->pool, entry->old), -rise_of(entry, other),
                                    &search->rises[other][kind_of(entry->function)]};
    }
    EACH (old, search->judge->versions->before->sites)
        for (const char *path = path_of(search->pool, old); *path; path = outer_path(path))
            index_add(&search->old_paths, path, strlen(path));
}

/* Gives what is left of `rise` when the savings at and under the site have paid for it. */
static double pay_for(struct search *search, const struct baseline_site *site, double rise)
{
    const char *place = path_of(search->pool, site);
    uint32_t number;
    while (*place && !index_find(&search->old_paths, place, strlen(place), &number))
        place = outer_path(place);
    for (size_t i = 0; i < search->savings.count && rise > 0; i++) {
        struct saving *saving = &search->savings.items[i];
        double paid = MIN(MIN(rise, saving->amount), -*saving->rise_of_kind);
        if (paid <= 0 || !lies_under(saving->path, place))
            continue;
        rise -= paid;
        saving->amount -= paid;
        *saving->rise_of_kind += paid;
    }
    return rise;
}

static const struct entry *unpaid_site(struct search *search, enum cltap_role kind)
{
    enum figure figure = search->judge->figure;
    double owed = search->rises[figure][kind] - search->judge->allowance, most = 0;
    const struct entry *worst = NULL;
    EACH (entry, search->sites->entries) {
        double rise = MIN(rise_of(entry, figure), owed);
        if (kind_of(entry->function) != kind || rise <= 0)
            continue;
        double left = pay_for(search, entry->site, rise);
        owed -= rise - left;
        worst = left > most ? entry : worst;
        most = MAX(most, left);
    }
    return owed > 0 ? worst : NULL;
}

const struct entry *hidden_rise(const struct judge *judge, const struct entry_list *sites)
{
    /* A rise in these is either an improvement, or also shows as a rise in commands. */
    if (judge->figure == FIGURE_SMALL_TRANSFERS)
        return NULL;
    struct search search = {judge, sites, .pool = NULL};
    sum_by_kind(sites, judge->figure, search.rises[judge->figure]);
    const struct entry *unpaid = NULL;
    for (int kind = 0; kind < ROLE_COUNT && !unpaid; kind++) {
        if (search.rises[judge->figure][kind] <= judge->allowance)
            continue;
        if (!search.pool) {
            search.pool = pool_create();
            list_savings(&search);
        }
        unpaid = unpaid_site(&search, kind);
    }
    if (search.pool)
        pool_destroy(search.pool);
    index_free(&search.old_paths);
    free(search.savings.items);
    return unpaid;
}
