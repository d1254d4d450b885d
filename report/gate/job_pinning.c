/* Finds the calls that only pin memory, which a baseline leaves out so that pinning passes.
 *
 * To pin, a program makes a CL_MEM_ALLOC_HOST_PTR buffer, maps it once, and then writes from and
 * reads into that memory. No other command touches the buffer.
 *
 * Pinning anew for each transfer gains nothing, so it must still count. Two tests tell it apart:
 *
 * - Only the buffers that a line makes before it has released one are left out.
 * - The process must make a pinned transfer for each buffer. With more than two buffers (one for
 *   each direction) it must make more, which shows that some are used again.
 */
#include "report/gate/gathering.h"
#include "report/model/stream.h"

#include <CL/cl.h>
#include <stdlib.h>

struct buffer {
    const struct call *creation, *map, *unmap;
    bool has_other_uses;
};

/* The buffers that one line is making in one test. */
struct maker {
    uint32_t test;
    bool has_released;
};

struct search {
    const struct model *model;
    uint32_t *buffer_of;          /* by memory, plus one */
    struct maker *makers;         /* by caller */
    ARRAY(struct buffer) buffers; /* of this process */
    uint64_t pinned_transfers;
    struct pinning found;
};

static bool may_pin(const struct memory *memory)
{
    return (memory->flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)) ==
           CL_MEM_ALLOC_HOST_PTR;
}

static struct buffer *buffer_of(const struct search *search, uint32_t memory)
{
    uint32_t number = search->buffer_of[memory];
    return number ? &search->buffers.items[number - 1] : NULL;
}

static void see_creation(struct search *search, const struct call *call)
{
    const struct memory *memory = &search->model->memories.items[call->memory];
    struct maker *maker = &search->makers[call->caller];
    if (maker->test != call->test)
        *maker = (struct maker){call->test, false};
    if (!may_pin(memory) || memory->root != call->memory || maker->has_released)
        return;
    APPEND(search->buffers)->creation = call;
    search->buffer_of[call->memory] = search->buffers.count;
}

static void see_command(struct search *search, const struct call *call)
{
    search->pinned_transfers += crosses_link(call) && call->flags & CALL_PINNED;
    for (size_t i = 0; search->buffers.count && i < access_count(search->model, call); i++) {
        struct buffer *buffer = buffer_of(search, call_access(search->model, call, i).memory);
        if (!buffer)
            continue;
        if (call->role == CLTAP_ROLE_MAP && !buffer->map)
            buffer->map = call;
        else if (call->role == CLTAP_ROLE_UNMAP && !buffer->unmap)
            buffer->unmap = call;
        else
            buffer->has_other_uses = true;
    }
}

static void see(void *state, const struct call *call)
{
    struct search *search = state;
    if (is_command(call)) {
        see_command(search, call);
    } else if (call->role == CLTAP_ROLE_CREATE_MEMORY) {
        see_creation(search, call);
    } else if (buffer_of(search, call->memory)) {
        const struct call *creation = buffer_of(search, call->memory)->creation;
        struct maker *maker = &search->makers[creation->caller];
        maker->has_released |= maker->test == creation->test;
    }
}

static bool are_worth_pinning(uint64_t buffers, uint64_t transfers)
{
    return buffers <= 2 ? transfers >= buffers : transfers > buffers;
}

static void leave_out(struct search *search, uint32_t process, const struct call *call)
{
    bool is_map = call->role == CLTAP_ROLE_MAP;
    struct tally tally = {.buffers = 1, .buffer_bytes = call->bytes};
    if (is_command(call))
        tally = (struct tally){.commands = 1,
                               .blocking = (call->flags & CALL_BLOCKING) != 0,
                               .mapped_bytes = is_map ? call->bytes : 0};
    *APPEND(search->found.calls) = (struct test_tally){process, call->test, call->caller, tally};
}

static bool only_pins(const struct buffer *buffer)
{
    return buffer->map && !buffer->has_other_uses;
}

static void end_process(void *state, const struct process *process)
{
    struct search *search = state;
    uint32_t index = process - search->model->processes.items;
    uint64_t count = 0;
    EACH (buffer, search->buffers)
        count += only_pins(buffer);
    EACH (buffer, search->buffers) {
        search->buffer_of[buffer->creation->memory] = 0;
        search->makers[buffer->creation->caller] = (struct maker){0};
        if (!only_pins(buffer) || !are_worth_pinning(count, search->pinned_transfers))
            continue;
        leave_out(search, index, buffer->creation);
        leave_out(search, index, buffer->map);
        if (buffer->unmap)
            leave_out(search, index, buffer->unmap);
    }
    search->buffers.count = search->pinned_transfers = 0;
}

struct pinning find_pinning(const struct model *model)
{
    if (!model->functions[CLTAP_clEnqueueMapBuffer].commands)
        return (struct pinning){0};
    struct search search = {model, PAGED_ARRAY(uint32_t, model->memories.count),
                            .makers = NEW_ARRAY(struct maker, model->places->callers.count)};
    struct visitor visitor = {see, &search,
                              .roles = TRANSFER_ROLES | ROLE_BIT(CLTAP_ROLE_KERNEL) |
                                       ROLE_BIT(CLTAP_ROLE_CREATE_MEMORY) |
                                       ROLE_BIT(CLTAP_ROLE_RELEASE_MEMORY),
                              .end_process = end_process};
    visit_calls(model, &visitor, 1);
    paged_free(search.buffer_of);
    free(search.makers);
    free(search.buffers.items);
    return search.found;
}
