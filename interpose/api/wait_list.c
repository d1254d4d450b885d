#include "interpose/api/wait_list.h"

#include "interpose/state/events.h"

static void note_queue(struct wait_summary *summary, const struct event_facts *event)
{
    size_t i = 0;
    while (i < summary->queue_count && summary->queues[i].backlog != event->backlog)
        i++;
    if (i == MAX_AWAITED_QUEUES)
        return;
    summary->queue_count += i == summary->queue_count;
    summary->queues[i].backlog = event->backlog;
    if (summary->queues[i].mark < event->mark)
        summary->queues[i].mark = event->mark;
}

struct wait_summary read_wait_list(cl_uint count, const cl_event *events, uint32_t *ids)
{
    struct wait_summary summary = {0};
    size_t skipped = count - kept_waits(count), i = 0;
    for (struct event_facts event; i < count && event_find(events[i], &event); i++) {
        if (i >= skipped)
            ids[i - skipped] = event.id;
        if (event.backlog)
            note_queue(&summary, &event);
        summary.has_user_event |= event.is_user_event;
    }
    summary.is_whole = i == count && !skipped;
    return summary;
}
