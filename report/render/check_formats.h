/* The formats of the gate's verdict. */
#ifndef REPORT_RENDER_CHECK_FORMATS_H
#define REPORT_RENDER_CHECK_FORMATS_H

#include "report/gate/verdict.h"
#include "report/render/formats.h"

void write_check_page(const struct verdict *verdict, FILE *out, enum page_style style);
void write_check_junit(const struct verdict *verdict, FILE *out);
json_t *check_json(const struct verdict *verdict);
json_t *check_sarif(const struct verdict *verdict);

#endif
