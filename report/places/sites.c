/* Gathers the callers that are named after one frame into a site. */
#include "report/places/store.h"

#include <assert.h>
#include <fnmatch.h>
#include <stdlib.h>

struct member {
    uint32_t site, caller;
    uint64_t calls;
};

static int by_site_then_commonest(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->site != b->site)
        return COMPARE(a->site, b->site);
    return a->calls != b->calls ? COMPARE(b->calls, a->calls) : COMPARE(a->caller, b->caller);
}

static const struct location *outermost_helper(const struct caller *caller)
{
    for (size_t i = caller->named_frame; i-- > 0;)
        if (caller->stack.frames[i]->ownership >= CODE_WITHOUT_LINES &&
            caller->stack.frames[i]->function)
            return caller->stack.frames[i];
    return NULL;
}

/* Tells report/symbols which modules a report would have shown lines of, had they any. A library is
 * among them only if no stack has any code of the user's.
 */
static void note_missing_lines(struct places *places, const struct caller *caller)
{
    bool has_own_code = places->store->ownership > CODE_OF_LIBRARY;
    for (size_t i = 0; i <= caller->named_frame; i++) {
        const struct frame *frame = frame_at(caller->stack, i);
        enum ownership least =
            i == caller->named_frame && !has_own_code ? CODE_OF_LIBRARY : CODE_WITHOUT_LINES;
        if (!frame->location.line && frame->location.ownership >= least)
            symbols_note_lack(places->store->symbols, frame->module);
    }
}

/* Notes an interpreter whose frames were never recorded. One script frame in any stack shows that
 * they can be read: Python also makes calls with no script running, as when it shuts down.
 */
static void note_unread_scripts(const struct stack_store *store)
{
    struct module *interpreter = NULL;
    EACH (frame, store->frames) {
        const char *name = (*frame)->location.module;
        if (symbols_is_script((*frame)->module))
            return;
        if (name && fnmatch("?(lib)python?([23]*)", name, FNM_EXTMATCH) == 0)
            interpreter = (*frame)->module;
    }
    if (interpreter)
        symbols_note_unread_scripts(store->symbols, interpreter);
}

static void make_sites(struct places *places, const struct member *members)
{
    uint32_t *callers = POOL_ARRAY(places->store->pool, uint32_t, places->callers.count);
    for (size_t i = 0; i < places->callers.count; i++) {
        callers[i] = members[i].caller;
        const struct caller *caller = &places->callers.items[callers[i]];
        if (caller->site == places->sites.count)
            *APPEND(places->sites) = (struct call_site){
                .location = caller->stack.frames[caller->named_frame],
                .function = caller->function,
                .stack = caller->stack,
                .named_frame = caller->named_frame,
                .helper = outermost_helper(caller),
                .callers = &callers[i],
            };
        places->sites.items[caller->site].caller_count++;
    }
}

void places_name_sites(struct places *places, const uint64_t *calls)
{
    assert(places->sites.count == 0);
    choose_old_sites(places);
    choose_named_frames(places);
    note_unread_scripts(places->store);
    struct index sites = {0};
    struct member *members = NEW_ARRAY(struct member, places->callers.count);
    for (size_t i = 0; i < places->callers.count; i++) {
        struct caller *caller = &places->callers.items[i];
        caller->addresses = stack_of(places, caller)->addresses;
        note_missing_lines(places, caller);
        uint32_t key[] = {frame_at(caller->stack, caller->named_frame)->number, caller->function};
        caller->site = index_add(&sites, key, sizeof key);
        members[i] = (struct member){caller->site, i, calls[i]};
    }
    sort_items(members, places->callers.count, sizeof *members, by_site_then_commonest);
    make_sites(places, members);
    free(members);
    index_free(&sites);
}
