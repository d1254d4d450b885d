/* Runs a step. Each step calls OpenCL from a line of its own, so that a report can name it. */
#include "tests/hazards/actor.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { ROWS = 8, ROW = 64, LATCH_MICROSECONDS = 300, NAP_MICROSECONDS = 20 };

bool shares_late_sites;

/* The arguments of a step's call. */
struct call {
    const struct step *step;
    cl_command_queue queue;
    cl_mem from, to;
    cl_uint *array;
    size_t offset, size;
    cl_uint wait_count;
    const cl_event *after;
    cl_event *event;
    cl_int state;
    sem_t called_back;
};

void see(struct actor *actor, const void *data, size_t size)
{
    for (const unsigned char *byte = data; size--; byte++)
        actor->checksum = actor->checksum * 31 + *byte;
}

static void refill(cl_uint *array, size_t size)
{
    for (size_t i = 0; i < size / sizeof *array; i++)
        array[i] = array[i] * 5 + 1;
}

static void *open_latch(void *data)
{
    struct latch *latch = data;
    usleep(LATCH_MICROSECONDS);
    refill(latch->array, BYTES);
    CHECK(clSetUserEventStatus(latch->event, CL_COMPLETE));
    return NULL;
}

static void on_complete(cl_event event, cl_int status, void *semaphore)
{
    (void)event, (void)status;
    sem_post(semaphore);
}

#define EVENTS c->wait_count, c->after, c->event

__attribute__((noinline)) static void read_for_later(struct call *c)
{
    CHECK(clEnqueueReadBuffer(c->queue, c->from, c->step->blocks, 0, c->size, c->array, EVENTS));
}

__attribute__((noinline)) static void write_for_later(struct call *c)
{
    CHECK(clEnqueueWriteBuffer(c->queue, c->to, c->step->blocks, 0, c->size, c->array, EVENTS));
}

/* NOLINTBEGIN(bugprone-branch-clone): the same calls on many lines are the point */
#define STEP                                                                                       \
    case __LINE__:                                                                                 \
        if (verb == WRITE || verb == WRITE_ROWS || verb == MISTAKE)                                \
            status = clEnqueueWriteBuffer(c->queue, c->to, c->step->blocks, c->offset, c->size,    \
                                          c->array, EVENTS);                                       \
        else if (verb == READ)                                                                     \
            status = clEnqueueReadBuffer(c->queue, c->from, c->step->blocks, 0, c->size, c->array, \
                                         EVENTS);                                                  \
        else if (verb == COPY)                                                                     \
            status = clEnqueueCopyBuffer(c->queue, c->from, c->to, 0, 0, c->size, EVENTS);         \
        else if (verb == LAUNCH)                                                                   \
            status = clEnqueueNDRangeKernel(c->queue, actor->kernel, 1, NULL, &one, &one, EVENTS); \
        else if (verb == MAP)                                                                      \
            c->array = clEnqueueMapBuffer(c->queue, c->to, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, \
                                          c->size, c->wait_count, c->after, NULL, &status);        \
        else if (verb == FINISH)                                                                   \
            status = clFinish(c->queue);                                                           \
        else if (verb == WAIT)                                                                     \
            status = clWaitForEvents(1, c->after);                                                 \
        else if (verb == POLL)                                                                     \
            status = clGetEventInfo(*c->after, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof c->state, \
                                    &c->state, NULL);                                              \
        else                                                                                       \
            c->to = clCreateBuffer(context, c->array ? CL_MEM_COPY_HOST_PTR : 0, BYTES, c->array,  \
                                   &status);                                                       \
        break

enum { FIRST_LINE = __LINE__ + 8 };

static cl_int call_from_own_line(struct actor *actor, struct call *c)
{
    static const size_t one = 1;
    enum verb verb = c->step->verb;
    cl_int status = CL_INVALID_OPERATION;
    switch (FIRST_LINE + actor->at) {
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
        STEP;
    default:
        abort();
    }
    return status;
}

/* NOLINTEND(bugprone-branch-clone) */

int step_on_line(long line)
{
    return line >= FIRST_LINE && line < FIRST_LINE + MAX_STEPS ? (int)line - FIRST_LINE : NO_STEP;
}

static size_t size_of(enum data data)
{
    return data == PART_OF_A ? BYTES / 2 : BYTES;
}

static void set_argument(struct actor *actor, cl_uint index, enum data data)
{
    if (data == FINE_SVM)
        CHECK(clSetKernelArgSVMPointer(actor->kernel, index, actor->arrays[data]));
    else
        SET_ARGUMENT(actor->kernel, index, cl_mem, actor->buffers[data]);
}

