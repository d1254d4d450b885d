/* Stamps fail in two ways. Some are broken: zero, constant, reversed or impossibly fast. Those are
 * counted as faults, and the report names them. Others follow a driver's habit, such as a map that
 * is stamped on the CPU while the kernel before it still runs. Those say nothing of the device, so
 * they are dropped without complaint.
 */
#include "report/timeline/stamps.h"

#include <CL/cl.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    /* Some drivers take QUEUED and START from different timers. */
    START_TOLERANCE_NS = 100000,
    /* Neighbours in a queue may overlap by this much, through a coarse timer or pipelining. */
    OVERLAP_TOLERANCE_NS = 20000,
    /* A machine is not suspended for less. */
    LEAST_SUSPEND_NS = 500000000,
};

/* Several times what any hardware does. */
static const double max_device_bytes_per_ns = 25000, max_link_bytes_per_ns = 2000;

/* A command with stamps. It can be rejected only while its block is the current one. */
struct stamped {
    struct call *call;
    struct raw_stamps stamps;
};

struct device_screen {
    struct stamped previous;
    /* How far START and END are ahead of QUEUED's clock, and this block's bounds on that. */
    int64_t skew, least_skew, most_skew;
    bool was_ever_on_time;
};

struct screen {
    struct model *model;
    struct device_screen *devices;
    struct stamped *queues; /* the last timed command of each */
    const struct call *block_start;
};

struct screen *screen_open(struct model *model)
{
    struct screen *screen = NEW_ARRAY(struct screen, 1);
    screen->model = model;
    screen->devices = NEW_ARRAY(struct device_screen, model->devices.count);
    screen->queues = NEW_ARRAY(struct stamped, model->queues.count);
    return screen;
}

void screen_close(struct screen *screen)
{
    free(screen->devices);
    free(screen->queues);
    free(screen);
}

