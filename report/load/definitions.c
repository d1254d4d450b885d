/* The records that say what an id stands for. */
#include "report/base/text.h"
#include "report/load/loader.h"
#include "report/model/stream.h"

#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 1024, MAX_VARIABLES = 256 };

struct definitions {
    struct process_loader *loader;
    ARRAY(struct device) devices;
    /* These are finished at the end, when all their texts have been read. */
    ARRAY(uint32_t) device_ids;
    ARRAY(const struct cltap_module *) modules;
    size_t first_queue, first_memory;
};

static uint32_t process_index(const struct process_loader *loader)
{
    return loader->process ? loader->process - loader->model->processes.items : NO_PROCESS;
}

static void define(struct process_loader *loader, uint32_t id, int kind, uint32_t index)
{
    struct object *object = id ? add_id(loader, &loader->run->objects, id) : NULL;
    if (object) {
        object->kind = kind;
        object->index = index;
    }
}

uint32_t program_index(struct process_loader *loader, uint32_t id)
{
    const struct object *object = id ? add_id(loader, &loader->run->objects, id) : NULL;
    if (object && !object->kind) {
        define(loader, id, CLTAP_RECORD_PROGRAM, loader->model->programs.count);
        APPEND(loader->model->programs)->process = process_index(loader);
        APPEND(loader->run->builds)->call = NO_CALL;
    }
    return object_index(loader, id, CLTAP_RECORD_PROGRAM);
}

static struct device *device_of(struct definitions *pass, uint32_t id)
{
    uint32_t index = object_index(pass->loader, id, CLTAP_RECORD_DEVICE);
    if (index == 0 && pass->devices.count < MAX_DEVICES) {
        index = pass->devices.count;
        APPEND(pass->devices)->first_faulty_call = NO_CALL;
        *APPEND(pass->device_ids) = id;
        define(pass->loader, id, CLTAP_RECORD_DEVICE, index);
    }
    return &pass->devices.items[index];
}

static void read_device(struct definitions *pass, const struct cltap_device *record)
{
    struct device *device = device_of(pass, record->id);
    device->type = record->type;
    device->memory_bytes = record->memory_bytes;
    device->compute_units = record->compute_units;
    device->timer_resolution_ns = record->timer_resolution_ns;
    device->pcie_megatransfers = record->pcie_megatransfers;
    device->pcie_lanes = record->pcie_lanes;
    device->shares_host_memory = record->record.detail & CLTAP_DEVICE_SHARES_HOST_MEMORY;
}

static const char **shown_text_field(struct definitions *pass, const struct cltap_text *record)
{
    struct process *process = pass->loader->process;
    if (!process && record->record.detail < CLTAP_TEXT_MODULE_PATH)
        return NULL;
    switch (record->record.detail) {
    case CLTAP_TEXT_COMMAND_LINE:
        return &process->command_line;
    case CLTAP_TEXT_EXECUTABLE:
        return &process->executable;
    case CLTAP_TEXT_HOST:
        return &process->host;
    case CLTAP_TEXT_SYSTEM:
        return &process->system;
    case CLTAP_TEXT_LOADER:
        return &process->loader;
    case CLTAP_TEXT_LIBRARY_VERSION:
        return &process->library_version;
    case CLTAP_TEXT_VARIABLE:
        return process->variables.count < MAX_VARIABLES ? APPEND(process->variables) : NULL;
    case CLTAP_TEXT_DEVICE_NAME:
        return &device_of(pass, record->subject)->name;
    case CLTAP_TEXT_DEVICE_VENDOR:
        return &device_of(pass, record->subject)->vendor;
    case CLTAP_TEXT_DEVICE_VERSION:
        return &device_of(pass, record->subject)->version;
    case CLTAP_TEXT_DRIVER_VERSION:
        return &device_of(pass, record->subject)->driver_version;
    case CLTAP_TEXT_PLATFORM_NAME:
        return &device_of(pass, record->subject)->platform;
    default:
        return NULL;
    }
}

