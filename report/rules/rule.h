/* How to write a rule. pageable_memory.c is a short example.
 *
 * `begin` sets up the rule's state, and adds a visitor that gathers facts by site. All the rules'
 * visitors then see the calls in one pass. `conclude` proposes a candidate for each site that shows
 * the pattern, and gives it two lists:
 *
 *   edits     what the user is to do, a line at a time
 *   changes   what that does to the calls, which a replay prices
 *
 * The rest is not the rule's job: what the saving is, whether it is worth showing, how severe it
 * is, and which findings make one plan.
 */
#ifndef REPORT_RULES_RULE_H
#define REPORT_RULES_RULE_H

#include "report/base/index.h"
#include "report/base/text.h"
#include "report/base/units.h"
#include "report/model/replay.h"
#include "report/model/stream.h"
#include "report/rules/findings.h"
#include "report/rules/thresholds.h"

#include <CL/cl.h>

struct changes {
    struct change *items;
    size_t count;
};

#define NO_CANDIDATE SIZE_MAX

/* A finding before it is judged. A rule proposes at most one with a saving for each site. */
struct candidate {
    struct finding finding;
    struct changes changes; /* none if it claims no saving */
    int64_t at_most_ns;     /* a bound on the saving, to spare replays */
    int64_t price_ns;       /* what following the advice costs, once */
    bool always_shown;      /* however little it saves; so is one that claims no saving */
    /* It only makes commands cheaper, so it gives way to a finding that does away with them. */
    bool treats_symptom;
    /* An earlier, safer candidate whose edits and changes are part of this one too. */
    size_t builds_on;
    const struct candidate *outdone_by;
    bool is_dropped;
};

struct cleanup {
    void (*run)(void *state);
    void *state;
};

struct search {
    const struct model *model;
    const struct summary *summary;
    const struct rule_settings *settings;
    struct findings *findings;
    int64_t notable_ns;      /* a smaller saving is not shown */
    const struct rule *rule; /* the one that is running */
    ARRAY(struct visitor) visitors;
    ARRAY(struct candidate) candidates;
    ARRAY(struct cleanup) cleanups;
    struct prices *prices;
    /* What several rules share. */
    struct loops *loops;
    struct content *content;
    struct feedback *feedback;
    struct wait_follower *purposes;
    struct crowding *crowding;
};

struct rule {
    const char *name;
    void *(*begin)(struct search *search); /* returns the state; NULL for a rule that needs none */
    void (*conclude)(struct search *search, void *state);
};

#define RULE(name) extern const struct rule name##_rule;
#include "report/rules/rules.def"
#undef RULE

/* For `begin`. A visitor may use neither the search nor the model's pool. */
void add_visitor(struct search *search, struct visitor visitor);

/* All of these last until the findings are built. Memory starts out zeroed. */
void at_search_end(struct search *search, void (*run)(void *state), void *state);
void *search_allocate(struct search *search, size_t count, size_t size);
void *search_allocate_paged(struct search *search, size_t count, size_t size);
#define SEARCH_ARRAY(search, type, length) ((type *)search_allocate(search, length, sizeof(type)))
#define SEARCH_BY_SITE(search, type) SEARCH_ARRAY(search, type, (search)->model->sites.count)
#define SEARCH_PAGED(search, type, length)                                                         \
    ((type *)search_allocate_paged(search, length, sizeof(type)))
#define SEARCH_BY_CALL(search, type) SEARCH_PAGED(search, type, (search)->model->calls.count)
#define SEARCH_BY_MEMORY(search, type) SEARCH_PAGED(search, type, (search)->model->memories.count)

/* For `conclude`. The address holds until the next proposal. */
struct candidate *propose(struct search *search, uint32_t site, uint32_t example, uint64_t count);

void add_edit(struct candidate *candidate, uint32_t site, enum action action, const char *text);

/* The change's subject is the candidate's site. */
void add_change(struct candidate *candidate, uint32_t site,
                void (*apply)(struct changing *, const struct call *, struct step *),
                const void *details);

/* Whether the settings silence the running rule there. A proposal at that site is dropped anyway;
 * this is for a rule that puts several sites in one.
 */
bool is_silenced(const struct search *search, uint32_t site);

#define PHRASE(search, ...) pool_printf((search)->model->pool, __VA_ARGS__)

/* "main.c:42", or as much as is known. */
const char *line_of(const struct search *search, uint32_t site);

struct site_pair {
    uint32_t from, to;
};

/* Pairs of sites, each kept once, for a fix at one line that changes the calls of another. */
struct site_pairs {
    ARRAY(struct site_pair) list;
    struct index known;
    struct site_pair last;
};

struct site_pairs *new_site_pairs(struct search *search);
void add_site_pair(struct site_pairs *pairs, uint32_t from, uint32_t to);

/* The same change at the candidate's own site, and at each that it is paired with. */
void add_paired_changes(struct candidate *candidate, const struct site_pairs *pairs,
                        void (*apply)(struct changing *, const struct call *, struct step *),
                        const void *details);

/* The host can use such memory at any time, with no command to show it. */
static inline bool is_open_to_host(const struct memory *memory)
{
    return memory->kind == CLTAP_MEMORY_USM_HOST || memory->kind == CLTAP_MEMORY_USM_SHARED ||
           (memory->kind == CLTAP_MEMORY_SVM && memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
}

/* The calls of a site that fit a rule's pattern. */
struct matches {
    uint32_t example;
    uint64_t count, bytes, least_bytes, most_bytes;
    int64_t ns;
};

/* The example is a middle one of the first few, which shows the steady state. */
static inline void add_match(struct matches *matches, const struct model *model,
                             const struct call *call, int64_t ns)
{
    matches->least_bytes = matches->count ? MIN(matches->least_bytes, call->bytes) : call->bytes;
    matches->most_bytes = MAX(matches->most_bytes, call->bytes);
    if (matches->count++ < 3)
        matches->example = call_index(model, call);
    matches->bytes += call->bytes;
    matches->ns += ns;
}

/* "4 KiB", or "1 B to 96 KiB": a mean would name a size that never occurs. */
const char *describe_sizes(struct search *search, const struct matches *matches);

/* "200 writes of 4 KiB" */
const char *describe_transfers(struct search *search, const struct matches *matches);

/* "write" or "writes", "copy" or "copies" */
const char *command_noun(struct search *search, enum cltap_role role, uint64_t count);

/* A sentence on where a cost comes from; NULL if it is calibrated. */
const char *cost_assumption(struct search *search, const char *what, enum cost_source source);

#endif
