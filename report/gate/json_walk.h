/* Parses a JSON object whose long lists would take ten times their size in memory as a tree.
 *
 * This code follows only the brackets and commas of the object and of those lists; jansson parses
 * each value. json_walk checks the whole text and gives the small members. json_walk_list then
 * parses a list again, and hands over one item at a time.
 */
#ifndef REPORT_GATE_JSON_WALK_H
#define REPORT_GATE_JSON_WALK_H

#include <jansson.h>
#include <stdbool.h>

enum { MAX_LONG_LISTS = 2 };

struct json_walk {
    const char *text, *end;
    const char *const *long_lists;
    const char *starts[MAX_LONG_LISTS]; /* of those in the text, or NULL */
    json_error_t error;
};

/* The value, in which the members named in the NULL-ended `long_lists` are null if they are arrays
 * or objects. NULL if the text is not JSON, and then `error` says why.
 */
json_t *json_walk(struct json_walk *walk, const char *text, const char *const *long_lists);

/* `name` is NULL for the items of an array. */
typedef bool json_item_reader(void *state, const char *list, const char *name, json_t *item);

/* Hands over each item of a long list, if the text has that. False as soon as `read` is. */
bool json_walk_list(struct json_walk *walk, const char *list, json_item_reader *read, void *state);

#endif
