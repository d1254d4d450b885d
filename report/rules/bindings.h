/* Advice for a line that reaches OpenCL only through a binding or a library. */
#ifndef REPORT_RULES_BINDINGS_H
#define REPORT_RULES_BINDINGS_H

#include "report/rules/rule.h"

/* The user's line calls a binding or a library, which waits for reasons of its own, as cl::copy
 * does. Only a call that is itself a wait can be taken out.
 */
bool waits_out_of_reach(const struct site *site);

/* pyopencl waits for the event of a read or a write when the script drops it, so such a wait need
 * not be written anywhere. Gives that transfer, or NULL if the wait is of another kind.
 */
const struct call *transfer_of_dropped_event(const struct model *model, const struct call *wait);

/* An edit's text, with "is_blocking=False" for "CL_FALSE" and so on; or with the name of the
 * library that makes the call.
 */
const char *in_terms_of_binding(const struct search *search, const struct edit *edit);

#endif
