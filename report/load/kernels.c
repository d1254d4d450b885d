/* Follows kernel arguments and program builds, to describe each launch. */
#include "report/base/text.h"
#include "report/load/loader.h"

#include <string.h>

enum {
    MAX_ARGUMENTS = 256,
    /* A loop counter among the arguments would otherwise make a shape of every launch. */
    SHAPES_WITH_SCALARS = 512,
    SHAPES_WITH_SIZES = 1024,
    PROGRAM_KIND = UINT8_MAX, /* programs have no record of their own */
};

static struct kernel_object *kernel_of(struct process_loader *loader, uint32_t id)
{
    struct kernel_object *kernels = loader->kernels.items;
    struct kernel_object *kernel = &kernels[object_index(loader, id, CLTAP_RECORD_KERNEL)];
    if (!kernel->used) {
        const struct kernel_object *original =
            &kernels[object_index(loader, kernel->cloned_from, CLTAP_RECORD_KERNEL)];
        for (size_t i = 0;
             original != kernel && original != kernels && i < original->arguments.count; i++)
            *APPEND(kernel->arguments) = original->arguments.items[i];
        kernel->used = kernel->arguments_changed = true;
    }
    return kernel;
}

static struct program_object *program_of(struct process_loader *loader, uint32_t id)
{
    struct object *object = ID_SLOT(loader, loader->objects, id);
    if (object && id && !object->kind) {
        object->kind = PROGRAM_KIND;
        object->index = loader->programs.count;
        APPEND(loader->programs)->build = NO_CALL;
    }
    return &loader->programs.items[object_index(loader, id, PROGRAM_KIND)];
}

static const char *text_of(const struct process_loader *loader, uint32_t id)
{
    return id < loader->objects.count ? loader->objects.items[id].text : NULL;
}

void note_argument(struct process_loader *loader, const struct cltap_argument *record)
{
    if (record->index >= MAX_ARGUMENTS)
        return;
    struct kernel_object *kernel = kernel_of(loader, record->kernel);
    while (kernel->arguments.count <= record->index)
        (void)APPEND(kernel->arguments);
    struct argument argument = {record->call.record.detail, record->size, record->value};
    if (argument.kind == CLTAP_ARGUMENT_MEMORY)
        argument.value = object_index(loader, record->value, CLTAP_RECORD_MEMORY);
    struct argument *old = &kernel->arguments.items[record->index];
    kernel->arguments_changed |= old->kind != argument.kind || old->value != argument.value;
    *old = argument;
}

static void mark_if_repeated(struct process_loader *loader, const struct program_object *program)
{
    if (program->build != NO_CALL && program->repeated_kernels && !program->new_kernels)
        loader->model->calls.items[program->build].flags |= CALL_REPEATED_BUILD;
}

void note_build(struct process_loader *loader, uint32_t program_id, uint32_t call)
{
    struct program_object *program = program_of(loader, program_id);
    mark_if_repeated(loader, program);
    *program = (struct program_object){.build = call};
}

static uint32_t kernel_index(struct process_loader *loader, const char *name)
{
    struct model *model = loader->model;
    if (!name)
        return 0;
    uint32_t index = 1 + index_add(&loader->run->kernel_names, name, strlen(name));
    if (index == model->kernels.count) {
        APPEND(model->kernels)->name = printable_text(model->pool, name);
        (void)APPEND(loader->run->shapes_of_kernel);
    }
    return index;
}

static void read_sizes(const struct cltap_launch *record, struct shape *shape)
{
    const uint64_t *sizes = record->sizes;
    shape->dimensions = MIN(record->command.call.record.detail, 3);
    size_t size = shape->dimensions * sizeof *sizes;
    memcpy(shape->global, sizes, size);
    if (record->command.flags & CLTAP_COMMAND_HAS_LOCAL_SIZE)
        memcpy(shape->local, sizes += shape->dimensions, size);
    if (record->command.flags & CLTAP_COMMAND_HAS_WORK_OFFSET)
        memcpy(shape->offset, sizes + shape->dimensions, size);
}

