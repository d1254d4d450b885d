#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/gate/budget.h"
#include "report/gate/input.h"

#include <ctype.h>
#include <ini.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 20, MAX_LIMITS = 10000, MAX_COMPLAINTS = 20 };

static const char *const section_names[] = {"total", "function", "kernel", "rules"};

/* The names of the JSON report's totals, functions and kernels. */
static const struct key {
    enum section_kind section;
    enum figure figure;
    const char *name; /* if not the figure's own */
} keys[] = {
/* What a baseline calls polling_loops is polled_events in the report, which uses the first name for
 * the loops that asked more than once.
 */
#define COUNTER(name, type) {SECTION_TOTAL, FIGURE_OF_##name, NULL},
#define EXACT_COUNTER(name, figure)                                                                \
    {SECTION_TOTAL, FIGURE_##figure, FIGURE_##figure == FIGURE_POLLING_LOOPS ? #name : NULL},
#include "report/model/counters.def"
#undef COUNTER
    {SECTION_TOTAL, FIGURE_UNTIMED_COMMANDS, NULL},
    {SECTION_TOTAL, FIGURE_DROPPED_RECORDS, NULL},
    {SECTION_TOTAL, FIGURE_WALL_NS, NULL},
    {SECTION_TOTAL, FIGURE_SPAN_NS, NULL},
    {SECTION_FUNCTION, FIGURE_CALLS, NULL},
    {SECTION_FUNCTION, FIGURE_FAILED_CALLS, "failed"},
    {SECTION_FUNCTION, FIGURE_BLOCKING_CALLS, "blocking"},
    {SECTION_FUNCTION, FIGURE_BYTES, NULL},
    {SECTION_FUNCTION, FIGURE_HOST_NS, NULL},
    {SECTION_FUNCTION, FIGURE_DEVICE_NS, NULL},
    {SECTION_KERNEL, FIGURE_COMMANDS, "launches"},
    {SECTION_KERNEL, FIGURE_DEVICE_NS, NULL},
};

struct reader {
    struct budget *budget;
    struct pool *pool;
    char *rest;
    int line, complaints;
    struct section section; /* its line is 0 before the first */
    bool section_is_valid;
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct reader *reader, const char *format,
                                                         ...)
{
    va_list values;
    va_start(values, format);
    const char *problem = printable_message(reader->pool, format, values);
    va_end(values);
    complain("%s:%d: %s", reader->budget->path, reader->line, problem);
    reader->complaints++;
    return false;
}

static bool expect_name(struct reader *reader, const struct name_search *search, const char *what)
{
    return found_name(search) || refuse(reader, "unknown %s '%s'; did you mean '%s'?", what,
                                        search->wanted, search->nearest);
}

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool read_section(struct reader *reader, char *line)
{
    struct section *section = &reader->section;
    *section = (struct section){.line = reader->line};
    char *name = line + 1, *end = strchr(name, ']');
    if (!end || end[1])
        return refuse(reader, "a section stands alone on its line, as in [total]");
    *end = '\0';
    name = trim(name);
    struct name_search search = {.wanted = strsep(&name, " \t")};
    for (size_t i = 0; i < COUNT_OF(section_names); i++)
        offer_name(&search, section_names[i], i);
    if (!expect_name(reader, &search, "section"))
        return false;
    section->kind = search.number;
    section->name = printable_text(reader->pool, name ? trim(name) : "");
    bool needs_name = section->kind == SECTION_FUNCTION || section->kind == SECTION_KERNEL;
    if (needs_name != (*section->name != '\0'))
        return refuse(reader, "write this section as [%s%s]", search.nearest,
                      needs_name ? " NAME" : "");
    if (section->kind != SECTION_FUNCTION)
        return true;
    if (strncasecmp(section->name, "cl", 2) != 0)
        return refuse(reader,
                      "'%s' is no OpenCL function, such as clEnqueueWriteBuffer; a "
                      "baseline judges the program's own functions",
                      section->name);
    search = search_functions(section->name);
    section->function = search.number;
    section->name = search.nearest;
    return expect_name(reader, &search, "OpenCL function");
}

static bool read_rule(struct reader *reader, struct limit *limit, const char *value)
{
    struct name_search search = {.wanted = limit->key};
    for (size_t i = 0; rule_name(i); i++)
        offer_name(&search, rule_name(i), i);
    if (!expect_name(reader, &search, "rule"))
        return false;
    limit->key = search.nearest;
    limit->value = strcasecmp(value, "fail") == 0;
    return limit->value || strcasecmp(value, "ignore") == 0 ||
           refuse(reader, "%s cannot be '%s': use fail or ignore", limit->key, value);
}

/* A limit on what a function never has would pass for ever. */
static bool can_have(enum cltap_function function, enum figure figure)
{
    enum cltap_role role = function_role(function);
    if (figure == FIGURE_DEVICE_NS)
        return role >= CLTAP_FIRST_COMMAND_ROLE;
    if (figure == FIGURE_BYTES && role == CLTAP_ROLE_CREATE_MEMORY)
        return true;
    return (figure != FIGURE_BYTES && figure != FIGURE_BLOCKING_CALLS) ||
           is_transfer_function(function);
}

static bool read_figure(struct reader *reader, struct limit *limit, const char *value)
{
    const struct section *section = &limit->section;
    struct name_search search = {.wanted = limit->key};
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (key->section == section->kind)
            offer_name(&search, text_or(key->name, figure_key(key->figure)), key->figure);
    if (!expect_name(reader, &search,
                     pool_printf(reader->pool, "[%s] key", section_names[section->kind])))
        return false;
    limit->key = search.nearest;
    limit->figure = search.number;
    if (section->kind == SECTION_FUNCTION && !can_have(section->function, limit->figure))
        return refuse(reader, "'%s' is never measured for %s; limit its calls or host_ns",
                      limit->key, section->name);
    double amount = 0;
    const char *fault = parse_quantity(value, figure_kind(limit->figure), &amount);
    limit->value = fault ? 0 : (int64_t)amount;
    return !fault || refuse(reader, "%s: '%s' %s", limit->key, value, fault);
}

static bool is_first_of_its_kind(struct reader *reader, const struct limit *limit)
{
    EACH (other, reader->budget->limits)
        if (other->key == limit->key && other->section.kind == limit->section.kind &&
            strcmp(other->section.name, limit->section.name) == 0)
            return refuse(reader, "%s is already set on line %d", limit->key, other->line);
    return reader->budget->limits.count < MAX_LIMITS ||
           refuse(reader, "a budget holds at most %d limits", MAX_LIMITS);
}

static int take_pair(void *data, const char *section, const char *name, const char *value)
{
    (void)section;
    struct reader *reader = data;
    struct limit limit = {.section = reader->section, .line = reader->line, .key = name};
    if (!reader->section.line)
        refuse(reader, "'%s' needs a section above it, such as [total]", name);
    else if (reader->section_is_valid &&
             (limit.section.kind == SECTION_RULES ? read_rule(reader, &limit, value)
                                                  : read_figure(reader, &limit, value)) &&
             is_first_of_its_kind(reader, &limit))
        *APPEND(reader->budget->limits) = limit;
    return true;
}

/* inih would join an indented line to the one above, cut a long kernel name short and pass over an
 * empty section, and it counts no lines for us. So it gets bare pairs.
 */
static char *give_line(char *buffer, int size, void *data)
{
    struct reader *reader = data;
    if (!*reader->rest || reader->complaints >= MAX_COMPLAINTS)
        return NULL;
    char *line = reader->rest, *end = line + strcspn(line, "\r\n");
    reader->rest = end + (*end != '\0') + (strncmp(end, "\r\n", 2) == 0);
    reader->line++;
    *end = '\0';
    line = trim(strsep(&line, ";#"));
    *buffer = '\0';
    if (*line == '[')
        reader->section_is_valid = read_section(reader, line);
    else if (*line && !strpbrk(line, "=:"))
        refuse(reader, "'%.60s' is neither a [section] nor KEY = VALUE", line);
    else if (strlen(line) + 3 > (size_t)size)
        refuse(reader, "the line is over %d characters", size - 3);
    else
        snprintf(buffer, size, "%s\n", line);
    return buffer;
}

bool budget_load(struct budget *budget, struct pool *pool, const char *path)
{
    *budget = (struct budget){.path = path};
    struct reader reader = {.budget = budget,
                            .pool = pool,
                            .rest = read_input(pool, "budget", path, MAX_FILE_BYTES,
                                               "--budget takes an INI file of limits")};
    if (!reader.rest)
        return false;
    if (*reader.rest == '{') {
        complain("%s is JSON, but a budget is an INI file; a baseline goes with --baseline", path);
        return false;
    }
    int faulty_line = ini_parse_stream(give_line, &reader, take_pair, &reader);
    if (faulty_line) {
        reader.line = faulty_line;
        return refuse(&reader, "this is neither a [section] nor KEY = VALUE");
    }
    if (reader.complaints)
        return false;
    EACH (limit, budget->limits)
        if (limit->section.kind != SECTION_RULES || limit->value)
            return true;
    complain("%s sets no limit, so it would pass anything", path);
    return false;
}
