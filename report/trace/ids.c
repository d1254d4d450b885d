#include "report/trace/ids.h"

#include "cltap/functions.h"
#include "report/trace/trace.h"

#include <stdlib.h>

enum { BLOCK_IDS = 64, MOST_FIELDS = 4 };

struct id_block {
    uint32_t key; /* the ids, divided by BLOCK_IDS */
    uint32_t ids_before;
    uint64_t members;
};

/* clang-format off */
#define OBJECT(type, field) {offsetof(struct cltap_##type, field), OBJECT_IDS}
#define EVENT(type) {offsetof(struct cltap_##type, event), EVENT_IDS}
#define COMMAND EVENT(command), OBJECT(command, queue), OBJECT(command, object)
/* clang-format on */

/* The ids that lie at a fixed offset in each kind of record. visit_ids adds every call's site. */
static const struct id_field {
    uint8_t offset, space;
} id_fields[UINT8_MAX + 1][MOST_FIELDS] = {
    [CLTAP_RECORD_TEXT] = {OBJECT(text, subject)},
    [CLTAP_RECORD_MODULE] = {OBJECT(module, id)},
    [CLTAP_RECORD_SITE] = {{offsetof(struct cltap_site, id), SITE_IDS}},
    [CLTAP_RECORD_DEVICE] = {OBJECT(device, id)},
    [CLTAP_RECORD_DEVICE_LIMITS] = {OBJECT(device_limits, id)},
    [CLTAP_RECORD_QUEUE] = {OBJECT(queue, id), OBJECT(queue, device), OBJECT(queue, context)},
    [CLTAP_RECORD_MEMORY] = {OBJECT(memory, id), OBJECT(memory, device), OBJECT(memory, parent),
                             OBJECT(memory, context)},
    [CLTAP_RECORD_PROGRAM] = {OBJECT(program, id), OBJECT(program, context)},
    [CLTAP_RECORD_KERNEL] = {OBJECT(kernel, id), OBJECT(kernel, program),
                             OBJECT(kernel, cloned_from)},
    [CLTAP_RECORD_STAMPS] = {EVENT(stamps)},
    [CLTAP_RECORD_WIDE_STAMPS] = {EVENT(wide_stamps)},
    [CLTAP_RECORD_HASH] = {EVENT(hash)},
    [CLTAP_RECORD_HOST_EXTENT] = {EVENT(host_extent)},
    [CLTAP_RECORD_HOST_USE] = {EVENT(host_use)},
    [CLTAP_RECORD_SCOPE] = {OBJECT(scope, name)},
    [CLTAP_RECORD_SWITCH] = {OBJECT(switch, queue)},
    [CLTAP_RECORD_ARGUMENT] = {OBJECT(argument, kernel)},
    [CLTAP_RECORD_BOUND_ARGUMENT] = {OBJECT(argument, kernel)},
    [CLTAP_RECORD_POLL] = {EVENT(poll)},
    [CLTAP_RECORD_COMMAND] = {COMMAND},
    [CLTAP_RECORD_TRANSFER] = {COMMAND, OBJECT(transfer, source)},
    [CLTAP_RECORD_LAUNCH] = {COMMAND},
};

static enum id_space space_of(const struct cltap_object_call *call)
{
    bool is_event = call->call.record.detail & CLTAP_OBJECT_IS_EVENT ||
                    call->call.function == CLTAP_clCreateUserEvent ||
                    call->call.function == CLTAP_clSetUserEventStatus;
    return is_event ? EVENT_IDS : OBJECT_IDS;
}

static void visit_events(uint32_t *events, size_t count, id_visitor *visit, void *context)
{
    for (size_t i = 0; i < count; i++)
        visit(context, EVENT_IDS, &events[i]);
}

static void visit_other_ids(union record_buffer *record, id_visitor *visit, void *context)
{
    struct cltap_site *site = (void *)record;
    struct cltap_wait *wait = (void *)record;
    struct cltap_object_call *on_object = (void *)record;
    uint32_t memory;
    switch (record->record.kind) {
    case CLTAP_RECORD_SITE:
        for (size_t i = 0; i < site->record.detail; i++) {
            visit(context, OBJECT_IDS, &site->frames[i].module);
            visit(context, OBJECT_IDS, &site->frames[i].script_function);
        }
        break;
    case CLTAP_RECORD_OBJECT_CALL:
        visit(context, space_of(on_object), &on_object->object);
        break;
    case CLTAP_RECORD_ARGUMENT:
    case CLTAP_RECORD_BOUND_ARGUMENT:
        if (record->record.detail == CLTAP_ARGUMENT_MEMORY) {
            memory = record->argument.value;
            visit(context, OBJECT_IDS, &memory);
            record->argument.value = memory;
        }
        break;
    case CLTAP_RECORD_WAIT:
        visit_events(wait->events, wait->count, visit, context);
        break;
    default:
        if (record->record.kind >= CLTAP_RECORD_COMMAND)
            visit_events((uint32_t *)command_wait_list(&record->command),
                         record->command.wait_count, visit, context);
    }
}

void visit_ids(union record_buffer *record, id_visitor *visit, void *context)
{
    const struct id_field *fields = id_fields[record->record.kind];
    for (size_t i = 0; i < MOST_FIELDS && fields[i].offset; i++)
        visit(context, fields[i].space, (uint32_t *)((char *)record + fields[i].offset));
    if (record->record.kind >= CLTAP_RECORD_CALL)
        visit(context, SITE_IDS, &record->call.site);
    visit_other_ids(record, visit, context);
}

static struct id_block *block_of(struct id_set *set, uint32_t id)
{
    uint32_t key = id / BLOCK_IDS;
    bool is_found = (set->blocks.count && set->blocks.items[set->latest].key == key) ||
                    index_find(&set->numbers, &key, sizeof key, &set->latest);
    return is_found ? &set->blocks.items[set->latest] : NULL;
}

static uint64_t bit_of(uint32_t id)
{
    return UINT64_C(1) << id % BLOCK_IDS;
}

bool id_set_add(struct id_set *set, uint32_t id)
{
    if (!id)
        return false;
    struct id_block *block = block_of(set, id);
    if (!block) {
        block = APPEND(set->blocks);
        block->key = id / BLOCK_IDS;
        set->latest = index_add(&set->numbers, &block->key, sizeof block->key);
    }
    bool is_new = !(block->members & bit_of(id));
    block->members |= bit_of(id);
    return is_new;
}

bool id_set_has(struct id_set *set, uint32_t id)
{
    const struct id_block *block = block_of(set, id);
    return block && block->members & bit_of(id);
}

static int compare_keys(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

void id_set_close(struct id_set *set)
{
    ARRAY(uint32_t) keys = {0};
    EACH (block, set->blocks)
        *APPEND(keys) = block->key;
    SORT(keys, compare_keys);
    uint32_t count = 0;
    EACH (key, keys) {
        struct id_block *block = block_of(set, *key * BLOCK_IDS);
        block->ids_before = count;
        count += __builtin_popcountll(block->members);
    }
    free(keys.items);
}

uint32_t id_set_rank(struct id_set *set, uint32_t id)
{
    const struct id_block *block = block_of(set, id);
    if (!block || !(block->members & bit_of(id)))
        return 0;
    return block->ids_before + __builtin_popcountll(block->members & (bit_of(id) - 1)) + 1;
}

void id_set_free(struct id_set *set)
{
    index_free(&set->numbers);
    free(set->blocks.items);
}
