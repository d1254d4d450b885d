/* The calls that a page can show one by one. */
#include "report/render/html_data.h"

#include "report/model/stream.h"

#include <string.h>

enum {
    MOST_NAME_BYTES = 200,
    MOST_BYTES_OF_NAMES = 750000,
    NAME_LEFT_OUT = 1,
    MOST_FRAMES = 50000
};

struct call_list call_list_open(const struct model *model, const struct lanes *lanes)
{
    struct call_list list = {.model = model,
                             .lanes = lanes,
                             .pool = pool_create(),
                             .calls = json_array(),
                             .stacks = json_array(),
                             .names = json_array()};
    json_decref(name_number(&list, ""));
    json_decref(name_number(&list, "(name left out)"));
    return list;
}

void call_list_close(struct call_list *list, json_t *into)
{
    json_object_update_new(into, json_pack("{s:o, s:o, s:o, s:b}", "calls", list->calls, "stacks",
                                           list->stacks, "names", list->names, "lacks_names",
                                           list->lacks_names));
    index_free(&list->call_numbers);
    index_free(&list->stack_numbers);
    index_free(&list->name_numbers);
    pool_destroy(list->pool);
}

json_t *name_number(struct call_list *list, const char *name)
{
    uint32_t number;
    name = abridged(list->pool, name, MOST_NAME_BYTES);
    if (index_find(&list->name_numbers, name, strlen(name) + 1, &number))
        return json_integer(number);
    if (list->name_bytes > MOST_BYTES_OF_NAMES) {
        list->lacks_names = true;
        return json_integer(NAME_LEFT_OUT);
    }
    json_t *json = json_string(name);
    list->name_bytes += write_embedded_json(json, NULL) + 1;
    json_array_append_new(list->names, json);
    return json_integer(index_add(&list->name_numbers, name, strlen(name) + 1));
}

const char *place_text(const struct call_list *list, uint32_t site)
{
    return location_text(list->pool, &list->model->sites.items[site].location);
}

const char *memory_name(const struct call_list *list, uint32_t memory)
{
    static const char *const kinds[] = {"buffer", "sub-buffer", "image",      "pipe",
                                        "SVM",    "host USM",   "device USM", "shared USM"};
    size_t kind = list->model->memories.items[memory].kind;
    return pool_printf(list->pool, "%s %u", kind < COUNT_OF(kinds) ? kinds[kind] : "memory",
                       memory);
}

static const char *subject_text(const struct call_list *list, const struct call *call)
{
    const struct model *model = list->model;
    if (call->role == CLTAP_ROLE_KERNEL)
        return model->kernels.items[call->kernel].name;
    bool has_memory = is_transfer(call) || call->role == CLTAP_ROLE_CREATE_MEMORY ||
                      call->role == CLTAP_ROLE_RELEASE_MEMORY;
    uint32_t root = has_memory ? model->memories.items[call->memory].root : 0;
    return root ? memory_name(list, root) : "";
}

static const char *flags_text(struct pool *pool, const struct call *call)
{
    static const struct {
        enum call_flag flag;
        const char *name;
    } flags[] = {
        {CALL_HELD, "held by the driver"},
        {CALL_PINNED, "pinned"},
        {CALL_REGION, "region"},
        {CALL_MAP_READ, "for reading"},
        {CALL_MAP_WRITE, "for writing"},
        {CALL_MAP_INVALIDATE, "invalidating"},
        {CALL_FIRST_TOUCH, "first use of a buffer"},
        {CALL_FIRST_LAUNCH, "first launch"},
        {CALL_REPEATED_BUILD, "built before"},
    };
    const char *text = call->flags & CALL_BLOCKING ? "blocking"
                       : is_command(call)          ? "non-blocking"
                                                   : "";
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (call->flags & flags[i].flag)
            text = pool_printf(pool, "%s%s%s", text, *text ? ", " : "", flags[i].name);
    return text;
}

static json_t *size_json(struct call_list *list, const struct call *call)
{
    if (call->role == CLTAP_ROLE_CREATE_MEMORY)
        return json_integer(list->model->memories.items[call->memory].bytes);
    if (call->role != CLTAP_ROLE_KERNEL)
        return json_integer(is_transfer(call) ? call->bytes : 0);
    const struct shape *shape = &list->model->shapes.items[call->shape];
    const char *text = "";
    for (size_t i = 0; i < MIN(shape->dimensions, COUNT_OF(shape->global)); i++)
        text = pool_printf(list->pool, "%s%s%ju", text, i ? " × " : "", shape->global[i]);
    return name_number(list, text);
}

/* Of a StackRow of data.js. */
static json_t *stack_number(struct call_list *list, const struct call *call)
{
    uint32_t number = index_add(&list->stack_numbers, &call->caller, sizeof call->caller);
    if (number < json_array_size(list->stacks))
        return json_integer(number);
    struct stack stack = list->model->places->callers.items[call->caller].stack;
    json_t *row = json_pack("[o]", name_number(list, place_text(list, call->site)));
    /* Frames get only half of the room for names, so that some is left for the sites themselves. */
    bool has_room = list->frames < MOST_FRAMES && list->name_bytes < MOST_BYTES_OF_NAMES / 2;
    for (size_t i = 0; has_room && i < stack.count; i++, list->frames++)
        json_array_append_new(row, name_number(list, location_text(list->pool, stack.frames[i])));
    json_array_append_new(list->stacks, row);
    return json_integer(number);
}

/* A CallRow of data.js. */
static json_t *call_json(struct call_list *list, const struct call *call)
{
    json_t *row = json_pack("[i, o, o, o, o, o, b, i, I, I]", call_activity(call),
                            name_number(list, site_function(list->model, call->site)),
                            stack_number(list, call), name_number(list, subject_text(list, call)),
                            name_number(list, flags_text(list->pool, call)), size_json(list, call),
                            call->flags & CALL_WAITS, list->lanes->of_thread[call->thread],
                            WHOLE(call->start), WHOLE(host_ns(call)));
    if (is_timed_command(call)) {
        json_array_append_new(row, json_integer(list->lanes->of_queue[call->queue]));
        json_array_append_new(row, json_integer(call->device_start - call->start));
        json_array_append_new(row, json_integer(device_ns(call)));
    } else if (is_command(call)) {
        json_array_append_new(row, json_null());
    }
    return row;
}

json_t *call_number(struct call_list *list, uint32_t call)
{
    if (call == NO_CALL)
        return json_null();
    uint32_t number = index_add(&list->call_numbers, &call, sizeof call);
    if (number == json_array_size(list->calls)) {
        json_array_append_new(list->calls, call_json(list, call_at(list->model, call)));
        paged_trim();
    }
    return json_integer(number);
}
