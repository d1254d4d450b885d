/* When each watch is looked at.
 *
 * A transfer or a wait runs driver code that uses pages beside the watched bytes, or the bytes
 * themselves. We know what such a call does to them, so we look before it, and ignore what this
 * thread does during it. That is sound only while no other thread of the program runs. If one has,
 * the look comes after the call instead, and a watch that cannot see other threads ends.
 */
#include "interpose/host/watch.h"

#include <errno.h>
#include <pthread.h>

#include "interpose/base/functions.h"
#include "interpose/base/locks.h"
#include "interpose/host/other_threads.h"
#include "interpose/host/watch_list.h"
#include "interpose/host/watchpoints.h"

enum {
    /* After this many looks, or this much time spent on them, a watch is looked at only when a call
     * may end it.
     */
    EAGER_LOOKS = 32,
    EAGER_NS = 50000000,
    /* A watch ends once its looks have taken LONGEST_NS, but not before LEAST_LOOKS. */
    LEAST_LOOKS = 4,
    LONGEST_NS = 200000000,
    /* What happens to a write's source matters only for a few waits. */
    MAX_SOURCE_WAITS = 64,
    MAX_CALLS_WITH_POINTS = 256,
    STACK_BYTES = 8 << 20,
};

static atomic_bool has_forked;

#define EACH_BEGUN(watch, thread)                                                                  \
    EACH_WATCH (watch)                                                                             \
        if ((watch)->use.from_ns && (watch)->tid == (thread)->writer.tid)

static bool may_replace_data(enum cltap_role role)
{
    return role == CLTAP_ROLE_READ || role == CLTAP_ROLE_MAP || role == CLTAP_ROLE_UNMAP ||
           role == CLTAP_ROLE_COPY;
}

static bool is_transfer_or_wait(enum cltap_role role)
{
    return may_replace_data(role) || role == CLTAP_ROLE_WRITE || role == CLTAP_ROLE_FINISH ||
           role == CLTAP_ROLE_WAIT;
}

/* A program often frees a result soon after it releases the buffer, and the marks go with it. */
static bool wants_look(const struct watch *watch, enum cltap_role role)
{
    bool is_eager = watch->sensor.points_cover_all || watch->looks < LEAST_LOOKS ||
                    (watch->looks < EAGER_LOOKS && watch->spent_ns < EAGER_NS);
    if (role == CLTAP_ROLE_RELEASE_MEMORY)
        return is_eager && !watch->sensor.is_source;
    if (!is_transfer_or_wait(role) && !(role == CLTAP_ROLE_POLL && watch->is_completed))
        return false;
    return is_eager ||
           (watch->sensor.is_source ? role != CLTAP_ROLE_WRITE : may_replace_data(role));
}

static void give_up(struct thread *thread, struct watch *watch, enum cltap_watch_obstacle obstacle)
{
    if (!watch->sensor.obstacle)
        watch->sensor.obstacle = obstacle;
    watch_end(&thread->writer, watch, SENSED_BLINDNESS, 0);
}

static void look(struct thread *thread, struct watch *watch, uint64_t others)
{
    uint64_t now = writer_now(&thread->writer);
    enum sensed sensed = sensor_look(&watch->sensor);
    watch_spend(watch, writer_now(&thread->writer) - now);
    if (sensed) {
        watch_end(&thread->writer, watch, sensed, 0);
    } else if (watch->sensor.points_cover_all && others != watch->others) {
        give_up(thread, watch, CLTAP_OBSTACLE_OTHER_THREADS);
    } else {
        watch->use.untouched_until_ns = now;
        watch->is_looked_at = true;
        watch->others = others;
        watch->looks++;
    }
}

/* A look at a source reads it, which could mark a page that it shares with a read. So reads come
 * first. Before a call, a watch is skipped if other threads have run.
 */
static void look_at_all(struct thread *thread, enum cltap_role role, uint64_t others,
                        bool is_before)
{
    for (int sources = 0; sources < 2; sources++)
        EACH_BEGUN (watch, thread)
            if (watch->sensor.is_source == sources && !watch->is_looked_at && !watch->overlap &&
                wants_look(watch, role) && (!is_before || watch->others == others))
                look(thread, watch, others);
}