void reject_stamps(struct model *model, struct call *call, enum stamp_fault fault)
{
    /* Placing rejects stamps too, on another thread. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct device *device = call_device(model, call);
    pthread_mutex_lock(&lock);
    device->stamp_faults[fault]++;
    device->first_faulty_call = MIN(device->first_faulty_call, call_index(model, call));
    pthread_mutex_unlock(&lock);
    call->flags &= ~CALL_TIMED;
}

static struct device_screen *device_of(const struct screen *screen, const struct call *call)
{
    return &screen->devices[call->device];
}

static bool is_map_or_unmap(const struct call *call)
{
    return call->role == CLTAP_ROLE_MAP || call->role == CLTAP_ROLE_UNMAP;
}

static bool is_marker(const struct call *call)
{
    return call->role == CLTAP_ROLE_MARKER || call->role == CLTAP_ROLE_BARRIER;
}

/* The host saw a command complete at `seen`. It cannot have ended later, whatever the stamps say.
 */
static void note_completion(struct screen *screen, const struct recorded_block *block,
                            const struct call *command, int64_t seen)
{
    if (command < block->calls || block->recorded[command - block->calls].status != STAMPS_GIVEN)
        return;
    const struct raw_stamps *stamps = &block->recorded[command - block->calls].stamps;
    struct device_screen *device = device_of(screen, command);
    int64_t late = (int64_t)(stamps->end - stamps->queued) - (seen - command->start);
    device->was_ever_on_time |= late < LEAST_SUSPEND_NS;
    device->least_skew = MAX(device->least_skew, late);
}

/* AMD takes QUEUED from a clock that stops in a suspend, and START and END from one that does not.
 * Every command then seems to end long after the host has seen it complete. The skew lies between
 * the most that any is late and the least that any seems to wait for its start.
 */
static void measure_skew(struct screen *screen, const struct recorded_block *block)
{
    const struct model *model = screen->model;
    const struct call **last = NULL; /* by queue */
    for (size_t i = 0; i < model->devices.count; i++) {
        struct device_screen *device = &screen->devices[i];
        *device = (struct device_screen){device->previous, device->skew, 0, INT64_MAX, false};
    }
    bool is_suspect = false;
    for (size_t i = 0; i < block->count; i++) {
        const struct raw_stamps *stamps = &block->recorded[i].stamps;
        struct device_screen *device = device_of(screen, &block->calls[i]);
        if (block->recorded[i].status == STAMPS_GIVEN && stamps->start && stamps->queued &&
            !is_marker(&block->calls[i]) && !is_map_or_unmap(&block->calls[i]))
            device->most_skew = MIN(device->most_skew, (int64_t)(stamps->start - stamps->queued));
    }
    for (size_t i = 0; i < model->devices.count; i++) {
        struct device_screen *device = &screen->devices[i];
        if (device->most_skew < MAX(device->skew, LEAST_SUSPEND_NS) - START_TOLERANCE_NS)
            device->skew = 0;
        else
            is_suspect |= device->most_skew < MAX_TIME_NS;
    }
    if (!is_suspect)
        return;

    last = NEW_ARRAY(const struct call *, model->queues.count);
    const uint32_t *waits = block->waits;
    for (size_t i = 0; i < block->count; waits += block->recorded[i++].wait_count) {
        const struct call *call = &block->calls[i];
        if (is_command(call))
            last[call->queue] = call;
        if (call->role == CLTAP_ROLE_FINISH && last[call->queue])
            note_completion(screen, block, last[call->queue], call->end);
        if (call->flags & CALL_BLOCKING)
            note_completion(screen, block, call, call->end);
        for (size_t w = 0; !is_command(call) && w < block->recorded[i].wait_count; w++)
            note_completion(screen, block, &model->calls.items[waits[w]], call->end);
    }
    free(last);
    for (size_t i = 0; i < model->devices.count; i++) {
        struct device_screen *device = &screen->devices[i];
        if (device->least_skew && !device->was_ever_on_time && device->most_skew < MAX_TIME_NS &&
            device->least_skew <= device->most_skew + START_TOLERANCE_NS)
            device->skew = MIN((device->least_skew + device->most_skew) / 2, device->most_skew);
    }
}

static enum stamp_trust trust_in(const struct model *model, const struct call *call)
{
    const struct device *device = call_device(model, call);
    if (is_marker(call))
        return device->profile->marker_stamps;
    if (!is_map_or_unmap(call) && call->role != CLTAP_ROLE_MIGRATE)
        return STAMP_TRUST_FULL;
    const struct memory *memory = &model->memories.items[call->memory];
    if (call->role == CLTAP_ROLE_MIGRATE || memory->kind >= CLTAP_MEMORY_SVM)
        return device->profile->svm_map_stamps;
    bool moves_nothing =
        device->shares_host_memory || memory->flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR);
    return moves_nothing ? device->profile->zero_copy_map_stamps : STAMP_TRUST_FULL;
}

/* The profiles cover the drivers that we know. The rest of this finds the same habits in others. */
static bool follows_a_habit(const struct screen *screen, const struct call *call,
                            const struct raw_stamps *stamps)
{
    if (!is_transfer(call) && !is_marker(call))
        return false;
    if (trust_in(screen->model, call) != STAMP_TRUST_FULL)
        return true;
    const struct stamped *before = &screen->queues[call->queue];
    if (!is_marker(call) && !is_map_or_unmap(call))
        return false;
    /* NVIDIA does not stamp what has nothing to do, such as a barrier or a map of new memory. */
    if (!stamps->queued || !stamps->start || !stamps->end)
        return true;
    if (!before->call)
        return false;
    if (is_marker(call))
        return stamps->start < stamps->queued && stamps->end <= before->stamps.end;
    return stamps->start + OVERLAP_TOLERANCE_NS < before->stamps.end &&
           stamps->queued >= before->stamps.queued;
}

