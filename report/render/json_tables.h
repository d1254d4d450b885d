/* The summary's tables in the JSON report. */
#ifndef REPORT_RENDER_JSON_TABLES_H
#define REPORT_RENDER_JSON_TABLES_H

#include "report/render/formats.h"

void add_json_tables(json_t *into, const struct report *report);
json_t *time_split_json(const struct time_split *split);

/* In GB/s; null if not above 0. */
json_t *rate_json(double bytes_per_ns);

/* json_pack's "I" reads exactly this type. */
#define WHOLE(number) ((json_int_t)(number))

static inline json_t *site_json(const struct model *model, uint32_t site)
{
    return location_json(&model->sites.items[site].location);
}

static inline const char *site_function(const struct model *model, uint32_t site)
{
    return function_name(model->sites.items[site].function);
}

#endif
