#include "report/gate/baseline.h"

#include <stdlib.h>

static bool is_accepted(const struct update *update, const char *name, bool *is_used)
{
    bool is_any = false;
    for (size_t i = 0; i < update->accepted.count; i++) {
        bool matches = matches_pattern(update->accepted.items[i], name);
        is_used[i] |= matches;
        is_any |= matches;
    }
    return is_any;
}

static void drop_absent_tests(struct baseline *old, const struct baseline *now,
                              struct update *update)
{
    size_t kept = 0;
    EACH (test, old->tests) {
        bool is_absent = !find_test(now, test->name);
        if (is_absent && update->prunes) {
            free(test->sites.items);
            update->dropped_count++;
        } else {
            update->absent_count += is_absent;
            old->tests.items[kept++] = *test;
        }
    }
    old->tests.count = kept;
}

const char *update_baseline(struct baseline *old, struct baseline *now, struct update *update)
{
    bool *is_used = NEW_ARRAY(bool, update->accepted.count);
    drop_absent_tests(old, now, update);
    struct baseline added = {0};
    EACH (test, now->tests) {
        struct baseline_test *place = find_test(old, test->name);
        if (!is_accepted(update, test->name, is_used) && place)
            continue;
        if (place) {
            free(place->sites.items);
            *place = *test;
            update->accepted_count++;
        } else {
            *APPEND(added.tests) = *test; /* not yet to `old`, which must stay sorted */
        }
        test->sites = (struct site_list){0};
    }
    update->added_count = added.tests.count;
    EACH (test, added.tests)
        *APPEND(old->tests) = *test;
    free(added.tests.items);
    SORT(old->tests, compare_tests);
    const char *unused = NULL;
    for (size_t i = update->accepted.count; i-- > 0;)
        unused = is_used[i] ? unused : update->accepted.items[i];
    free(is_used);
    return unused;
}
