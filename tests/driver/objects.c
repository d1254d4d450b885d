#include "tests/driver/objects.h"

void *allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory)
        abort();
    return memory;
}

void *new_object(size_t size, enum kind kind, void (*destroy)(void *object))
{
    struct object *object = allocate(size);
    *object = (struct object){&dispatch_table, kind, 1, destroy};
    return object;
}

void *retain(void *handle)
{
    struct object *object = handle;
    if (object)
        atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
    return handle;
}

void release(void *handle)
{
    struct object *object = handle;
    /* The sole owner needs no locked instruction, which matters to the null mode. */
    if (object && (object->references == 1 || --object->references == 0))
        object->destroy(object);
}