static void read_text(struct definitions *pass, const struct cltap_text *record)
{
    struct process_loader *loader = pass->loader;
    const char **field = shown_text_field(pass, record);
    if (field) {
        *field = printable_text(loader->model->pool, record->text);
    } else if (record->record.detail >= CLTAP_TEXT_MODULE_PATH) {
        struct object *object = add_id(loader, &loader->run->objects, record->subject);
        if (object && record->record.detail <= CLTAP_TEXT_SCRIPT_FUNCTION)
            *(record->record.detail == CLTAP_TEXT_SCRIPT_FILE ? &object->file : &object->text) =
                record->text;
    }
}

static void read_site(struct process_loader *loader, const struct cltap_site *record)
{
    struct recorded_site *site = add_id(loader, &loader->run->sites, record->id);
    if (site)
        site->record = record;
}

static void read_program(struct process_loader *loader, const struct cltap_program *record)
{
    uint32_t index = program_index(loader, record->id);
    if (index)
        loader->model->programs.items[index] =
            (struct kernel_program){process_index(loader), record->context, true,
                                    MIN(record->record.detail, CLTAP_PROGRAM_LINKED), record->hash};
}

static void read_queue(struct process_loader *loader, const struct cltap_queue *record)
{
    define(loader, record->id, CLTAP_RECORD_QUEUE, loader->model->queues.count);
    *APPEND(loader->model->queues) = (struct queue){
        .process = process_index(loader),
        .device = record->device,
        .context = record->context,
        .out_of_order = record->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        .profiling_forced = record->record.detail & CLTAP_QUEUE_PROFILING_FORCED,
        .is_asked_after_waits = record->record.detail & CLTAP_QUEUE_ASKED_AFTER_WAITS,
        .samples_events = record->record.detail & CLTAP_QUEUE_EVENTS_SAMPLED,
    };
}

static void read_memory(struct process_loader *loader, const struct cltap_memory *record)
{
    define(loader, record->id, CLTAP_RECORD_MEMORY, loader->model->memories.count);
    *PAGED_APPEND(loader->model->memories) = (struct memory){
        .kind = MIN(record->record.detail, CLTAP_MEMORY_USM_SHARED),
        .process = process_index(loader),
        .device = record->device,
        .context = record->context,
        .root = record->parent,
        .is_read_only = record->flags & CL_MEM_READ_ONLY,
        .origin = MIN(record->origin, MAX_BYTES),
        .flags = record->flags,
        .bytes = MIN(record->bytes, MAX_BYTES),
        .host_address = record->host_address,
        .created_by = NO_CALL,
        .first_used_by = NO_CALL,
        .released_by = NO_CALL,
    };
}

static void read_kernel(struct process_loader *loader, const struct cltap_kernel *record)
{
    define(loader, record->id, CLTAP_RECORD_KERNEL, loader->run->kernels.count);
    *APPEND(loader->run->kernels) =
        (struct kernel_object){.program = record->program, .cloned_from = record->cloned_from};
}

void read_definition(struct definitions *pass, const struct cltap_record *head)
{
    const void *record = head;
    switch (head->kind) {
    case CLTAP_RECORD_TEXT:
        read_text(pass, record);
        break;
    case CLTAP_RECORD_MODULE:
        *APPEND(pass->modules) = record;
        break;
    case CLTAP_RECORD_SITE:
        read_site(pass->loader, record);
        break;
    case CLTAP_RECORD_DEVICE:
        read_device(pass, record);
        break;
    case CLTAP_RECORD_DEVICE_LIMITS:
        device_of(pass, ((const struct cltap_device_limits *)record)->id)->max_work_group_size =
            ((const struct cltap_device_limits *)record)->max_work_group_size;
        break;
    case CLTAP_RECORD_PROGRAM:
        read_program(pass->loader, record);
        break;
    case CLTAP_RECORD_QUEUE:
        read_queue(pass->loader, record);
        break;
    case CLTAP_RECORD_MEMORY:
        read_memory(pass->loader, record);
        break;
    case CLTAP_RECORD_KERNEL:
        read_kernel(pass->loader, record);
        break;
    default:
        break;
    }
}