static bool any_wants_look(const struct thread *thread, enum cltap_role role)
{
    EACH_BEGUN (watch, thread)
        if (watch->is_looked_at || wants_look(watch, role))
            return true;
    return false;
}

/* A look clears the marks again, and with them those that another thread made meanwhile. */
static void end_if_others_ran(struct thread *thread, uint64_t others)
{
    if (others_activity(thread->writer.tid) == others)
        return;
    EACH_BEGUN (watch, thread)
        if (watch->is_looked_at && watch->looks && !watch->sensor.is_source)
            give_up(thread, watch, CLTAP_OBSTACLE_OTHER_THREADS);
}

/* Ends the watches whose outcome is known without a look: a watchpoint was hit, the program has
 * forked (the child may use its copy of a read), or the bytes were in a stack frame that is gone.
 */
static void check_all(struct thread *thread, const void *frame)
{
    if (atomic_exchange(&has_forked, false))
        EACH_WATCH (watch)
            if (watch->use.from_ns && !watch->sensor.is_source)
                give_up(thread, watch, CLTAP_OBSTACLE_INTERRUPTED);
    EACH_WATCH (watch) {
        enum sensed sensed = sensor_check_points(&watch->sensor);
        if (!sensed && watch->is_on_stack && watch->tid == thread->writer.tid &&
            (uintptr_t)watch->transfer.start < (uintptr_t)frame)
            sensed = SENSED_PERHAPS_TOUCH;
        if (sensed)
            watch_end(&thread->writer, watch, sensed, 0);
    }
}

static void note_fork(void)
{
    has_forked = true;
}

static void start_afresh(void)
{
    watches_forget();
    watchpoints_after_fork();
}

static void follow_forks(void)
{
    pthread_atfork(NULL, note_fork, start_afresh);
}

static void begin_work(struct thread *thread)
{
    begin_own_time(&thread->writer);
    lock(LOCK_WATCH);
}

void watch_call_enters(struct thread *thread, enum cltap_function function, const void *frame)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    enum cltap_role role = function_role(function);
    watchpoints_interrupt(&thread->writer,
                          is_transfer_or_wait(role) ? TRACER_PAUSE : TRACER_WATCH_DRIVER);
    pthread_once(&once, follow_forks);
    bool notes_threads = may_start_driver_threads(function);
    if (!any_watches() && !notes_threads)
        return;
    begin_work(thread);
    check_all(thread, frame);
    /* By these the program can learn that a command is complete, and we do not hear which. */
    if (function == CLTAP_clGetEventProfilingInfo || function == CLTAP_clSetEventCallback)
        EACH_WATCH (watch)
            watch->may_be_late |= !watch->use.from_ns;
    if (any_wants_look(thread, role)) {
        uint64_t others = others_activity(thread->writer.tid);
        look_at_all(thread, role, others, true);
        end_if_others_ran(thread, others);
    }
    if (notes_threads)
        threads_note_before_call(thread->writer.tid);
    unlock(LOCK_WATCH);
}

static bool overlaps(const struct host_transfer *a, const struct host_transfer *b)
{
    return (uintptr_t)a->start < (uintptr_t)b->start + b->size &&
           (uintptr_t)b->start < (uintptr_t)a->start + a->size;
}

static enum overlap overlap_of(const struct host_transfer *later,
                               const struct host_transfer *earlier)
{
    if (later->role == HOST_WRITE)
        return OVERLAP_SENDS_ON;
    bool covers =
        !later->has_gaps && (uintptr_t)later->start <= (uintptr_t)earlier->start &&
        (uintptr_t)later->start + later->size >= (uintptr_t)earlier->start + earlier->size;
    return covers && later->role == (earlier->role == HOST_MAP ? HOST_UNMAP : HOST_READ)
               ? OVERLAP_REPLACES
               : OVERLAP_OTHER;
}

