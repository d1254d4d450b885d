/* Finds what each candidate saves, by replaying its fix. */
#ifndef REPORT_RULES_PRICING_H
#define REPORT_RULES_PRICING_H

#include "report/rules/rule.h"

/* One rule's candidates. Those that claim a saving come first, the most promising in front. */
struct proposal {
    struct edit edit;
    struct candidate *candidates;
    size_t count, with_saving;
};

/* Sets the candidates' savings, before their prices, and counts those that it leaves unjudged. */
void price_proposals(struct search *search, struct proposal *proposals, size_t count,
                     struct findings *findings);

int64_t saving_of(const struct model *model, const struct findings *findings,
                  const struct edit *edits, size_t count);

#endif
