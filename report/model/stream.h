/* How everything reads the run's calls: in order, a block at a time.
 *
 * The calls of a long run lie in a scratch file, so a pass costs time and leaves nothing in memory.
 * Work that can share a pass hands over a visitor, and keeps its state by site or by live object.
 * A pointer to a call stays good as long as the model does, so it is fine to keep a few.
 */
#ifndef REPORT_MODEL_STREAM_H
#define REPORT_MODEL_STREAM_H

#include "report/base/paged.h"
#include "report/model/model.h"

#define ROLE_BIT(role) (UINT32_C(1) << (role))
#define ROLES_FROM_TO(first, last) (2 * ROLE_BIT(last) - ROLE_BIT(first))
#define COMMAND_ROLES ROLES_FROM_TO(CLTAP_FIRST_COMMAND_ROLE, CLTAP_ROLE_OTHER_COMMAND)
#define TRANSFER_ROLES ROLES_FROM_TO(CLTAP_ROLE_WRITE, CLTAP_ROLE_MIGRATE)

/* The visitors of one pass may run on different threads. Each may write only its own state, and
 * none may use the model's pool.
 */
struct visitor {
    void (*see)(void *state, const struct call *call);
    void *state;
    uint32_t roles; /* a ROLE_BIT for each that it wants; 0 for all */
    /* It wants no call for which is_routine holds, so most blocks are never shown to it. */
    bool skips_routine;
    /* Either may be NULL. Processes come one after another, even those that ran side by side. */
    void (*begin_process)(void *state, const struct process *process);
    void (*end_process)(void *state, const struct process *process);
};

/* One pass. A visitor with no `see` is passed over. */
void visit_calls(const struct model *model, const struct visitor *visitors, size_t count);

/* A block fits in a core's own cache. */
enum { BLOCK_CALLS = 2048 };

/* Each call must be noted once it is placed, as a pass skips the blocks that a visitor has no use
 * for.
 */
static inline void note_in_block(struct model *model, const struct call *call)
{
    struct block_roles *block = &model->blocks[call_index(model, call) / BLOCK_CALLS];
    block->all |= ROLE_BIT(call->role);
    block->unusual |= is_routine(call) ? 0 : ROLE_BIT(call->role);
}

/* Zeroed scratch with an item for each call, which is paged as the calls are. Use paged_free. */
#define BY_CALL(model, type) PAGED_ARRAY(type, (model)->calls.count)

enum { CALLS_BETWEEN_TRIMS = 1 << 10 };

static inline const struct call *call_at(const struct model *model, size_t index)
{
    return &model->calls.items[index];
}

/* Steps for a loop over a paged array, which hand back the pages that it leaves behind. */
static inline size_t index_after(size_t index)
{
    if (++index % CALLS_BETWEEN_TRIMS == 0)
        paged_trim();
    return index;
}

static inline size_t index_before(size_t index)
{
    if (index % CALLS_BETWEEN_TRIMS == 0)
        paged_trim();
    return index - 1;
}

/* A pass of its own, for work that can share none, such as an export.
 * NOLINTBEGIN(bugprone-macro-parentheses)
 */
#define EACH_CALL_BETWEEN(call, model, first, end)                                                 \
    for (const struct call *call = call_at(model, first); call < call_at(model, end);              \
         call = call_at(model, index_after(call_index(model, call))))
/* NOLINTEND(bugprone-macro-parentheses) */
#define EACH_CALL(call, model) EACH_CALL_BETWEEN (call, model, 0, (model)->calls.count)
#define EACH_CALL_OF(call, model, process)                                                         \
    EACH_CALL_BETWEEN (call, model, (process)->first_call, (process)->end_call)

#endif
