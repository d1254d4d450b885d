/* Estimates when commands with no device times ran, from the waits that bound them. */
#ifndef REPORT_MODEL_UNTIMED_H
#define REPORT_MODEL_UNTIMED_H

#include "report/model/model.h"

struct estimator;

/* Also holds timed commands to the same bounds, and rejects stamps that are far past them. */
struct estimator *estimator_open(struct model *model);
void estimator_close(struct estimator *estimator);

/* Gives a command its device times. Commands must come in order. */
void place_untimed(struct estimator *estimator, struct call *call, int64_t released);

#endif
