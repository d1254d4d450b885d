/* Turns the calls that have been resolved into the table of sites that a run's folder keeps. */
#include "report/base/text.h"
#include "report/symbols/ownership.h"
#include "report/symbols/resolver.h"

#include <stdlib.h>

/* A module's calls come together, in order of address. */
static int compare_calls(const void *left, const void *right)
{
    const struct known_call *a = left, *b = right;
    return a->module != b->module ? COMPARE((uintptr_t)a->module, (uintptr_t)b->module)
                                  : COMPARE(a->return_address, b->return_address);
}

static void add_module(struct symbols *symbols, const struct module *module,
                       struct site_table *table)
{
    struct site_table_module entry = {.build_id = module_build_id(symbols, module),
                                      .path = printable_text(symbols->pool, module->identity.path),
                                      .state = MODULE_FOUND};
    if (!*entry.build_id) {
        entry.from_ns = module->files.installed.placed_ns;
        entry.until_ns = symbols->last_start_ns;
    }
    site_table_add_module(table, entry);
}

static void add_call(const struct known_call *call, struct site_table *table)
{
    for (size_t i = 0; i < call->resolved.count; i++) {
        /* --own-code and --library-code hold only for the command that they are given to. */
        struct location location = call->resolved.locations[i];
        location.ownership = native_ownership(call->module->identity.path, &location);
        site_table_add_call(table, call->return_address, &location);
    }
}

void symbols_write_table(struct symbols *symbols, const char *earlier, FILE *out)
{
    ARRAY(struct known_call) calls = {0};
    EACH (call, symbols->calls)
        if (is_installed(call->module))
            *APPEND(calls) = *call;
    SORT(calls, compare_calls);
    struct site_table added = {0}, parsed = site_table_parse(symbols->pool, earlier);
    EACH (call, calls) {
        if (call == calls.items || call[-1].module != call->module)
            add_module(symbols, call->module, &added);
        add_call(call, &added);
    }
    site_table_write_union(out, &added, &parsed);
    site_table_free(&added);
    site_table_free(&parsed);
    free(calls.items);
}
