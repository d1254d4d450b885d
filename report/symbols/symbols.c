/* Resolves a return address in three steps.
 *
 * 1. Find the module's files (binaries.c). They must be of the build that ran.
 * 2. Look the address up: in DWARF for lines and inlined functions (lines.c), else in the symbol
 *    table for a name. A pack brings the answers that its sender got, and a run's folder those
 *    of its reports, which outlast a rebuild (site_table.c).
 * 3. Decide whose code each location is (ownership.c).
 *
 * Say that app+0x1a2b lies in cl::copy, inlined into upload. That gives two locations:
 * opencl.hpp:9120, of a binding, and then main.c:42, of the user's.
 */
#include "report/symbols/symbols.h"

#include "report/base/text.h"
#include "report/symbols/names.h"
#include "report/symbols/ownership.h"
#include "report/symbols/resolver.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A pattern that begins with "." is a path from the current folder. A last slash adds nothing. */
static const char *clean_pattern(struct pool *pool, const char *pattern)
{
    char folder[PATH_MAX];
    if (fnmatch("@(.|..)", pattern, FNM_EXTMATCH | FNM_LEADING_DIR) == 0 &&
        getcwd(folder, sizeof folder))
        return source_path(pool, folder, pattern);
    size_t length = strlen(pattern);
    while (length > 1 && pattern[length - 1] == '/')
        length--;
    return printable_text(pool, pool_printf(pool, "%.*s", (int)length, pattern));
}

static void keep_patterns(struct symbols *symbols, const struct symbol_options *options)
{
    EACH (pattern, options->own_code)
        *APPEND(symbols->patterns.own_code) = clean_pattern(symbols->pool, *pattern);
    EACH (pattern, options->library_code)
        *APPEND(symbols->patterns.library_code) = clean_pattern(symbols->pool, *pattern);
    symbols->pattern_is_used =
        POOL_ARRAY(symbols->pool, bool, options->own_code.count + options->library_code.count);
}

struct symbols *symbols_open(const struct trace *trace, const struct symbol_options *options)
{
    static const struct symbol_options defaults;
    options = options ? options : &defaults;
    struct symbols *symbols = NEW_ARRAY(struct symbols, 1);
    symbols->pool = pool_create();
    symbols->binaries = binaries_open(symbols->pool, options);
    keep_patterns(symbols, options);
    symbols->has_folders = options->folders.count > 0;
    symbols->is_pack = trace->packed_symbols != NULL;
    symbols->table = site_table_parse(
        symbols->pool, symbols->is_pack ? trace->packed_symbols : text_or(trace->saved_sites, ""));
    if (trace->files.count) {
        symbols->first_start_ns = trace->files.items[0].header.start_unix_ns;
        symbols->last_start_ns = trace->files.items[trace->files.count - 1].header.start_unix_ns;
    }
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    index_free(&symbols->module_numbers);
    index_free(&symbols->call_numbers);
    index_free(&symbols->script_numbers);
    FREE_ALL(symbols->patterns.own_code.items, symbols->patterns.library_code.items,
             symbols->modules.items, symbols->scripts.items, symbols->calls.items,
             symbols->noted.items);
    site_table_free(&symbols->table);
    binaries_close(symbols->binaries);
    pool_destroy(symbols->pool);
    free(symbols);
}

int compare_identities(const void *left, const void *right)
{
    const struct module_identity *a = left, *b = right;
    if (a->build_id_size != b->build_id_size)
        return COMPARE(a->build_id_size, b->build_id_size);
    int order = memcmp(a->build_id, b->build_id, a->build_id_size);
    return order ? order : strcmp(text_or(a->path, ""), text_or(b->path, ""));
}

/* A folder may hold runs of several builds. So where no id tells them apart, its table counts only
 * if every process began while the listed build was in place.
 */
