#include "report/base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/sysinfo.h>

/* More would add little, as the tasks are few and each needs memory of its own. */
enum { MOST_HELPERS = 2, LEAST_ITEMS = 100000 };

struct tasks {
    void (*task)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
};

static void *work_through(void *argument)
{
    struct tasks *tasks = argument;
    for (size_t index; (index = atomic_fetch_add(&tasks->next, 1)) < tasks->count;)
        tasks->task(tasks->context, index);
    return NULL;
}

void in_parallel(void (*task)(void *context, size_t index), void *context, size_t count,
                 size_t items)
{
    struct tasks tasks = {task, context, count, 0};
    pthread_t helpers[MOST_HELPERS];
    size_t started = 0;
    while (items >= LEAST_ITEMS && started < MOST_HELPERS && started + 1 < count &&
           started + 1 < (size_t)get_nprocs() &&
           pthread_create(&helpers[started], NULL, work_through, &tasks) == 0)
        started++;
    work_through(&tasks);
    while (started)
        pthread_join(helpers[--started], NULL);
}
