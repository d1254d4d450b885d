/* Each visitor of a pass is a job of report/base/parallel.h, and its pieces are the blocks. The
 * visitors stay within a few blocks of each other, so the calls are fetched from memory once.
 */
#include "report/model/stream.h"

#include "report/base/parallel.h"

#include <stdlib.h>

enum { MOST_BLOCKS_APART = 16, PREFETCHED_CALLS = 24 };

/* Where one visitor has got to. */
struct visit {
    const struct model *model;
    struct visitor visitor;
    const struct process *process;
    bool has_begun; /* that process */
};

/* A core's own guess at what comes next stops at each page, which holds only 32 calls. */
static inline const struct call *next_call(const struct call *call)
{
    const char *ahead = (const char *)(call + PREFETCHED_CALLS);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + sizeof *call / 2);
    return call + 1;
}

static void show_calls(struct visitor visitor, struct block_roles block, const struct call *call,
                       const struct call *end)
{
    uint32_t roles = visitor.roles ? visitor.roles : UINT32_MAX;
    if (!visitor.see || !(roles & (visitor.skips_routine ? block.unusual : block.all)))
        return;
    if (visitor.skips_routine) {
        for (; call < end; call = next_call(call))
            if (roles >> call->role & 1 && !is_routine(call))
                visitor.see(visitor.state, call);
    } else if (block.all & ~roles) {
        for (; call < end; call = next_call(call))
            if (roles >> call->role & 1)
                visitor.see(visitor.state, call);
    } else {
        for (; call < end; call = next_call(call))
            visitor.see(visitor.state, call);
    }
}

static bool visit_block(void *state, size_t block)
{
    struct visit *visit = state;
    const struct model *model = visit->model;
    const struct visitor *visitor = &visit->visitor;
    size_t first = block * BLOCK_CALLS, end = first + BLOCK_CALLS;
    for (; visit->process < model->processes.items + model->processes.count; visit->process++) {
        const struct process *process = visit->process;
        if (!visit->has_begun && visitor->begin_process)
            visitor->begin_process(visitor->state, process);
        show_calls(*visitor, model->blocks[block], call_at(model, MAX(process->first_call, first)),
                   call_at(model, MIN(process->end_call, end)));
        paged_trim();
        visit->has_begun = process->end_call > end;
        if (visit->has_begun)
            return true;
        if (visitor->end_process)
            visitor->end_process(visitor->state, process);
    }
    return false;
}

void visit_calls(const struct model *model, const struct visitor *visitors, size_t count)
{
    struct visit *visits = NEW_ARRAY(struct visit, count);
    struct job *jobs = NEW_ARRAY(struct job, count);
    for (size_t i = 0; i < count; i++) {
        visits[i] = (struct visit){model, visitors[i], model->processes.items, false};
        jobs[i] = (struct job){visit_block, &visits[i], false};
    }
    run_jobs(jobs, count, MOST_BLOCKS_APART, model->calls.count);
    FREE_ALL(visits, jobs);
}