/* Devices of one name and driver merge across processes, the first with the first, and so on. */
static uint32_t merge_device(struct process_loader *loader, struct index *seen,
                             const struct device *device)
{
    struct model *model = loader->model;
    const char *name = text_or(device->name, "");
    const char *driver = text_or(device->driver_version, "");
    const char *key;
    uint32_t twin = 0;
    do
        key = pool_printf(model->pool, "%s\n%s\n%u", name, driver, twin++);
    while (index_find(seen, key, strlen(key), &(uint32_t){0}));
    index_add(seen, key, strlen(key));
    if (model->devices.count >= MAX_DEVICES)
        return 0;
    uint32_t index = 1 + index_add(&loader->run->devices, key, strlen(key));
    if (index == model->devices.count) {
        *APPEND(model->devices) = *device;
        model->devices.items[index].calibration =
            calibration_match(&model->calibration, name, driver);
        model->devices.items[index].profile =
            device_profile(device->vendor, device->platform, device->type);
    }
    return index;
}

static void resolve_objects(struct definitions *pass)
{
    struct process_loader *loader = pass->loader;
    struct index seen = {0};
    EACH (record, pass->modules) {
        struct module_identity identity = {.path = object_text(loader, (*record)->id),
                                           .build_id_size =
                                               MIN((*record)->record.detail, CLTAP_MAX_BUILD_ID)};
        memcpy(identity.build_id, (*record)->build_id, identity.build_id_size);
        define(loader, (*record)->id, CLTAP_RECORD_MODULE, loader->run->modules.count);
        *APPEND(loader->run->modules) = symbols_module(loader->model->symbols, &identity);
    }
    for (size_t i = 0; i < pass->device_ids.count; i++)
        define(loader, pass->device_ids.items[i], CLTAP_RECORD_DEVICE,
               merge_device(loader, &seen, &pass->devices.items[i + 1]));
    index_free(&seen);
}

static void resolve_references(struct definitions *pass)
{
    struct process_loader *loader = pass->loader;
    struct model *model = loader->model;
    for (size_t i = pass->first_queue; i < model->queues.count; i++) {
        struct queue *queue = &model->queues.items[i];
        queue->device = object_index(loader, queue->device, CLTAP_RECORD_DEVICE);
    }
    struct memory *memories = model->memories.items;
    for (size_t i = pass->first_memory; i < model->memories.count; i = index_after(i)) {
        memories[i].device = object_index(loader, memories[i].device, CLTAP_RECORD_DEVICE);
        uint32_t parent = object_index(loader, memories[i].root, CLTAP_RECORD_MEMORY);
        memories[i].root = parent ? parent : i;
    }
    /* An image may be made from a sub-buffer: nothing nests deeper. */
    for (size_t i = pass->first_memory; i < model->memories.count; i = index_after(i)) {
        const struct memory *parent = &memories[memories[i].root];
        if (parent->root != memories[i].root) {
            memories[i].origin = MIN(memories[i].origin + parent->origin, MAX_BYTES);
            memories[i].root = parent->root;
        }
    }
}

struct definitions *definitions_begin(struct process_loader *loader)
{
    struct definitions *pass = NEW_ARRAY(struct definitions, 1);
    pass->loader = loader;
    pass->first_queue = loader->model->queues.count;
    pass->first_memory = loader->model->memories.count;
    (void)APPEND(pass->devices); /* the unknown one */
    return pass;
}

void definitions_end(struct definitions *pass)
{
    struct process *process = pass->loader->process;
    resolve_objects(pass);
    resolve_references(pass);
    if (process) {
        process->first_queue = pass->first_queue;
        process->end_queue = pass->loader->model->queues.count;
    }
    FREE_ALL(pass->devices.items, pass->device_ids.items, pass->modules.items, pass);
}
