#include "report/gate/shared_setup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Two programs share no set-up, so the key holds the program's name. A test's name starts with
 * that, except in pytest, where all tests are of one program.
 */
static const char *kind_key(struct pool *pool, const char *test, const char *shared,
                            enum cltap_function function)
{
    int program = strstr(test, ".py::") ? 0 : strcspn(test, ": ");
    return pool_printf(pool, "%.*s\n%s\n%d", program, test, shared, function);
}

static bool find_text(const struct index *index, const char *text, uint32_t *number)
{
    return index_find(index, text, strlen(text), number);
}

static void add_owner(struct shared_setup *setup, const struct baseline_test *test,
                      const struct baseline_site *site)
{
    char *key = (char *)kind_key(setup->scratch, test->name, site->shared, site->function);
    uint32_t kind = index_add(&setup->kinds, key, strlen(key));
    obstack_free(&setup->scratch->stack, key);
    if (kind == setup->owners.count)
        (void)APPEND(setup->owners);
    *APPEND(setup->owners.items[kind].list) = (struct owner){test, site};
}

void shared_setup_open(struct shared_setup *setup, const struct baseline *before,
                       const struct baseline *now, const struct job *job)
{
    *setup = (struct shared_setup){before, now, .scratch = pool_create()};
    EACH (test, before->tests)
        EACH (site, test->sites)
            if (site->shared)
                add_owner(setup, test, site);
    EACH (frame, job->frames)
        if ((*frame)->location.function)
            index_add(&setup->functions, (*frame)->location.function,
                      strlen((*frame)->location.function));
}

void shared_setup_close(struct shared_setup *setup)
{
    EACH (owners, setup->owners)
        free(owners->list.items);
    free(setup->owners.items);
    index_free(&setup->kinds);
    index_free(&setup->handed);
    index_free(&setup->functions);
    pool_destroy(setup->scratch);
}

static bool passes_through(const struct job_site *site, const char *function)
{
    for (size_t i = 0; i < site->frame_count; i++)
        if (site->frames[i]->location.function &&
            strcmp(site->frames[i]->location.function, function) == 0)
            return true;
    return false;
}

static bool still_does(const struct baseline_test *test, const struct baseline_site *old,
                       uint32_t process)
{
    EACH (site, test->sites)
        if (site->function == old->function && site->process == process &&
            passes_through(site->site, old->shared) &&
            counts_are_unchanged(old->counts, site->counts))
            return true;
    return false;
}

/* An owner's set-up passes to at most one test in each process, and only if it is the same work. */
static bool hands_over(struct shared_setup *setup, const struct owner *owner,
                       const struct baseline_test *test, const struct baseline_site *site)
{
    uintptr_t key[] = {(uintptr_t)owner, site->process};
    uint32_t known = setup->handed.count;
    if (!counts_are_unchanged(owner->site->counts, site->counts) ||
        index_add(&setup->handed, key, sizeof key) < known)
        return false;
    const struct baseline_test *today = find_test(setup->now, owner->test->name);
    return !today || (today != test && !still_does(today, owner->site, site->process));
}

static bool leaves_something(const struct baseline_test *test, const char *function)
{
    EACH (site, test->sites)
        if (site->lasts && passes_through(site->site, function))
            return true;
    return false;
}

bool takes_over_setup(struct shared_setup *setup, const struct baseline_test *test,
                      const struct baseline_site *site)
{
    for (size_t i = 0; i < site->site->frame_count; i++) {
        const char *function = site->site->frames[i]->location.function;
        if (!function)
            continue;
        char *key = (char *)kind_key(setup->scratch, test->name, function, site->function);
        uint32_t kind;
        bool is_known = find_text(&setup->kinds, key, &kind);
        obstack_free(&setup->scratch->stack, key);
        if (!is_known || !leaves_something(test, function))
            continue;
        EACH (owner, setup->owners.items[kind].list)
            if (hands_over(setup, owner, test, site))
                return true;
    }
    return false;
}

/* If no stack has the function any more, it may only have been renamed. Its site is then kept, to
 * be matched with the new one.
 */
bool is_rid_of_setup(const struct shared_setup *setup, const struct baseline_test *test,
                     const struct baseline_site *old)
{
    uint32_t number;
    if (!old->shared || !find_text(&setup->functions, old->shared, &number))
        return false;
    EACH (site, test->sites)
        if (site->function == old->function && passes_through(site->site, old->shared))
            return false;
    return true;
}
