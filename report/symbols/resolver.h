/* What symbols.c keeps as it resolves calls, which notes.c and saving.c read. */
#ifndef REPORT_SYMBOLS_RESOLVER_H
#define REPORT_SYMBOLS_RESOLVER_H

#include "report/base/index.h"
#include "report/symbols/binaries.h"
#include "report/symbols/names.h"
#include "report/symbols/site_table.h"

struct known_call {
    const struct module *module;
    uint64_t return_address;
    struct resolved_call resolved;
};

struct module {
    struct module_identity identity;
    const char *name; /* printable */
    bool has_looked_for_files;
    struct module_files files;
    const struct site_table_module *listed; /* in the trace's table */
    struct location script;                 /* of a script's function: all but the line */
    const char *note;
    struct file_times source_limits;
    bool gave_line;        /* for some call, so it needs no note... */
    bool has_unsaved_call; /* ...unless it lost others, which were made after the table */
};

struct symbols {
    struct pool *pool;
    struct binaries *binaries;
    struct symbol_options patterns; /* only own_code and library_code */
    bool *pattern_is_used;
    const char *unread_scripts_note;
    bool is_pack;
    bool has_folders;
    struct site_table table;
    uint64_t first_start_ns, last_start_ns; /* of the trace's processes, in Unix time */
    struct index module_numbers, script_numbers, call_numbers;
    ARRAY(struct module *) modules, scripts;
    ARRAY(struct known_call) calls; /* by number */
    ARRAY(struct module *) noted;   /* those in which some call had no line */
};

static inline const char *module_build_id(struct symbols *symbols, const struct module *module)
{
    return build_id_text(symbols->pool, module->identity.build_id, module->identity.build_id_size);
}

static inline bool is_installed(const struct module *module)
{
    return module->has_looked_for_files && module->files.state == MODULE_FOUND;
}

static inline enum module_state state_of(const struct module *module)
{
    bool is_listed = module->listed && !is_installed(module) && !module->has_unsaved_call;
    return is_listed ? module->listed->state : module->files.state;
}

#endif
