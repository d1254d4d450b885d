/* A free thread takes the next piece of whichever job is furthest behind. So the threads stay busy
 * however much the jobs differ in cost, and they work on the same data while it is in the cache.
 */
#include "report/base/parallel.h"

#include "report/base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

/* More would add little, as the jobs are few and each needs memory of its own. */
enum { MOST_THREADS = 8, LEAST_ITEMS = 100000 };

#define FINISHED SIZE_MAX

size_t useful_threads(size_t items)
{
    cpu_set_t allowed;
    if (items < LEAST_ITEMS || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return MIN(CPU_COUNT(&allowed), MOST_THREADS);
}

struct progress {
    size_t done; /* pieces, or FINISHED */
    bool is_running;
};

struct schedule {
    const struct job *jobs;
    struct progress *progress; /* by job */
    size_t count, most_apart, unfinished;
    pthread_mutex_t lock;
    pthread_cond_t has_work;
};

/* NULL if every job is finished, running, or has to wait for another. */
static struct progress *next_to_run(const struct schedule *schedule)
{
    struct progress *next = NULL;
    size_t least_done = FINISHED;
    for (size_t i = 0; i < schedule->count; i++) {
        struct progress *job = &schedule->progress[i];
        least_done = MIN(least_done, job->done);
        if (!job->is_running && job->done < (next ? next->done : FINISHED) &&
            (!schedule->jobs[i].follows || job->done < job[-1].done))
            next = job;
    }
    return next && next->done - least_done < schedule->most_apart ? next : NULL;
}

static void *work(void *argument)
{
    struct schedule *schedule = argument;
    pthread_mutex_lock(&schedule->lock);
    while (schedule->unfinished) {
        struct progress *next = next_to_run(schedule);
        if (!next) {
            pthread_cond_wait(&schedule->has_work, &schedule->lock);
            continue;
        }
        const struct job *job = &schedule->jobs[next - schedule->progress];
        next->is_running = true;
        if (next_to_run(schedule))
            pthread_cond_signal(&schedule->has_work);
        pthread_mutex_unlock(&schedule->lock);
        bool has_more = job->do_piece(job->state, next->done);
        pthread_mutex_lock(&schedule->lock);
        *next = (struct progress){has_more ? next->done + 1 : FINISHED, false};
        schedule->unfinished -= !has_more;
    }
    pthread_cond_broadcast(&schedule->has_work);
    pthread_mutex_unlock(&schedule->lock);
    return NULL;
}

void run_jobs(const struct job *jobs, size_t count, size_t most_apart, size_t items)
{
    /* The lock is held so briefly that spinning for it is cheaper than sleeping. */
    struct schedule schedule = {jobs,
                                NEW_ARRAY(struct progress, count),
                                count,
                                most_apart,
                                count,
                                PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                                PTHREAD_COND_INITIALIZER};
    pthread_t helpers[MOST_THREADS];
    size_t started = 0, threads = MIN(useful_threads(items), count);
    while (started + 1 < threads && pthread_create(&helpers[started], NULL, work, &schedule) == 0)
        started++;
    work(&schedule);
    while (started)
        pthread_join(helpers[--started], NULL);
    free(schedule.progress);
}

struct task {
    void (*run)(void *context, size_t index);
    void *context;
    size_t index;
};

static bool do_task(void *state, size_t piece)
{
    const struct task *task = state;
    (void)piece;
    task->run(task->context, task->index);
    return false;
}

void in_parallel(void (*task)(void *context, size_t index), void *context, size_t count,
                 size_t items)
{
    struct task *tasks = NEW_ARRAY(struct task, count);
    struct job *jobs = NEW_ARRAY(struct job, count);
    for (size_t i = 0; i < count; i++) {
        tasks[i] = (struct task){task, context, i};
        jobs[i] = (struct job){do_task, &tasks[i], false};
    }
    run_jobs(jobs, count, 1, items);
    FREE_ALL(tasks, jobs);
}
