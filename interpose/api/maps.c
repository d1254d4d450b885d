/* Maps and unmaps. An unmap names only a pointer, so each map is remembered until then. */
#include <stdlib.h>

#include "interpose/api/region.h"
#include "interpose/api/taps.h"
#include "interpose/base/locks.h"

struct mapping {
    struct table_entry entry;
    struct mapping *earlier; /* at the same address */
    const void *pointer;
    size_t offset, bytes;
    unsigned flags;
    bool owns_area;
};

static unsigned flags_of_map(cl_bool blocking, cl_map_flags flags)
{
    flags = flags ? flags : CL_MAP_READ | CL_MAP_WRITE;
    return blocking_flag(blocking) | (flags & CL_MAP_READ ? CLTAP_COMMAND_MAP_READ : 0) |
           (flags & CL_MAP_WRITE ? CLTAP_COMMAND_MAP_WRITE : 0) |
           (flags & CL_MAP_WRITE_INVALIDATE_REGION ? CLTAP_COMMAND_MAP_INVALIDATE : 0);
}

static void free_mapping(struct mapping *mapping)
{
    if (mapping->owns_area)
        area_remove(mapping->pointer);
    free(mapping);
}

void forget_mappings(struct object *memory)
{
    lock(LOCK_OBJECTS);
    struct table_entry *entry = table_drain(&memory->memory.mappings);
    unlock(LOCK_OBJECTS);
    for (struct table_entry *next; entry; entry = next) {
        next = entry->next;
        for (struct mapping *earlier, *mapping = (void *)entry; mapping; mapping = earlier) {
            earlier = mapping->earlier;
            free_mapping(mapping);
        }
    }
}

static enum area_kind kind_of_map(const struct object *memory)
{
    cl_mem_flags flags = memory->memory.host_flags;
    return flags & CL_MEM_ALLOC_HOST_PTR ? AREA_PINNED_MAP
           : flags & CL_MEM_USE_HOST_PTR ? AREA_HOST_PTR_MAP
                                         : AREA_OTHER_MAP;
}

static void mapped(struct command *command, struct transfer *map, struct object *memory,
                   const void *pointer, const struct host_bytes *region)
{
    const unsigned repeated = CLTAP_COMMAND_MAP_READ | CLTAP_COMMAND_MAP_WRITE |
                              CLTAP_COMMAND_MAP_INVALIDATE | CLTAP_COMMAND_REGION;
    struct mapping *mapping = memory ? malloc(sizeof *mapping) : NULL;
    if (mapping) {
        *mapping = (struct mapping){.entry.key = (uintptr_t)pointer,
                                    .pointer = pointer,
                                    .offset = map->offset,
                                    .bytes = map->bytes,
                                    .flags = command->flags & repeated};
        mapping->owns_area = area_add((struct area){pointer, map->bytes, kind_of_map(memory)});
        lock(LOCK_OBJECTS);
        mapping->earlier = table_put(&memory->memory.mappings, &mapping->entry);
        unlock(LOCK_OBJECTS);
    } else if (memory) {
        trace_note_no_memory();
    }
    map->host = pointer;
    transfer_accepted(command, map, region);
}

static struct mapping *take_mapping(struct object *memory, const void *pointer)
{
    if (!memory)
        return NULL;
    lock(LOCK_OBJECTS);
    struct mapping *mapping = table_remove(&memory->memory.mappings, (uintptr_t)pointer);
    if (mapping && mapping->earlier)
        table_put(&memory->memory.mappings, &mapping->earlier->entry);
    unlock(LOCK_OBJECTS);
    return mapping;
}

static cl_int unmap_returned(struct command *command, struct transfer *unmap, struct object *memory,
                             const void *pointer, cl_int status)
{
    if (call_returned(command->call, status) != CL_SUCCESS)
        return status;
    hashing_give_up_reads(command->call->thread);
    struct mapping *mapping = take_mapping(memory, pointer);
    if (mapping) {
        ((struct cltap_command *)command_record(command))->flags |= mapping->flags;
        unmap->offset = mapping->offset;
        unmap->bytes = mapping->bytes;
        free_mapping(mapping);
    }
    unmap->host = pointer;
    transfer_accepted(command, unmap, NULL);
    return status;
}