static void write_rows(struct actor *actor, struct call *c)
{
    cl_event *event = c->event;
    if (c->step->is_merged) {
        const size_t origin[3] = {0}, region[3] = {ROW, ROWS, 1};
        cl_uint collected[ROWS][ROW / sizeof(cl_uint)];
        CHECK(clEnqueueWriteBufferRect(c->queue, c->to, CL_TRUE, origin, origin, region,
                                       c->step->choice ? ROW : 3 * ROW, 0, ROW, 0,
                                       memcpy(collected, c->array, sizeof collected), EVENTS));
        return;
    }
    c->size = ROW;
    for (int row = 0; row < ROWS; row++) {
        c->event = row == ROWS - 1 ? event : NULL;
        CHECK(call_from_own_line(actor, c));
        c->offset += c->step->choice ? ROW : 3 * ROW;
        c->array += ROW / sizeof *c->array;
    }
}

static void close_latch(struct actor *actor, struct call *c)
{
    cl_int status;
    struct latch *latch = &actor->latches[actor->at];
    latch->event = clCreateUserEvent(context, &status);
    latch->array = c->array;
    CHECK(status);
    CHECK(clEnqueueMarkerWithWaitList(c->queue, 1, &latch->event, c->event));
    CHECK(pthread_create(&latch->thread, NULL, open_latch, latch));
}

static void query(struct actor *actor, const struct call *c)
{
    cl_int stage = CL_QUEUED;
    cl_ulong end;
    cl_event event = actor->events[c->step->after];
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof stage, &stage, NULL));
    cl_int status =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    actor->checksum = (actor->checksum * 31 + stage) * 31 + status;
}

static void make_calls(struct actor *actor, struct call *c)
{
    const struct step *step = c->step;
    switch (step->verb) {
    case WRITE:
    case READ:
        if (step->is_for_later && shares_late_sites)
            (step->verb == READ ? read_for_later : write_for_later)(c);
        else
            CHECK(call_from_own_line(actor, c));
        break;
    case WRITE_ROWS:
        write_rows(actor, c);
        break;
    case FILL:
        CHECK(clEnqueueFillBuffer(c->queue, c->to, &actor->at, sizeof actor->at, 0,
                                  size_of(step->to), EVENTS));
        break;
    case LAUNCH:
        set_argument(actor, 0, step->from);
        set_argument(actor, 1, step->to);
        SET_ARGUMENT(actor->kernel, 2, cl_uint, c->size / sizeof(cl_uint));
        CHECK(call_from_own_line(actor, c));
        break;
    case MAP:
        CHECK(call_from_own_line(actor, c));
        see(actor, c->array, c->size);
        refill(c->array, c->size);
        CHECK(clEnqueueUnmapMemObject(c->queue, c->to, c->array, 0, NULL, c->event));
        break;
    case MARK:
        CHECK(clEnqueueMarkerWithWaitList(c->queue, EVENTS));
        break;
    case LATCH:
        close_latch(actor, c);
        break;
    case POLL:
        for (c->state = CL_QUEUED; c->state > CL_COMPLETE; usleep(NAP_MICROSECONDS))
            CHECK(call_from_own_line(actor, c));
        break;
    case AWAIT_CALLBACK:
        sem_init(&c->called_back, 0, 0);
        CHECK(clSetEventCallback(*c->after, CL_COMPLETE, on_complete, &c->called_back));
        sem_wait(&c->called_back);
        break;
    case QUERY:
        query(actor, c);
        break;
    case MISTAKE:
        c->array = actor->arrays[ARRAY_A];
        c->offset = BYTES;
        c->event = NULL;
        actor->checksum = actor->checksum * 31 + call_from_own_line(actor, c);
        break;
    case RENEW:
        CHECK(clReleaseMemObject(actor->buffers[TEMPORARY]));
        c->array = step->choice ? c->array : NULL;
        CHECK(call_from_own_line(actor, c));
        actor->buffers[TEMPORARY] = c->to;
        break;
    case REFILL:
        refill(c->array, BYTES);
        break;
    case USE:
        see(actor, c->array, BYTES);
        break;
    default:
        CHECK(call_from_own_line(actor, c));
    }
}

void run_step(struct actor *actor)
{
    const struct step *step = &actor->script->steps[actor->at];
    bool fills_array = step->verb == READ || step->verb == LATCH || step->verb == REFILL;
    struct call call = {
        .step = step,
        .queue = actor->queues[step->queue],
        .from = actor->buffers[step->from],
        .to = actor->buffers[step->to],
        .array = actor->arrays[fills_array ? step->to : step->from],
        .size = MIN(size_of(step->from), size_of(step->to)),
        .event = step->wants_event ? &actor->events[actor->at] : NULL,
    };
    if (step->after != NO_STEP) {
        call.wait_count = 1;
        call.after = &actor->events[step->after];
    }
    /* Only a wait or a flush makes a driver submit. */
    if (call.after && step->verb != WAIT && step->verb != QUERY)
        CHECK(clFlush(actor->queues[actor->script->steps[step->after].queue]));
    if (is_made_in(step, actor->is_first_round, actor->is_last_round))
        make_calls(actor, &call);
    else if (is_command(step->verb) && (call.event || call.after))
        CHECK(clEnqueueMarkerWithWaitList(call.queue, call.wait_count, call.after, call.event));
}
