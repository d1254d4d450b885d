/* Which of the applier's changes stands in for the fix of a finding. */
#ifndef REPORT_RULES_IN_FLIGHT_H
#define REPORT_RULES_IN_FLIGHT_H

#include "cltap/plan.h"
#include "report/rules/findings.h"

/* At `site`, which is the finding's own or one that its edits change. False if there is none. */
bool change_for_finding(const struct model *model, const struct finding *finding, uint32_t site,
                        enum cltap_action *action);

/* Whether the trace shows that the applier would refuse the change at the finding's own line, or
 * make the wait after all. For after the rules' pass.
 */
struct search;
bool is_barred_in_flight(struct search *search, const struct finding *finding);

/* Whether `cltap try` has a change for the finding that needs no more than this run has shown. */
bool try_applies(const struct model *model, const struct finding *finding);

#endif