void watch_transfer(struct thread *thread, const struct host_transfer *transfer)
{
    begin_work(thread);
    EACH_WATCH (watch) {
        if (transfer->role != HOST_UNKNOWN && !overlaps(transfer, &watch->transfer))
            continue;
        if (watch->sensor.is_source && transfer->role == HOST_WRITE)
            watch->sensor.inside.count = 0; /* the driver's reading would pass for the host's */
        else if (!watch->use.from_ns)
            watch_cancel(watch);
        else if (watch->tid == thread->writer.tid)
            watch->overlap = overlap_of(transfer, &watch->transfer);
        else
            give_up(thread, watch, CLTAP_OBSTACLE_OTHER_THREADS);
    }
    struct watch *watch = transfer->role <= HOST_MAP ? watch_add(&thread->writer, transfer) : NULL;
    if (watch)
        watch->is_completed = transfer->is_blocking;
    unlock(LOCK_WATCH);
}

/* Notes which watched transfers a wait has completed.
 *
 * A wait on another queue may also have shown the program, through wait lists, that a transfer was
 * complete. The program may then use it before our watch begins, so that watch `may_be_late`. A
 * wait for an earlier command of the transfer's own queue shows no such thing.
 */
void watch_completion(struct thread *thread, struct completion completion)
{
    if (!any_watches())
        return;
    begin_work(thread);
    EACH_WATCH (watch) {
        bool is_own = watch->tid == thread->writer.tid;
        bool is_in_line = watch->transfer.queue == completion.queue && completion.queue &&
                          (!completion.event || (completion.is_in_order && is_own));
        if (watch->transfer.event == completion.event ||
            (is_in_line && (!completion.event || watch->transfer.event < completion.event))) {
            if (!watch->use.from_ns)
                watch->tid = thread->writer.tid;
            watch->is_completed |= watch->tid == thread->writer.tid;
        } else if (!watch->use.from_ns && !watch->is_completed && !is_in_line) {
            watch->may_be_late = true;
        }
    }
    unlock(LOCK_WATCH);
}

static void clear_ends(const struct thread *thread, const struct watch *watch)
{
    EACH_WATCH (other)
        if (other != watch && sensors_share_an_end(&watch->sensor, &other->sensor))
            other->sensor.has_lost_an_end |=
                !other->is_looked_at || other->tid != thread->writer.tid;
    sensor_clear_ends(&watch->sensor);
}

static bool has_overlapping_watch(const struct watch *watch)
{
    EACH_WATCH (other)
        if (other != watch && overlaps(&other->transfer, &watch->transfer))
            return true;
    return false;
}

/* A read that watchpoints can cover takes them from those that use one only as a hint. Failing
 * that, it takes them from the latest read that should give way, so that both the first and the
 * last of a run of reads are seen.
 */
static bool make_room_for_points(const struct watch *watch)
{
    unsigned needed = watchpoints_needed(watch->transfer.start, watch->transfer.size);
    EACH_WATCH (other)
        if (needed > watchpoints_free() && !other->sensor.points_cover_all)
            sensor_drop_points(&other->sensor);
    while (needed > watchpoints_free()) {
        struct watch *latest = NULL;
        EACH_WATCH (other)
            if (other->sensor.points && other->tid == watch->tid && watch_gives_way(other, watch) &&
                (!latest || other->transfer.event > latest->transfer.event))
                latest = other;
        if (!latest)
            return false;
        watch_cancel(latest);
    }
    return true;
}

static void begin(struct thread *thread, struct watch *watch, const void *frame)
{
    uint64_t now = writer_now(&thread->writer);
    if (sensor_suits_points(&watch->sensor) && !make_room_for_points(watch)) {
        watch_cancel(watch);
        return;
    }
    watch->others = others_activity(thread->writer.tid);
    bool can_sense = sensor_start(&watch->sensor, thread, !has_overlapping_watch(watch),
                                  watch->transfer.is_drivers_memory);
    watch_spend(watch, writer_now(&thread->writer) - now);
    if (!can_sense) {
        watch_end(&thread->writer, watch, SENSED_BLINDNESS, 0);
        return;
    }
    watch->use.from_ns = watch->use.untouched_until_ns = now;
    watch->is_on_stack = (uintptr_t)watch->transfer.start - (uintptr_t)frame < STACK_BYTES;
    watch->is_looked_at = true;
}

