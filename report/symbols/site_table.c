#include "report/symbols/site_table.h"

#include "report/base/numbers.h"
#include "report/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MODULE_FIELDS = 4, TIMED_MODULE_FIELDS = 6, CALL_FIELDS = 6 };

static const char *const state_names[MODULE_STATE_COUNT] = {"found", "missing", "rebuilt"};

static const char *const owner_names[] = {
    [CODE_OF_BINDING] = "plumbing", [CODE_OF_LIBRARY] = "library", [CODE_WITHOUT_LINES] = "user",
    [CODE_OF_USER] = "user",        [CODE_CHOSEN] = "chosen",
};

void site_table_write_module(FILE *out, const struct site_table_module *module)
{
    fprintf(out, "module\t%s\t%s\t%s", module->build_id, module->path, state_names[module->state]);
    if (module->until_ns)
        fprintf(out, "\t%" PRIu64 "\t%" PRIu64, module->from_ns, module->until_ns);
    fputc('\n', out);
}

void site_table_write_call(FILE *out, uint64_t return_address, const struct location *location)
{
    fprintf(out, "call\t%" PRIx64 "\t%s\t%s\t%" PRIu32 "\t%s\n", return_address,
            text_or(location->function, ""), text_or(location->file, ""), location->line,
            owner_names[location->ownership]);
}

void site_table_add_module(struct site_table *table, struct site_table_module module)
{
    module.first_call = table->calls.count;
    *APPEND(table->modules) = module;
}

void site_table_add_call(struct site_table *table, uint64_t return_address,
                         const struct location *location)
{
    table->modules.items[table->modules.count - 1].call_count++;
    *APPEND(table->calls) = (struct site_table_call){
        return_address, location->function, location->file, location->line, location->ownership};
}

static struct location location_of(const struct site_table_call *call)
{
    return (struct location){.function = call->function,
                             .file = call->file,
                             .line = call->line,
                             .ownership = call->ownership};
}

static const char *optional_text(struct pool *pool, const char *field)
{
    return *field ? printable_text(pool, field) : NULL;
}

static void parse_module(struct site_table *table, struct pool *pool, char *const *fields,
                         size_t count)
{
    struct site_table_module module = {.build_id = printable_text(pool, fields[1]),
                                       .path = printable_text(pool, fields[2])};
    for (int state = 0; state < MODULE_STATE_COUNT; state++)
        if (strcmp(fields[3], state_names[state]) == 0)
            module.state = state;
    if (count == TIMED_MODULE_FIELDS) {
        module.from_ns = strtoull(fields[4], NULL, 10);
        module.until_ns = strtoull(fields[5], NULL, 10);
    }
    site_table_add_module(table, module);
}

static enum ownership parse_ownership(const char *name, bool has_line)
{
    static const enum ownership others[] = {CODE_OF_BINDING, CODE_OF_LIBRARY, CODE_CHOSEN};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(name, owner_names[others[i]]) == 0)
            return others[i];
    return has_line ? CODE_OF_USER : CODE_WITHOUT_LINES;
}

static void parse_call(struct site_table *table, struct pool *pool, char *const *fields)
{
    struct location location = {
        .function = optional_text(pool, fields[2]),
        .file = optional_text(pool, fields[3]),
        .line = *fields[3] ? strtoul(fields[4], NULL, 10) : 0,
        .ownership = parse_ownership(fields[5], *fields[3]),
    };
    site_table_add_call(table, strtoull(fields[1], NULL, 16), &location);
}

static int compare_modules(const void *left, const void *right)
{
    const struct site_table_module *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : strcmp(a->build_id, b->build_id);
}

struct site_table site_table_parse(struct pool *pool, const char *text)
{
    struct site_table table = {0};
    char *copy = NEW_ARRAY(char, strlen(text) + 1);
    for (char *rest = memcpy(copy, text, strlen(text) + 1), *line; (line = strsep(&rest, "\n"));) {
        char *fields[CALL_FIELDS];
        size_t count = 0;
        while (line && count < CALL_FIELDS)
            fields[count++] = strsep(&line, "\t");
        if (count >= MODULE_FIELDS && strcmp(fields[0], "module") == 0)
            parse_module(&table, pool, fields, count);
        else if (count == CALL_FIELDS && table.modules.count && strcmp(fields[0], "call") == 0)
            parse_call(&table, pool, fields);
    }
    free(copy);
    SORT(table.modules, compare_modules);
    return table;
}

void site_table_free(struct site_table *table)
{
    free(table->modules.items);
    free(table->calls.items);
}

const struct site_table_module *site_table_module(const struct site_table *table,
                                                  const char *build_id, const char *path)
{
    struct site_table_module wanted = {.build_id = build_id, .path = path};
    return table->modules.count ? bsearch(&wanted, table->modules.items, table->modules.count,
                                          sizeof wanted, compare_modules)
                                : NULL;
}

size_t site_table_find(const struct site_table *table, const struct site_table_module *module,
                       uint64_t return_address, struct location locations[MAX_INLINED_LOCATIONS])
{
    size_t low = module->first_call, end = low + module->call_count, count = 0;
    for (size_t high = end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->calls.items[middle].return_address < return_address)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < end && count < MAX_INLINED_LOCATIONS; low++) {
        const struct site_table_call *call = &table->calls.items[low];
        if (call->return_address != return_address)
            break;
        locations[count++] = location_of(call);
    }
    return count;
}

struct call_list {
    const struct site_table_call *next;
    size_t left;
};

static struct call_list calls_of(const struct site_table *table,
                                 const struct site_table_module *module)
{
    if (!module || !module->call_count)
        return (struct call_list){0};
    return (struct call_list){table->calls.items + module->first_call, module->call_count};
}

/* Of an address that both lists have, it writes only the locations in `added`. */
static void write_merged_calls(FILE *out, struct call_list added, struct call_list earlier)
{
    while (added.left || earlier.left) {
        int order = added.left && earlier.left
                        ? COMPARE(added.next->return_address, earlier.next->return_address)
                        : COMPARE(earlier.left, added.left);
        struct call_list *list = order < 0 ? &added : &earlier;
        struct location location = location_of(list->next);
        if (order)
            site_table_write_call(out, list->next->return_address, &location);
        list->next++;
        list->left--;
    }
}

void site_table_write_union(FILE *out, struct site_table *added, const struct site_table *earlier)
{
    SORT(added->modules, compare_modules);
    EACH (module, added->modules) {
        const struct site_table_module *same =
            site_table_module(earlier, module->build_id, module->path);
        if (same && same->from_ns != module->from_ns)
            same = NULL;
        if (same && same->until_ns > module->until_ns)
            module->until_ns = same->until_ns;
        site_table_write_module(out, module);
        write_merged_calls(out, calls_of(added, module), calls_of(earlier, same));
    }
    EACH (module, earlier->modules) {
        if (site_table_module(added, module->build_id, module->path))
            continue;
        site_table_write_module(out, module);
        write_merged_calls(out, (struct call_list){0}, calls_of(earlier, module));
    }
}