/* NULL if it was known before the call, and has been released since. */
static struct object *mapped_memory(struct call *call, const struct transfer *map)
{
    return map->memory_id ? object_find(call->thread, map->memory, OBJECT_MEMORY)
                          : memory_of(call, map->memory);
}

void *tap_clEnqueueMapBuffer(struct call *call, cl_command_queue queue, cl_mem buffer,
                             cl_bool blocking, cl_map_flags flags, size_t offset, size_t size,
                             EVENT_PARAMETERS, cl_int *status)
{
    struct command command = COMMAND(flags_of_map(blocking, flags));
    struct transfer map = {.memory = buffer, .offset = offset, .bytes = size};
    transfer_start(&command, &map);
    void *pointer = REAL(call, clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size,
                                                   EVENT_ARGUMENTS(command), status);
    if (call_returned(call, *status) == CL_SUCCESS)
        mapped(&command, &map, mapped_memory(call, &map), pointer, NULL);
    return pointer;
}

void *tap_clEnqueueMapImage(struct call *call, cl_command_queue queue, cl_mem image,
                            cl_bool blocking, cl_map_flags flags, const size_t *origin,
                            const size_t *size, size_t *row_pitch, size_t *slice_pitch,
                            EVENT_PARAMETERS, cl_int *status)
{
    struct command command = COMMAND(flags_of_map(blocking, flags));
    struct region map = {{.memory = image}, size, .in_memory.origin = origin};
    region_start(&command, &map);
    void *pointer =
        REAL(call, clEnqueueMapImage)(queue, image, blocking, flags, origin, size, row_pitch,
                                      slice_pitch, EVENT_ARGUMENTS(command), status);
    if (call_returned(call, *status) == CL_SUCCESS) {
        map.in_host =
            (struct place){NULL, row_pitch ? *row_pitch : 0, slice_pitch ? *slice_pitch : 0};
        struct host_bytes region = region_measure(call, &map);
        region.start = pointer;
        mapped(&command, &map.transfer, mapped_memory(call, &map.transfer), pointer, &region);
    }
    return pointer;
}

cl_int tap_clEnqueueUnmapMemObject(struct call *call, cl_command_queue queue, cl_mem handle,
                                   void *pointer, EVENT_PARAMETERS)
{
    struct command command = COMMAND(0);
    struct transfer unmap = {.memory = handle};
    struct object *memory = object_find(call->thread, handle, OBJECT_MEMORY);
    transfer_start(&command, &unmap);
    cl_int status =
        REAL(call, clEnqueueUnmapMemObject)(queue, handle, pointer, EVENT_ARGUMENTS(command));
    return unmap_returned(&command, &unmap, memory, pointer, status);
}

cl_int tap_clEnqueueSVMMap(struct call *call, cl_command_queue queue, cl_bool blocking,
                           cl_map_flags flags, void *pointer, size_t size, EVENT_PARAMETERS)
{
    struct command command = COMMAND(flags_of_map(blocking, flags));
    struct transfer map = transfer_at(call->thread, pointer, size);
    transfer_start(&command, &map);
    cl_int status = REAL(call, clEnqueueSVMMap)(queue, blocking, flags, pointer, size,
                                                EVENT_ARGUMENTS(command));
    if (call_returned(call, status) == CL_SUCCESS)
        mapped(&command, &map, allocation_holding(call->thread, pointer), pointer, NULL);
    return status;
}

cl_int tap_clEnqueueSVMUnmap(struct call *call, cl_command_queue queue, void *pointer,
                             EVENT_PARAMETERS)
{
    struct command command = COMMAND(0);
    struct transfer unmap = transfer_at(call->thread, pointer, 0);
    struct object *memory = allocation_holding(call->thread, pointer);
    transfer_start(&command, &unmap);
    cl_int status = REAL(call, clEnqueueSVMUnmap)(queue, pointer, EVENT_ARGUMENTS(command));
    return unmap_returned(&command, &unmap, memory, pointer, status);
}
