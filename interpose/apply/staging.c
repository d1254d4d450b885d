#include "interpose/apply/staging.h"

#include "interpose/apply/debt.h"

enum {
    SMALLEST = 256 << 10,
    LARGEST = 64 << 20,
    MOST_IN_ALL = 256 << 20,
    /* Each time that it is full, the host waits for the device. Pinning more costs time too. */
    TRANSFERS_TO_HOLD = 4,
    WORTH_GROWING_BELOW = 4 << 20,
    ALIGNMENT = 256,
};

static size_t size_in_all;

static bool is_idle(const struct queue *queue)
{
    return queue->staging.last_use <= queue->done;
}

static size_t next_offset(const struct queue *queue)
{
    return is_idle(queue) ? 0 : round_up(queue->staging.used, ALIGNMENT);
}

bool staging_has_room(const struct queue *queue, size_t size)
{
    return size <= queue->staging.size - next_offset(queue);
}

char *staging_take(struct queue *queue, size_t size)
{
    struct staging *staging = &queue->staging;
    size_t offset = next_offset(queue);
    staging->used = offset + size;
    staging->last_use = queue->last;
    return staging->bytes + offset;
}

char *staging_extend(struct queue *queue, size_t size)
{
    struct staging *staging = &queue->staging;
    if (size > staging->size - staging->used)
        return NULL;
    staging->used += size;
    return staging->bytes + staging->used - size;
}

static void destroy(const struct target *target, struct staging staging)
{
    size_in_all -= staging.size;
    applier_unlock();
    if (staging.bytes) {
        clEnqueueUnmapMemObject_function *unmap = DRIVER(target, clEnqueueUnmapMemObject);
        unmap(staging.mapper, staging.buffer, staging.bytes, 0, NULL, NULL);
        DRIVER(target, clFinish)(staging.mapper);
    }
    if (staging.buffer)
        DRIVER(target, clReleaseMemObject)(staging.buffer);
    if (staging.mapper)
        DRIVER(target, clReleaseCommandQueue)(staging.mapper);
    applier_lock();
}

/* It is mapped on a queue of its own, so that the map waits for none of the program's commands. */
static struct staging create(const struct queue *queue, size_t size)
{
    const struct target *target = queue->target;
    struct staging made = {.size = size};
    size_in_all += size;
    applier_unlock();
    made.mapper = DRIVER(target, clCreateCommandQueue)(queue->context, queue->device, 0, NULL);
    made.buffer =
        DRIVER(target, clCreateBuffer)(queue->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL);
    if (made.mapper && made.buffer)
        made.bytes = DRIVER(target, clEnqueueMapBuffer)(made.mapper, made.buffer, CL_TRUE,
                                                        CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
    applier_lock();
    return made;
}

static size_t size_wanted(const struct staging *staging, size_t transfer)
{
    size_t size = staging->size ? staging->size : SMALLEST;
    if (staging->size && size < WORTH_GROWING_BELOW)
        size *= 4;
    while (size < LARGEST && size < TRANSFERS_TO_HOLD * transfer)
        size *= 2;
    return size;
}

void staging_make_room(struct queue *queue, size_t size)
{
    if (size > LARGEST || staging_has_room(queue, size))
        return;
    if (!is_idle(queue))
        wait_for_queue(queue);
    size_t wanted = size_wanted(&queue->staging, size);
    if (wanted == queue->staging.size || queue->staging.is_unavailable ||
        size_in_all + wanted > MOST_IN_ALL)
        return;
    struct staging spare = create(queue, wanted);
    if (!spare.bytes) {
        queue->staging.is_unavailable = true;
    } else if (is_idle(queue) && queue->references) {
        struct staging old = queue->staging;
        queue->staging = spare;
        spare = old;
    }
    destroy(queue->target, spare);
}

void staging_free(struct queue *queue)
{
    struct staging staging = queue->staging;
    queue->staging = (struct staging){0};
    destroy(queue->target, staging);
}
