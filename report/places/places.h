/* Where in the program each call was made.
 *
 * A *caller* is a whole stack and the OpenCL function that it calls. A *site* is the one frame that
 * reports name for it, with that function. Say that step() calls a helper, upload(), on lines 40
 * and 41, and that main() calls step() from two places. Then clEnqueueWriteBuffer has four callers
 * and two sites: lines 40 and 41.
 *
 * Which frame to name depends on all the stacks together. So add every caller first, and then name
 * the sites, once. Callers and sites are numbered from 0, in order of first sight. Whoever counts
 * calls keeps the counts, by those numbers.
 */
#ifndef REPORT_PLACES_PLACES_H
#define REPORT_PLACES_PLACES_H

#include "cltap/functions.h"
#include "report/symbols/symbols.h"

/* Innermost first, with inlined functions as frames of their own; never empty. It ends at the
 * user's outermost frame, without the runtime or test runner that called that. Within one struct
 * places, two frames are the same line exactly if they are the same pointer.
 */
struct stack {
    const struct location *const *frames;
    size_t count;
};

/* A machine instruction that calls OpenCL. An unrolled or inlined line has several, of which
 * the first 256 are kept.
 */
struct call_address {
    const struct module_identity *module;
    uint64_t return_address; /* less the module's load bias */
    const struct call_address *next;
};

struct caller {
    struct stack stack;
    enum cltap_function function;
    bool enqueues;
    /* Set by places_name_sites. */
    uint32_t site;
    uint32_t named_frame;                 /* the site's frame in `stack` */
    const struct call_address *addresses; /* other callers of a helper share them */
    /* What cltap 0.1 named, without and with --stacks. Its baselines, budgets and --silence
     * patterns speak of these.
     */
    const struct location *old_site, *old_site_with_stacks;
};

struct call_site {
    const struct location *location;
    enum cltap_function function;
    /* The commonest of its callers' stacks. The frames before `named_frame` are helpers and
     * bindings.
     */
    struct stack stack;
    uint32_t named_frame;
    const struct location *helper; /* the outermost of those that is the program's own, or NULL */
    const uint32_t *callers;       /* the commonest first */
    size_t caller_count;
};

struct places {
    ARRAY(struct caller) callers;
    ARRAY(struct call_site) sites; /* empty until places_name_sites */
    bool has_callers;              /* false if the calls were recorded without them */
    struct stack_store *store;
};

/* Stacks, callers and sites last until places_destroy, and their strings until symbols_close. */
struct places *places_create(struct symbols *symbols);
void places_destroy(struct places *places);

struct recorded_frame {
    struct module *module; /* from symbols_module or symbols_script */
    uint64_t address;      /* as in struct cltap_frame */
};

/* Returns the stack's number, which is the same for all the processes that recorded it. */
uint32_t places_add_stack(struct places *places, const struct recorded_frame *frames, size_t count);

/* Returns the caller's number. Once the sites are named, no caller is added: a new one, which only
 * a file that changed while it was read can hold, counts as caller 0.
 */
uint32_t places_add_caller(struct places *places, uint32_t stack, enum cltap_function function,
                           bool enqueues);

/* `calls` has a count for each caller, to find the commonest stack of each site. */
void places_name_sites(struct places *places, const uint64_t *calls);

#endif