static bool is_too_fast(const struct model *model, const struct call *call, uint64_t running_ns)
{
    /* A transfer to or from the very memory that backs a buffer may have nothing to move. */
    if ((!moves_data(call) && call->role != CLTAP_ROLE_FILL) ||
        call->bytes <= LATENCY_BOUND_BYTES ||
        model->memories.items[call->memory].flags & CL_MEM_USE_HOST_PTR)
        return false;
    double ns = running_ns + MAX(call_device(model, call)->timer_resolution_ns, 100.0);
    return call->bytes / ns >
           (crosses_link(call) ? max_link_bytes_per_ns : max_device_bytes_per_ns);
}

/* STAMP_FAULT_COUNT if these stamps are possible in themselves. */
static enum stamp_fault own_fault(const struct model *model, const struct call *call,
                                  const struct raw_stamps *stamps)
{
    uint64_t queued = stamps->queued, start = stamps->start, end = stamps->end;
    int64_t waited = start - queued;
    if (start == 0 || end == 0)
        return STAMPS_ZERO;
    if (end < start || waited < -START_TOLERANCE_NS) {
        uint64_t latest = MAX(start, queued);
        bool wrapped = latest <= UINT32_MAX && latest - end > UINT32_MAX / 2 && latest > end;
        return wrapped ? STAMPS_WRAPPING : STAMPS_REVERSED;
    }
    if (queued == 0)
        return end < 16 ? STAMPS_CONSTANT : STAMPS_ZERO;
    if (end - start > MAX_TIME_NS || waited > MAX_TIME_NS)
        return STAMPS_TOO_LATE;
    return is_too_fast(model, call, end - start) ? STAMPS_TOO_FAST : STAMP_FAULT_COUNT;
}

static bool is_still_timed(const struct screen *screen, const struct stamped *stamped)
{
    return stamped->call >= screen->block_start && stamped->call->flags & CALL_TIMED;
}

static void keep_in_queue(struct screen *screen, struct stamped stamped)
{
    const struct call *call = stamped.call;
    struct stamped *before = &screen->queues[call->queue];
    if (!call->queue || screen->model->queues.items[call->queue].out_of_order)
        return;
    /* Intel ends an SVM map or unmap when it is first asked about, which may be much later. */
    if (is_still_timed(screen, before) && is_map_or_unmap(before->call) &&
        stamped.stamps.start + OVERLAP_TOLERANCE_NS < before->stamps.end &&
        stamped.stamps.queued >= before->stamps.queued)
        before->call->flags &= ~CALL_TIMED;
    *before = stamped;
}

static void screen_command(struct screen *screen, struct call *call, struct raw_stamps *stamps)
{
    struct device_screen *device = device_of(screen, call);
    if (stamps->start && stamps->end) {
        stamps->start -= device->skew;
        stamps->end -= device->skew;
    }
    const struct stamped *previous = &device->previous;
    bool repeats = previous->call && stamps->end && stamps->queued == previous->stamps.queued &&
                   stamps->start == previous->stamps.start && stamps->end == previous->stamps.end;
    if (repeats && is_still_timed(screen, previous))
        reject_stamps(screen->model, previous->call, STAMPS_CONSTANT);
    device->previous = (struct stamped){call, *stamps};
    if (!repeats && follows_a_habit(screen, call, stamps))
        return;
    enum stamp_fault fault = repeats ? STAMPS_CONSTANT : own_fault(screen->model, call, stamps);
    if (fault != STAMP_FAULT_COUNT) {
        reject_stamps(screen->model, call, fault);
        return;
    }
    call->flags |= CALL_TIMED;
    keep_in_queue(screen, device->previous);
}

void screen_stamps(struct screen *screen, struct recorded_block *block)
{
    if (block->begins_process)
        memset(screen->devices, 0, screen->model->devices.count * sizeof *screen->devices);
    screen->block_start = block->calls;
    measure_skew(screen, block);
    for (size_t i = 0; i < block->count; i++) {
        if (block->recorded[i].status == STAMPS_GIVEN)
            screen_command(screen, &block->calls[i], &block->recorded[i].stamps);
        else if (block->recorded[i].status == STAMPS_REFUSED)
            reject_stamps(screen->model, &block->calls[i], STAMPS_UNAVAILABLE);
    }
}