static void read_arguments(struct model *model, struct kernel_object *kernel, struct shape *shape)
{
    uint32_t memories[MAX_ARGUMENTS];
    size_t memory_count = 0, scalar_count = 0;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const struct argument *argument = &kernel->arguments.items[i];
        if (argument->kind == CLTAP_ARGUMENT_MEMORY && argument->value) {
            memories[memory_count++] = argument->value;
            shape->buffer_bytes += model->memories.items[argument->value].bytes;
        } else if (argument->kind == CLTAP_ARGUMENT_SCALAR && argument->size &&
                   scalar_count < MAX_SHAPE_SCALARS) {
            shape->scalars[scalar_count++] = (struct scalar){i, argument->size, argument->value};
        }
    }
    struct index_list last = model_list(model, kernel->bindings);
    if (last.count == memory_count &&
        memcmp(last.items, memories, memory_count * sizeof *memories) == 0)
        return;
    kernel->bindings = model->lists.count;
    *APPEND(model->lists) = memory_count;
    for (size_t i = 0; i < memory_count; i++)
        *APPEND(model->lists) = memories[i];
}

static uint32_t shape_index(struct loader *run, struct shape *shape)
{
    uint32_t index;
    if (index_find(&run->shapes, shape, sizeof *shape, &index))
        return 1 + index;
    uint32_t *count = &run->shapes_of_kernel.items[shape->kernel];
    if (*count >= SHAPES_WITH_SCALARS)
        memset(shape->scalars, 0, sizeof shape->scalars);
    if (*count >= SHAPES_WITH_SIZES)
        *shape = (struct shape){.kernel = shape->kernel};
    index = 1 + index_add(&run->shapes, shape, sizeof *shape);
    if (index == run->model->shapes.count) {
        *APPEND(run->model->shapes) = *shape;
        ++*count;
    }
    return index;
}

static bool is_new_key(struct index *index, const void *key, size_t size)
{
    uint32_t count = index->count;
    return index_add(index, key, size) == count;
}

/* Drivers compile a kernel at its first launch, and some again for each local size. */
static uint16_t first_launch_flags(struct process_loader *loader, uint32_t program_id,
                                   const struct shape *shape)
{
    struct program_object *program = program_of(loader, program_id);
    uint64_t key[] = {program->build, shape->kernel, shape->local[0], shape->local[1],
                      shape->local[2]};
    if (!is_new_key(&loader->launched, key, sizeof key))
        return 0;
    if (program->build == NO_CALL)
        return CALL_FIRST_LAUNCH;
    /* A trace has no source: a kernel of the same name is taken for the same kernel. */
    if (is_new_key(&loader->built, key + 1, sizeof key - sizeof *key)) {
        program->new_kernels++;
        return CALL_FIRST_LAUNCH;
    }
    program->repeated_kernels++;
    return CALL_FIRST_LAUNCH | CALL_REPEATED_BUILD;
}

static bool has_same_sizes(const struct shape *a, const struct shape *b)
{
    return memcmp(a->global, b->global, sizeof a->global) == 0 &&
           memcmp(a->local, b->local, sizeof a->local) == 0 &&
           memcmp(a->offset, b->offset, sizeof a->offset) == 0;
}

void describe_launch(struct process_loader *loader, const struct cltap_launch *record,
                     struct call *call)
{
    struct model *model = loader->model;
    struct kernel_object *kernel = kernel_of(loader, record->command.object);
    const struct shape *last = &model->shapes.items[kernel->shape];
    struct shape shape = {0};
    read_sizes(record, &shape);
    if (kernel->arguments_changed || !has_same_sizes(&shape, last)) {
        shape.kernel = kernel->shape
                           ? last->kernel
                           : kernel_index(loader, text_of(loader, record->command.object));
        call->flags |= first_launch_flags(loader, kernel->program, &shape);
        read_arguments(model, kernel, &shape);
        kernel->shape = shape_index(loader->run, &shape);
        kernel->arguments_changed = false;
    }
    call->shape = kernel->shape;
    call->kernel = model->shapes.items[kernel->shape].kernel;
    call->bindings = kernel->bindings;
}

void mark_repeated_builds(struct process_loader *loader)
{
    EACH (program, loader->programs)
        mark_if_repeated(loader, program);
}
