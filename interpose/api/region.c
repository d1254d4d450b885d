#include "interpose/api/region.h"

static struct layout layout_of(const struct object *memory)
{
    return memory ? memory->memory.layout : (struct layout){0};
}

void region_start(struct command *command, struct region *region)
{
    struct thread *thread = command->call->thread;
    region->memory_layout = layout_of(object_find(thread, region->transfer.memory, OBJECT_MEMORY));
    region->source_layout = layout_of(object_find(thread, region->transfer.source, OBJECT_MEMORY));
    command->flags |= CLTAP_COMMAND_REGION;
    transfer_start(command, &region->transfer);
}

static struct layout layout_in_bytes(const struct place *place, const struct host_bytes *shape)
{
    struct layout layout = {.element_size = 1};
    layout.row_pitch = place->row_pitch ? place->row_pitch : shape->width;
    layout.slice_pitch = place->slice_pitch ? place->slice_pitch : layout.row_pitch * shape->rows;
    return layout;
}

static size_t offset_of(const struct place *place, struct layout layout,
                        const struct host_bytes *shape)
{
    if (!place->origin)
        return 0;
    if (!layout.element_size)
        layout = layout_in_bytes(place, shape);
    return place->origin[0] * layout.element_size + place->origin[1] * layout.row_pitch +
           place->origin[2] * layout.slice_pitch;
}

struct host_bytes region_measure(struct call *call, struct region *region)
{
    struct transfer *transfer = &region->transfer;
    if (!transfer->memory_id)
        region->memory_layout = layout_of(memory_of(call, transfer->memory));
    if (!transfer->source_id)
        region->source_layout = layout_of(memory_of(call, transfer->source));
    struct host_bytes shape = {.is_region = true};
    if (!region->size)
        return shape;

    const struct layout *image =
        region->memory_layout.element_size ? &region->memory_layout : &region->source_layout;
    shape.width = region->size[0] * (image->element_size ? image->element_size : 1);
    shape.rows = region->size[1];
    shape.slices = region->size[2];
    if (image->rows_are_layers && region->in_host.slice_pitch)
        region->in_host.row_pitch = region->in_host.slice_pitch;
    struct layout host = layout_in_bytes(&region->in_host, &shape);
    shape.row_pitch = host.row_pitch;
    shape.slice_pitch = host.slice_pitch;

    transfer->bytes = shape.width * shape.rows * shape.slices;
    transfer->offset += offset_of(&region->in_memory, region->memory_layout, &shape);
    transfer->source_offset += offset_of(&region->in_source, region->source_layout, &shape);
    if (transfer->host)
        transfer->host = shape.start =
            (const char *)transfer->host + offset_of(&region->in_host, host, &shape);
    return shape;
}

cl_int region_returned(struct command *command, struct region *region, cl_int status)
{
    if (call_returned(command->call, status) == CL_SUCCESS) {
        struct host_bytes bytes = region_measure(command->call, region);
        transfer_accepted(command, &region->transfer, &bytes);
    }
    return status;
}
