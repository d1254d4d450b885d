#include "report/rules/rule.h"

#include "report/base/text.h"
#include "report/places/location_text.h"

#include <fnmatch.h>
#include <stdlib.h>

void add_visitor(struct search *search, struct visitor visitor)
{
    *APPEND(search->visitors) = visitor;
}

void at_search_end(struct search *search, void (*run)(void *state), void *state)
{
    *APPEND(search->cleanups) = (struct cleanup){run, state};
}

void *search_allocate(struct search *search, size_t count, size_t size)
{
    void *memory = allocate_zeroed(count, size);
    at_search_end(search, free, memory);
    return memory;
}

void *search_allocate_paged(struct search *search, size_t count, size_t size)
{
    void *memory = paged_allocate(count, size);
    at_search_end(search, paged_free, memory);
    return memory;
}

struct candidate *propose(struct search *search, uint32_t site, uint32_t example, uint64_t count)
{
    struct candidate *candidate = APPEND(search->candidates);
    candidate->builds_on = NO_CANDIDATE;
    candidate->finding = (struct finding){.rule = search->rule->name,
                                          .site = site,
                                          .example = example,
                                          .count = count,
                                          .saving_ns = UNMEASURED};
    return candidate;
}

void add_edit(struct candidate *candidate, uint32_t site, enum action action, const char *text)
{
    *APPEND(candidate->finding.edits) = (struct edit){.site = site, .action = action, .text = text};
}

void add_change(struct candidate *candidate, uint32_t site,
                void (*apply)(struct changing *, const struct call *, struct step *),
                const void *details)
{
    *APPEND(candidate->changes) = (struct change){site, candidate->finding.site, apply, details};
}

static bool names_function(const struct search *search, const char *pattern,
                           const struct location *location)
{
    const char *function = text_or(location->function, "");
    /* A demangled name carries its parameters, which nobody wants to type. */
    const char *bare = PHRASE(search, "%.*s", (int)strcspn(function, "("), function);
    return fnmatch(pattern, function, 0) == 0 || fnmatch(pattern, bare, 0) == 0;
}

static bool names_site(const struct search *search, const char *pattern, const struct site *site)
{
    const struct call_site *place = site->place;
    bool is_named = fnmatch(pattern, function_name(site->function), FNM_CASEFOLD) == 0;
    for (size_t i = 0; i <= place->named_frame; i++)
        is_named |= names_function(search, pattern, place->stack.frames[i]);
    /* A pattern may have been written for the frame that cltap 0.1 named. */
    for (size_t i = 0; i < place->caller_count; i++) {
        const struct caller *caller = &search->model->places->callers.items[place->callers[i]];
        is_named |= names_function(search, pattern, caller->old_site) ||
                    names_function(search, pattern, caller->old_site_with_stacks);
    }
    return is_named;
}

bool is_silenced(const struct search *search, uint32_t site)
{
    EACH (silence, search->settings->silences)
        if (fnmatch(silence->rule, search->rule->name, FNM_CASEFOLD) == 0 &&
            names_site(search, text_or(silence->function, "*"), &search->model->sites.items[site]))
            return true;
    return false;
}

const char *line_of(const struct search *search, uint32_t site)
{
    return line_text(search->model->pool, &search->model->sites.items[site].location);
}

static void free_site_pairs(void *state)
{
    struct site_pairs *pairs = state;
    free(pairs->list.items);
    index_free(&pairs->known);
    free(pairs);
}

struct site_pairs *new_site_pairs(struct search *search)
{
    struct site_pairs *pairs = NEW_ARRAY(struct site_pairs, 1);
    at_search_end(search, free_site_pairs, pairs);
    return pairs;
}

void add_site_pair(struct site_pairs *pairs, uint32_t from, uint32_t to)
{
    if (from == to || (from == pairs->last.from && to == pairs->last.to))
        return;
    pairs->last = (struct site_pair){from, to};
    if (index_add(&pairs->known, &pairs->last, sizeof pairs->last) == pairs->list.count)
        *APPEND(pairs->list) = pairs->last;
}

void add_paired_changes(struct candidate *candidate, const struct site_pairs *pairs,
                        void (*apply)(struct changing *, const struct call *, struct step *),
                        const void *details)
{
    add_change(candidate, candidate->finding.site, apply, details);
    EACH (pair, pairs->list)
        if (pair->from == candidate->finding.site)
            add_change(candidate, pair->to, apply, details);
}

const char *describe_sizes(struct search *search, const struct matches *matches)
{
    struct shown least = show_bytes(matches->least_bytes), most = show_bytes(matches->most_bytes);
    return strcmp(least.text, most.text) == 0 ? PHRASE(search, "%s", most.text)
                                              : PHRASE(search, "%s to %s", least.text, most.text);
}

const char *command_noun(struct search *search, enum cltap_role role, uint64_t count)
{
    return role == CLTAP_ROLE_COPY && count != 1
               ? "copies"
               : PHRASE(search, "%s%s", role_name(role), plural(count));
}

const char *describe_transfers(struct search *search, const struct matches *matches)
{
    enum cltap_role role = call_at(search->model, matches->example)->role;
    return PHRASE(search, "%s %s of %s", show_count(matches->count).text,
                  command_noun(search, role, matches->count), describe_sizes(search, matches));
}

const char *cost_assumption(struct search *search, const char *what, enum cost_source source)
{
    if (source == COST_CALIBRATED)
        return NULL;
    return PHRASE(search, "%s is %s; 'cltap calibrate' measures it.", what,
                  source == COST_FITTED ? "fitted from this trace" : "assumed");
}