static const struct site_table_module *find_in_table(struct symbols *symbols,
                                                     const struct module *module)
{
    const struct site_table_module *listed =
        site_table_module(&symbols->table, module_build_id(symbols, module),
                          printable_text(symbols->pool, module->identity.path));
    if (!listed || symbols->is_pack || *listed->build_id)
        return listed;
    return listed->from_ns <= symbols->first_start_ns && symbols->last_start_ns <= listed->until_ns
               ? listed
               : NULL;
}

/* Called only when a module is needed: unpacking libc's debug information alone takes longer than
 * the rest of a short report. A pack's paths are those of another machine, so nothing that it names
 * is opened here.
 */
static void find_module_files(struct symbols *symbols, struct module *module)
{
    if (module->has_looked_for_files)
        return;
    module->has_looked_for_files = true;
    module->listed = find_in_table(symbols, module);
    if (symbols->is_pack)
        module->files.state = MODULE_MISSING;
    else
        find_installed_files(symbols->binaries, &module->identity, symbols->first_start_ns,
                             &module->files);
    /* Unpacking a tree places its files in any order, so only the run bounds that time. */
    uint64_t built_ns = module->files.installed.written_ns;
    module->source_limits = (struct file_times){built_ns, MAX(built_ns, symbols->first_start_ns)};
    find_supplied_files(symbols->binaries, &module->identity, &module->files);
}

struct module *symbols_module(struct symbols *symbols, const struct module_identity *given)
{
    struct module_identity identity = given ? *given : (struct module_identity){0};
    identity.build_id_size = MIN(identity.build_id_size, sizeof identity.build_id);
    struct obstack *key = &symbols->pool->stack;
    obstack_grow0(key, text_or(identity.path, ""), strlen(text_or(identity.path, "")));
    obstack_grow(key, identity.build_id, identity.build_id_size);
    uint32_t number = index_add_grown(&symbols->module_numbers, symbols->pool);
    if (number < symbols->modules.count)
        return symbols->modules.items[number];
    struct module *module = *APPEND(symbols->modules) = POOL_ARRAY(symbols->pool, struct module, 1);
    identity.path = pool_printf(symbols->pool, "%s", text_or(identity.path, ""));
    module->identity = identity;
    if (*basename(identity.path))
        module->name = printable_text(symbols->pool, basename(identity.path));
    return module;
}

const struct module_identity *symbols_identity(const struct module *module)
{
    return &module->identity;
}

struct module *symbols_script(struct symbols *symbols, const char *file, const char *function)
{
    struct pool *pool = symbols->pool;
    file = text_or(file, "");
    function = text_or(function, "");
    obstack_grow0(&pool->stack, file, strlen(file));
    obstack_grow(&pool->stack, function, strlen(function));
    uint32_t number = index_add_grown(&symbols->script_numbers, pool);
    if (number < symbols->scripts.count)
        return symbols->scripts.items[number];
    struct module *module = *APPEND(symbols->scripts) = POOL_ARRAY(pool, struct module, 1);
    enum ownership ownership = script_ownership(file);
    /* A report quotes this file, and no build id vouches for it. Only Python sources are read, so
     * that a trace cannot have just any file quoted.
     */
    bool is_readable = !symbols->is_pack && strcmp(text_or(strrchr(file, '.'), ""), ".py") == 0;
    module->source_limits = (struct file_times){symbols->first_start_ns, symbols->first_start_ns};
    module->script = (struct location){
        .module = "python",
        .function = *function ? printable_text(pool, function) : NULL,
        .file = *file ? source_path(pool, NULL, file) : NULL,
        .source_limits = is_readable ? &module->source_limits : NULL,
        .ownership = ownership,
        .is_binding = ownership == CODE_OF_BINDING,
    };
    return module;
}

bool symbols_is_script(const struct module *module)
{
    return module->script.module;
}

enum module_state symbols_module_state(struct symbols *symbols,
                                       const struct module_identity *module)
{
    struct module *found = symbols_module(symbols, module);
    find_module_files(symbols, found);
    return state_of(found);
}

