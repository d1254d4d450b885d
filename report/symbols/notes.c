/* Says what kept calls from having their lines, and what to do about it. */
#include "report/symbols/resolver.h"

enum { MAX_NOTES = 20 };

static const char *describe_lack(struct symbols *symbols, const struct module *module)
{
    static const char *const causes[MODULE_STATE_COUNT] = {
        [MODULE_FOUND] = "has no debug information",
        [MODULE_MISSING] = "was not found where it ran",
        [MODULE_REBUILT] = "has changed since the run",
    };
    struct pool *pool = symbols->pool;
    enum module_state state = state_of(module);
    const char *id = module_build_id(symbols, module);
    const char *lack = pool_printf(pool, "%s %s, so %sits calls have no source lines", module->name,
                                   causes[state], module->gave_line ? "some of " : "");
    const char *again = state == MODULE_FOUND
                            ? "build it with -g and record again"
                            : "record again, and let the run write its report, which saves them";
    if (!*id)
        return pool_printf(pool, "%s: %s.", lack, again);
    if (symbols->has_folders)
        return pool_printf(pool,
                           "%s, and --symbols gave no debug file with build id %s: add one, or %s.",
                           lack, id, again);
    if (state == MODULE_FOUND)
        return pool_printf(pool,
                           "%s: %s, or give --symbols a folder with a debug file of build id %s.",
                           lack, again, id);
    return pool_printf(pool,
                       "%s: give --symbols a folder with the build that ran (build id %s), which "
                       "building the same source in the same place usually gives. A run saves its "
                       "lines in " SAVED_SITES_NAME " only when it writes its report.",
                       lack, id);
}

void symbols_note_lack(struct symbols *symbols, struct module *module)
{
    if (!module->name || module->note)
        return;
    module->note = describe_lack(symbols, module);
    *APPEND(symbols->noted) = module;
}

void symbols_note_unread_scripts(struct symbols *symbols, struct module *interpreter)
{
    if (!symbols->unread_scripts_note)
        symbols->unread_scripts_note =
            pool_printf(symbols->pool,
                        "No Python frames were recorded under %s, so its calls are named after "
                        "native code. cltap reads those of CPython 3.11 to 3.15.",
                        interpreter->name);
}

static const char *unused_pattern_note(const struct symbols *symbols, size_t number)
{
    size_t own_count = symbols->patterns.own_code.count;
    return pool_printf(
        symbols->pool, "--%s-code %s matches no file, module or function on any stack.",
        number < own_count ? "own" : "library",
        number < own_count ? symbols->patterns.own_code.items[number]
                           : symbols->patterns.library_code.items[number - own_count]);
}

const char *symbols_note(const struct symbols *symbols, size_t index)
{
    if (symbols->unread_scripts_note && index-- == 0)
        return symbols->unread_scripts_note;
    for (size_t i = 0; i < symbols->patterns.own_code.count + symbols->patterns.library_code.count;
         i++)
        if (!symbols->pattern_is_used[i] && index-- == 0)
            return unused_pattern_note(symbols, i);
    size_t seen = 0;
    for (size_t i = 0; i < symbols->noted.count; i++) {
        const struct module *module = symbols->noted.items[i];
        if ((module->gave_line && !module->has_unsaved_call) || seen++ < index)
            continue;
        if (index == MAX_NOTES)
            return "More modules than these have no source lines.";
        return index < MAX_NOTES ? module->note : NULL;
    }
    return NULL;
}
