/* Reads the values of options. Each function fails on a bad one, and names the option. */
#ifndef REPORT_CMD_OPTION_VALUES_H
#define REPORT_CMD_OPTION_VALUES_H

#include "report/base/quantity.h"
#include "report/cmd/verb.h"

option_taker take_switch;     /* into a bool */
option_taker take_text;       /* into a const char * */
option_taker take_texts;      /* adds to an ARRAY(const char *) */
option_taker take_numbers;    /* adds to an ARRAY(uint32_t) */
option_taker take_share;      /* into a double */
option_taker take_typed_time; /* into a struct typed_time */
option_taker take_time;       /* into an int64_t, in nanoseconds; it needs a unit */
option_taker take_timeout;    /* the same, from 1 ms to a day */

/* Also takes a bare number, as cltap 0.1 did for `calibrate` and `doctor`. */
option_taker take_timeout_or_ns;

double option_quantity(const char *option, const char *text, enum quantity_kind kind);

/* The index of `text` in the NULL-ended `choices`, in any letter case. */
int choose(const char *option, const char *text, const char *const *choices);

#endif
