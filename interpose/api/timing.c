#include "interpose/api/timing.h"

#include "interpose/base/settings.h"
#include "interpose/state/windows.h"

bool switch_profiling(const struct target *target, cl_command_queue handle, bool is_on)
{
    clSetCommandQueueProperty_function *set = DRIVER(target, clSetCommandQueueProperty);
    return set && set(handle, CL_QUEUE_PROFILING_ENABLE, is_on, NULL) == CL_SUCCESS;
}

/* Profiling that the program has asked for is never switched off. */
static bool set_profiling(struct object *object, bool is_on)
{
    struct queue_facts *queue = &object->queue;
    if (!queue->is_switched || !queue->hides_profiling || queue->is_profiling == is_on)
        return true;
    if (switch_profiling(object->target, (cl_command_queue)PEEK(object->handle), is_on))
        queue->is_profiling = is_on;
    return queue->is_profiling == is_on;
}

/* Profiling goes on before the window opens, and off after it closes. Otherwise another thread's
 * command could be given an event while profiling is off.
 */
COLD static void open_or_close_window(struct writer *writer, struct object *object, bool is_open)
{
    struct queue_facts *queue = &object->queue;
    begin_own_time(writer);
    if (is_open && !set_profiling(object, true))
        return;
    queue->is_in_window = is_open;
    if (!is_open)
        set_profiling(object, false);
    struct cltap_switch record = {
        .queue = object->id, .at_ns = writer_now(writer), .is_on = is_open};
    if (settings.timing == CLTAP_TIMING_SAMPLED)
        writer_append(writer, CLTAP_RECORD_SWITCH, CLTAP_SWITCH_DEVICE_TIMING, &record,
                      sizeof record);
}

/* A queue's window opens or closes at its next command, so an idle queue costs nothing. */
bool follow_windows(struct call *call, struct object *queue)
{
    struct writer *writer = &call->thread->writer;
    struct queue_facts *facts = &queue->queue;
    bool is_wanted = !writer->is_paused &&
                     (settings.timing != CLTAP_TIMING_SAMPLED || window_takes_command(call->site));
    if (UNLIKELY(is_wanted != PEEK(facts->is_in_window)) &&
        !atomic_exchange(&facts->is_changing, true)) {
        if (is_wanted != facts->is_in_window)
            open_or_close_window(writer, queue, is_wanted);
        facts->is_changing = false;
    }
    return is_wanted && PEEK(facts->is_in_window);
}
