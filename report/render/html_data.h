/* The data in an HTML report: the JSON report, and what the page draws. report/web/data.js has its
 * types.
 */
#ifndef REPORT_RENDER_HTML_DATA_H
#define REPORT_RENDER_HTML_DATA_H

#include "report/base/index.h"
#include "report/overview/overview.h"
#include "report/render/json_tables.h"

/* Calls, stacks and names are listed once each, and referred to by number. */
struct call_list {
    const struct model *model;
    const struct lanes *lanes;
    struct pool *pool;
    struct index call_numbers, stack_numbers, name_numbers;
    json_t *calls, *stacks, *names;
    size_t name_bytes, frames;
    bool lacks_names;
};

struct call_list call_list_open(const struct model *model, const struct lanes *lanes);

/* Moves the calls, stacks and names to `into`. */
void call_list_close(struct call_list *list, json_t *into);

json_t *call_number(struct call_list *list, uint32_t call); /* null for NO_CALL */
json_t *name_number(struct call_list *list, const char *name);
const char *place_text(const struct call_list *list, uint32_t site);
const char *memory_name(const struct call_list *list, uint32_t memory); /* "buffer 3" */

json_t *interval_json(struct interval interval);
json_t *timeline_json(struct call_list *list, const struct overview *overview);
json_t *plots_json(struct call_list *list, const struct overview *overview);
json_t *page_json(const struct report *report, const struct overview *overview);

/* Compact, and with no "<", so that it cannot end its script element. Returns its size, and with no
 * `out` only measures.
 */
size_t write_embedded_json(const json_t *json, FILE *out);

/* With an ellipsis for its middle, if it is longer than that. */
const char *abridged(struct pool *pool, const char *text, size_t most_bytes);

#endif
