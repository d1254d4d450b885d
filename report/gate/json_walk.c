#include "report/gate/json_walk.h"

#include <stdio.h>
#include <string.h>

/* Skips `wanted` and the space around it. NULL if another character comes first. */
static const char *after(const char *at, char wanted)
{
    at += strspn(at, " \t\r\n");
    return *at == wanted ? at + 1 + strspn(at + 1, " \t\r\n") : NULL;
}

static void set_line(struct json_walk *walk, const char *at, int lines_past)
{
    walk->error.line = 1 + lines_past;
    for (const char *earlier = walk->text; earlier < at; earlier++)
        walk->error.line += *earlier == '\n';
}

static bool fail_at(struct json_walk *walk, const char *at, const char *expected)
{
    set_line(walk, at + strspn(at, " \t\r\n"), 0);
    snprintf(walk->error.text, sizeof walk->error.text, "%s expected", expected);
    return false;
}

static json_t *take_value(struct json_walk *walk, const char **at)
{
    json_t *value =
        json_loadb(*at, walk->end - *at,
                   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &walk->error);
    if (value)
        *at += walk->error.position;
    else
        set_line(walk, *at, walk->error.line - 1);
    return value;
}

/* `at` is at the item's value, and must be left after it. */
typedef bool item_step(struct json_walk *walk, const char **at, const char *name, void *state);

static bool walk_member(struct json_walk *walk, const char **at, item_step *step, void *state)
{
    if (!after(*at, '"'))
        return fail_at(walk, *at, "a string");
    json_t *name = take_value(walk, at);
    if (!name)
        return false;
    const char *value = after(*at, ':');
    if (value)
        *at = value;
    bool is_read =
        value ? step(walk, at, json_string_value(name), state) : fail_at(walk, *at, "':'");
    json_decref(name);
    return is_read;
}

/* `at` is at the opening bracket of an array or an object. */
static bool walk_items(struct json_walk *walk, const char **at, item_step *step, void *state)
{
    char closing = **at == '{' ? '}' : ']';
    const char *next = *at + 1;
    for (bool is_first = true;; is_first = false) {
        const char *end = after(next, closing), *item = is_first ? next : after(next, ',');
        if (end) {
            *at = end;
            return true;
        }
        if (!item)
            return fail_at(walk, next, closing == '}' ? "',' or '}'" : "',' or ']'");
        next = item;
        if (!(closing == '}' ? walk_member(walk, &next, step, state)
                             : step(walk, &next, NULL, state)))
            return false;
    }
}

static bool skip_item(struct json_walk *walk, const char **at, const char *name, void *state)
{
    (void)name, (void)state;
    json_t *item = take_value(walk, at);
    bool is_json = item;
    json_decref(item);
    return is_json;
}

static int list_number(const struct json_walk *walk, const char *name)
{
    for (int i = 0; walk->long_lists[i]; i++)
        if (strcmp(walk->long_lists[i], name) == 0)
            return i;
    return -1;
}

static bool keep_member(struct json_walk *walk, const char **at, const char *name, void *root)
{
    if (json_object_get(root, name))
        return fail_at(walk, *at, "no duplicate object key");
    int list = list_number(walk, name);
    if (list < 0 || (**at != '[' && **at != '{'))
        return json_object_set_new(root, name, take_value(walk, at)) == 0;
    walk->starts[list] = *at;
    json_object_set_new(root, name, json_null());
    return walk_items(walk, at, skip_item, NULL);
}

json_t *json_walk(struct json_walk *walk, const char *text, const char *const *long_lists)
{
    *walk = (struct json_walk){text, text + strlen(text), .long_lists = long_lists};
    const char *at = text + strspn(text, " \t\r\n");
    if (*at != '{')
        return json_loads(text, 0, &walk->error);
    json_t *root = json_object();
    if (walk_items(walk, &at, keep_member, root) && (!*at || fail_at(walk, at, "end of file")))
        return root;
    json_decref(root);
    return NULL;
}

struct reading {
    const char *list;
    json_item_reader *read;
    void *state;
};

static bool read_item(struct json_walk *walk, const char **at, const char *name, void *state)
{
    const struct reading *reading = state;
    json_t *item = take_value(walk, at);
    bool is_read = reading->read(reading->state, reading->list, name, item);
    json_decref(item);
    return is_read;
}

bool json_walk_list(struct json_walk *walk, const char *list, json_item_reader *read, void *state)
{
    const char *at = walk->starts[list_number(walk, list)];
    return !at || walk_items(walk, &at, read_item, &(struct reading){list, read, state});
}