static size_t locate_in_files(struct symbols *symbols, struct module *module, uint64_t address,
                              struct location nest[MAX_INLINE_DEPTH])
{
    size_t count = module->files.lines ? lines_find(module->files.lines, address, nest) : 0;
    if (count == 0)
        nest[count++] = (struct location){0};
    struct location *outermost = &nest[count - 1];
    if (!outermost->function && module->files.names) {
        const char *symbol = binary_symbol(module->files.names, address);
        outermost->function = symbol && *symbol ? short_function_name(symbols->pool, symbol) : NULL;
    }
    return count;
}

/* The module's files win over the trace's table, which may be redacted, unless the table tells
 * more. No source is quoted for a line from the table: nothing shows that it is still the one that
 * ran.
 */
static size_t locate(struct symbols *symbols, struct module *module, uint64_t return_address,
                     struct location nest[MAX_INLINE_DEPTH])
{
    if (symbols_is_script(module)) {
        nest[0] = module->script;
        nest[0].line = nest[0].file ? MIN(return_address, UINT32_MAX) : 0;
        return 1;
    }
    find_module_files(symbols, module);
    uint64_t address = return_address ? return_address - 1 : 0;
    size_t count = locate_in_files(symbols, module, address, nest);
    struct location listed[MAX_INLINED_LOCATIONS];
    size_t listed_count =
        module->listed ? site_table_find(&symbols->table, module->listed, return_address, listed)
                       : 0;
    bool uses_table = listed_count && !nest[0].line && (listed[0].line || !nest[0].function);
    if (uses_table) {
        count = listed_count;
        memcpy(nest, listed, count * sizeof *nest);
    }
    module->has_unsaved_call |= !listed_count && !is_installed(module) && !module->files.lines;
    for (size_t i = 0; i < count; i++) {
        nest[i].module = module->name;
        nest[i].address = address;
        if (!uses_table && is_installed(module))
            nest[i].source_limits = &module->source_limits;
        if (!uses_table)
            nest[i].ownership = native_ownership(module->identity.path, &nest[i]);
        nest[i].is_binding = nest[i].ownership == CODE_OF_BINDING;
    }
    return count;
}

/* Cuts a nest of inlined calls to MAX_INLINED_LOCATIONS, dropping those of bindings first. */
static size_t thin_out(struct location *nest, size_t count)
{
    size_t excess = count - MIN(count, (size_t)MAX_INLINED_LOCATIONS), kept = 0;
    for (size_t i = 0; i < count && kept < MAX_INLINED_LOCATIONS; i++) {
        if (excess && nest[i].is_binding)
            excess--;
        else
            nest[kept++] = nest[i];
    }
    return kept;
}

struct resolved_call symbols_call(struct symbols *symbols, struct module *module,
                                  uint64_t return_address)
{
    uint64_t key[] = {(uintptr_t)module, return_address};
    uint32_t number = index_add(&symbols->call_numbers, key, sizeof key);
    if (number < symbols->calls.count)
        return symbols->calls.items[number].resolved;
    struct location nest[MAX_INLINE_DEPTH];
    size_t count = thin_out(nest, locate(symbols, module, return_address, nest));
    module->gave_line |= nest[0].line > 0;
    for (size_t i = 0; i < count; i++)
        nest[i].ownership = chosen_ownership(&symbols->patterns, module->identity.path, &nest[i],
                                             symbols->pattern_is_used);
    struct resolved_call call = {obstack_copy(&symbols->pool->stack, nest, count * sizeof *nest),
                                 count};
    *APPEND(symbols->calls) = (struct known_call){module, return_address, call};
    return call;
}

size_t symbols_resolve(struct symbols *symbols, const struct module_identity *module,
                       uint64_t return_address, struct location locations[MAX_INLINED_LOCATIONS])
{
    struct module *found = symbols_module(symbols, module);
    struct resolved_call call = symbols_call(symbols, found, return_address);
    if (!call.locations->line && !call.locations->is_binding)
        symbols_note_lack(symbols, found);
    memcpy(locations, call.locations, call.count * sizeof *locations);
    return call.count;
}