static bool has_run_its_course(struct watch *watch)
{
    if (watch->sensor.points && ++watch->calls > MAX_CALLS_WITH_POINTS) {
        sensor_drop_points(&watch->sensor);
        return watch->sensor.points_cover_all;
    }
    if (watch->sensor.is_source && watch->use.waits_passed >= MAX_SOURCE_WAITS)
        return true;
    return watch->looks >= LEAST_LOOKS && watch->spent_ns > LONGEST_NS;
}

/* At the end of a call. Bytes that were untouched before it are untouched still, unless the call
 * itself used them, which ends the watch.
 */
static void pass_call(struct thread *thread, struct watch *watch, enum cltap_role role)
{
    bool is_passed = watch->is_looked_at && role != CLTAP_ROLE_RELEASE_MEMORY &&
                     watch->overlap != OVERLAP_SENDS_ON && (!watch->overlap || watch->is_completed);
    if (is_passed) {
        watch->use.untouched_until_ns = writer_now(&thread->writer);
        watch->use.waits_passed += watch->is_completed;
    }
    watch->waits_seen += watch->is_completed;
    unsigned flags = watch->overlap == OVERLAP_SENDS_ON ? CLTAP_HOST_SENT_ON : 0;
    if (watch->overlap == OVERLAP_REPLACES && watch->is_looked_at)
        flags = CLTAP_HOST_WATCHED_TO_END;
    if (watch->overlap && !watch->is_looked_at && wants_look(watch, role))
        watch->sensor.obstacle = CLTAP_OBSTACLE_OTHER_THREADS;
    if (watch->overlap || has_run_its_course(watch))
        watch_end(&thread->writer, watch, SENSED_NOTHING, flags);
}

static void finish_call(struct thread *thread, enum cltap_role role, const void *frame)
{
    check_all(thread, frame);
    bool has_looks = any_wants_look(thread, role);
    uint64_t others = has_looks ? others_activity(thread->writer.tid) : 0;
    EACH_BEGUN (watch, thread)
        watch->is_looked_at &= watch->others == others;
    if (has_looks)
        look_at_all(thread, role, others, false);
    EACH_BEGUN (watch, thread)
        pass_call(thread, watch, role);

    EACH_WATCH (watch)
        if (!watch->use.from_ns && watch->is_completed && watch->tid == thread->writer.tid)
            begin(thread, watch, frame);
    EACH_BEGUN (watch, thread)
        if (watch->is_looked_at && role != CLTAP_ROLE_RELEASE_MEMORY)
            clear_ends(thread, watch);
    if (has_looks)
        end_if_others_ran(thread, others);
    EACH_BEGUN (watch, thread)
        watch->is_looked_at = watch->is_completed = false;
    watchpoints_tidy(&thread->writer);
}

void watch_call_leaves(struct thread *thread, enum cltap_function function, const void *frame)
{
    if (!any_watches() && !threads_await_call(thread->writer.tid) &&
        !watchpoints_are_held(&thread->writer))
        return;
    begin_work(thread);
    threads_note_after_call(thread->writer.tid);
    finish_call(thread, function_role(function), frame);
    unlock(LOCK_WATCH);
    watchpoints_resume(&thread->writer);
}

/* The program's own exit handlers and destructors have run by now. */
__attribute__((destructor)) static void end_at_exit(void)
{
    struct thread *thread = current_thread;
    if (!thread || is_inside_call() || !any_watches())
        return;
    int saved_errno = errno;
    watchpoints_interrupt(&thread->writer, TRACER_PAUSE);
    begin_work(thread);
    check_all(thread, NULL);
    for (int sources = 0; sources < 2; sources++)
        EACH_WATCH (watch)
            if (watch->use.from_ns && watch->sensor.is_source == sources)
                look(thread, watch, others_activity(watch->tid));
    EACH_WATCH (watch)
        watch_end(&thread->writer, watch, SENSED_NOTHING,
                  watch->use.from_ns ? CLTAP_HOST_WATCHED_TO_END : 0);
    watchpoints_tidy(&thread->writer);
    unlock(LOCK_WATCH);
    watchpoints_resume(&thread->writer);
    errno = saved_errno;
}
