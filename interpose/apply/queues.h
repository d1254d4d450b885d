/* What is known of each queue's commands, and of their events.
 *
 * Commands are numbered from 1 on each queue. A command is *exposed* if the host could see that it
 * has not ended: it writes the host's memory, or prints; or, the mildest case, only reads that
 * memory. It is *entangled* if it may also need the host in order to end, as with a user event, SVM
 * or a native kernel.
 */
#ifndef INTERPOSE_APPLY_QUEUES_H
#define INTERPOSE_APPLY_QUEUES_H

#include "interpose/apply/call.h"
#include "interpose/base/table.h"

enum exposure { HIDDEN, READS_HOST, EXPOSED, ENTANGLED };

/* Pinned memory of the applier's, filled from its start, and emptied when the queue is idle. */
struct staging {
    cl_command_queue mapper; /* a queue of our own, on which it is mapped */
    cl_mem buffer;
    char *bytes;
    size_t size, used;
    uint64_t last_use;
    bool is_unavailable;
};

struct queue {
    struct table_entry entry;
    cl_command_queue handle;
    cl_context context;
    cl_device_id device;
    const struct target *target;
    unsigned references; /* the program's; 0 once it is gone */
    unsigned holders;    /* of this struct */
    unsigned callers;    /* threads that are enqueuing now, in an order that cannot be known */
    bool is_in_order;
    /* Each is the number of a command. */
    uint64_t last;
    uint64_t submitted; /* the last that the driver is sure to have been given */
    uint64_t flushed, done;
    uint64_t last_at_least[ENTANGLED + 1]; /* the last that is at least so exposed */
    struct staging staging;
};

struct event {
    struct table_entry entry;
    unsigned references;
    struct queue *queue; /* NULL for a user event */
    uint64_t number, covers;
    bool is_entangled;
    bool is_open; /* a user event with no status yet */
};

/* False without memory. */
bool queue_add(const struct target *target, cl_command_queue handle);
struct queue *queue_of(cl_command_queue handle);
void queue_remove(struct queue *queue);

/* These count the holders of our struct, and not the driver's references. Both accept NULL. */
struct queue *queue_hold(struct queue *queue);
void queue_drop(struct queue *queue);

/* Gives the next command's number. */
uint64_t queue_count_command(struct queue *queue, enum exposure exposure);
void queue_mark_done(struct queue *queue, uint64_t number);
bool any_queue_is_entangled(void);

/* The greatest among its pending commands. */
enum exposure queue_exposure(const struct queue *queue);

/* NULL without memory, or if it is not known. */
struct event *event_add(cl_event handle, struct queue *queue);
struct event *event_of(cl_event handle);
void event_release(cl_event handle);

/* What a command on `queue` takes on from the events that it waits for. */
enum exposure exposure_of_wait_list(const struct call *call, const struct queue *queue);

#endif
