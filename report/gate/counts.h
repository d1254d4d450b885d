/* What counts.c and hiding.c share. */
#ifndef REPORT_GATE_COUNTS_H
#define REPORT_GATE_COUNTS_H

#include "report/gate/gates.h"

/* A function or a site, then and now. */
struct entry {
    const struct counts *before, *now; /* either may be all zeros */
    bool is_established;               /* it is in both, and surely the same one */
    enum cltap_function function;
    const struct baseline_site *site, *old; /* now and before; either may be NULL */
    bool is_blamed, was_nameless;
};

struct entry_list {
    ARRAY(struct entry) entries;
};

struct judge {
    struct verdict *verdict;
    const struct comparison *comparison;
    const struct versions *versions;
    enum figure figure;
    int64_t allowance; /* how far it may rise, by --tolerance */
    int64_t traded;    /* the fall in the figures that this one can stand in for */
};

/* Whether a rise in `figure` may take the place of a fall in `other`. */
bool stands_in_for(enum figure figure, enum figure other);

/* Functions of one kind do the same work by other means. */
enum cltap_role kind_of(enum cltap_function function);

/* If a kind of work rose, and only a fall in another kind elsewhere kept the total down, gives the
 * site of that kind that rose most. Otherwise NULL.
 */
const struct entry *hidden_rise(const struct judge *judge, const struct entry_list *sites);

#endif
