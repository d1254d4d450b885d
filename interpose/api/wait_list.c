#include "interpose/api/wait_list.h"

#include "interpose/state/events.h"

static void note_command(struct awaited *awaited, const struct event_facts *event)
{
    size_t i = backlog_is_out_of_order(event->backlog) ? awaited->count : 0;
    while (i < awaited->count && awaited->commands[i].backlog != event->backlog)
        i++;
    if (i == MAX_AWAITED) {
        awaited->is_cut = true;
    } else if (i == awaited->count || awaited->commands[i].serial < event->serial) {
        awaited->count += i == awaited->count;
        awaited->commands[i].backlog = event->backlog;
        awaited->commands[i].serial = event->serial;
    }
}

struct wait_summary read_wait_list(cl_uint count, const cl_event *events, uint32_t *ids,
                                   struct awaited *awaited)
{
    awaited->count = 0;
    awaited->is_cut = false;
    struct wait_summary summary = {0};
    size_t skipped = count - kept_waits(count), i = 0;
    for (struct event_facts event; i < count && event_find(events[i], &event); i++) {
        if (i >= skipped)
            ids[i - skipped] = event.id;
        if (event.backlog)
            note_command(awaited, &event);
        summary.has_user_event |= event.is_user_event;
    }
    summary.is_whole = i == count && !skipped;
    return summary;
}
