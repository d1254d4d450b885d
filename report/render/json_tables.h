/* The parts of the JSON report, and what the other JSON formats share with it. */
#ifndef REPORT_RENDER_JSON_TABLES_H
#define REPORT_RENDER_JSON_TABLES_H

#include "report/render/formats.h"

void add_json_findings(json_t *into, const struct report *report, enum finding_order order);
void add_json_tables(json_t *into, const struct report *report);
void add_json_time(json_t *into, const struct time_split *split);
json_t *totals_json(const struct tally *tally, int64_t wall_ns, uint64_t dropped_records);
json_t *cost_json(const struct cost_line *line);

/* In GB/s; null if not above 0. */
json_t *rate_json(double bytes_per_ns);

/* json_pack's "I" reads exactly this type. */
#define WHOLE(number) ((json_int_t)(number))

/* The list of devices leaves out the unknown one. */
static inline json_t *device_index_json(uint32_t device)
{
    return device ? json_integer(device - 1) : json_null();
}

static inline json_t *site_json(const struct model *model, uint32_t site)
{
    return location_json(&model->sites.items[site].location);
}

static inline const char *site_function(const struct model *model, uint32_t site)
{
    return function_name(model->sites.items[site].function);
}

#endif
