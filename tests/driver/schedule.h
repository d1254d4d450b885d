/* Commands and their timing. No thread plays the device. A command is *scheduled* as soon as all
 * that it waits for has an end time: it gets a start and an end, its data moves at once, and from
 * then on its status follows from the clock. Until then it is *held*, by a user event or for want
 * of a flush.
 */
#ifndef TESTS_DRIVER_SCHEDULE_H
#define TESTS_DRIVER_SCHEDULE_H

#include "tests/driver/objects.h"

/* One end of a move: its first byte, and the distances between rows and between slices. */
struct place {
    char *at;
    size_t pitch[2];
};

/* A box of bytes to copy, or to fill with the `pattern_size` bytes at `from`. */
struct move {
    struct place to, from;
    size_t region[3];
    size_t pattern_size;
};

struct command {
    cl_command_type type;
    enum engine engine;
    bool blocking;
    bool is_empty_map;
    bool pageable; /* the host's end of a transfer is not known to be pinned */
    size_t bytes;
    struct move move;
    void *uses[2];                   /* objects that must outlive the command */
    const struct recorded *recorded; /* a command buffer's moves */
    int64_t host_ns;                 /* extra time in the call */
    int64_t delay_ns;                /* extra time before the start */
    int64_t run_ns;                  /* if 0, it follows from the engine and the bytes */
};

/* One move of a command buffer. */
struct recorded {
    struct move move;
    cl_mem uses[2];
    char pattern[MAX_PATTERN];
    struct recorded *prev, *next;
};

/* The last three parameters of every enqueue. */
#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define EVENT_ARGUMENTS wait_count, wait_list, event

cl_int enqueue(cl_command_queue queue, struct command *command, EVENT_PARAMETERS);

/* Gives a user event its status, and schedules what it held. False if it had one already. */
bool settle_user_event(cl_event event, cl_int status);
void wait_for_event(cl_event event);

/* Matters only with SIM_SUBMISSION=flush or SIM_QUERY_EFFECT=drain. */
void flush_queue(cl_command_queue queue);

/* One lock guards all that changes. It is never held while waiting or calling the program. */
void lock(void);
void unlock(void);
void wait_for_change(void);
void announce_change(void);

/* timing.c */
struct cost {
    int64_t call_ns, staging_ns, run_ns;
    bool blocks_caller;
};
struct cost cost_of(cl_command_queue queue, const struct command *command, bool has_event);
int64_t now(void);
void wait_until(int64_t time);
void spend(double ns);

/* move.c */
struct command transfer(cl_command_type type, enum engine engine, struct move move);
struct move linear_move(void *to, const void *from, size_t size);
bool pattern_fits(const void *pattern, size_t pattern_size, uintptr_t offset, size_t size);
void perform_move(const struct move *move);

/* context.c: frees the queue with its last user. */
void stop_using_queue(cl_command_queue queue);

/* event.c */
cl_event new_event(cl_context context, cl_command_type type);
cl_int event_status(cl_event event);

/* callbacks.c: clSetEventCallback, with no check and no side effect. */
void add_callback(cl_event event, cl_int trigger,
                  void (*function)(cl_event event, cl_int status, void *data), void *data);

/* queries.c: the side effects of asking for a status or a callback, and of reading a stamp. */
void disturb_by_asking(cl_event event, const char *function);
void disturb_by_reading(cl_event event, const char *function);
/* A driver that drains learns that a command is complete only if its queue has been flushed. */
bool is_seen_complete(cl_event event);

/* stamps.c */
cl_ulong device_stamp(cl_event event, cl_profiling_info name);
bool has_stamp_fault(cl_event event, enum stamps fault);

/* memory.c: notes a use by the device, and adds what the first one costs. */
void touch(cl_mem memory, struct command *command);
cl_mem new_memory(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status);
cl_mem new_view(cl_mem parent, cl_mem_flags flags, size_t offset, size_t size);

/* buffer_commands.c: each checks its arguments and describes the command. */
cl_int describe_copy(struct command *command, cl_mem from, cl_mem to, size_t from_offset,
                     size_t to_offset, size_t size);
cl_int describe_fill(struct command *command, cl_mem buffer, const void *pattern,
                     size_t pattern_size, size_t offset, size_t size);
bool buffer_holds(cl_mem buffer, size_t offset, size_t size);
cl_int enqueue_move(cl_command_queue queue, cl_command_type type, cl_bool blocking, cl_mem to,
                    cl_mem from, struct move move, EVENT_PARAMETERS);

/* map.c */
void forget_mappings(cl_mem memory);

/* image.c */
cl_int locate_pixels(cl_mem image, const size_t *origin, const size_t *region, struct place *place);

/* kernel.c */
cl_int describe_launch(struct command *command, cl_kernel kernel, cl_uint dimensions,
                       const size_t *global, const size_t *local);

/* pointers.c: the memory that the driver has handed out. */
enum residence { RESIDENCE_PAGEABLE, RESIDENCE_PINNED, RESIDENCE_DEVICE };
enum residence residence_of(const void *pointer);
bool remember_range(void *start, size_t size, enum residence residence); /* false if it overlaps */
bool forget_range(void *start);

#endif
