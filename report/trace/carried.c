#include "report/trace/carried.h"

/* A clone takes over this many of its source's arguments. */
enum { CLONED_ARGUMENTS = 256 };

struct setting_key {
    uint32_t interval, subject;
    uint16_t kind, index;
};

bool is_setting(const struct cltap_record *record)
{
    const struct cltap_call *call = (const void *)record;
    return (record->kind == CLTAP_RECORD_ARGUMENT && call->end_ns && call->result == 0) ||
           record->kind == CLTAP_RECORD_BOUND_ARGUMENT ||
           (record->kind == CLTAP_RECORD_SCOPE && record->detail != CLTAP_SCOPE_RANGE) ||
           (record->kind == CLTAP_RECORD_SWITCH && record->detail != CLTAP_SWITCH_RECORDING);
}

union setting copy_setting(const struct cltap_record *record)
{
    union setting setting = {0};
    size_t size = record_extent(record);
    memcpy(&setting, record, size);
    setting.record.size = size;
    return setting;
}

union setting restate_setting(union setting setting, uint64_t at_ns)
{
    struct cltap_call *call = &setting.argument.call;
    if (setting.record.kind == CLTAP_RECORD_SWITCH) {
        setting.change.at_ns = at_ns;
    } else if (setting.record.kind == CLTAP_RECORD_SCOPE) {
        setting.scope.at_ns = at_ns;
        setting.scope.is_entered = false;
    } else {
        call->record.kind = CLTAP_RECORD_BOUND_ARGUMENT;
        call->start_ns = call->end_ns = at_ns;
        call->site = call->own_ns = 0;
    }
    return setting;
}

void carry(struct carried *carried, size_t interval, union setting setting)
{
    struct setting_key key = {interval, 0, setting.record.kind, setting.record.detail};
    if (key.kind >= CLTAP_RECORD_CALL)
        key = (struct setting_key){interval, setting.argument.kernel, CLTAP_RECORD_ARGUMENT,
                                   setting.argument.index};
    else if (key.kind == CLTAP_RECORD_SWITCH)
        key.subject = setting.change.queue;
    if ((key.subject || key.kind == CLTAP_RECORD_ARGUMENT) &&
        !id_set_has(carried->objects, key.subject))
        return;
    uint32_t number = index_add(&carried->keys, &key, sizeof key);
    struct carried_setting *last = number < carried->settings.count
                                       ? &carried->settings.items[number]
                                       : APPEND(carried->settings);
    if (record_time(&setting.record) >= record_time(&last->setting.record))
        *last = (struct carried_setting){interval, number, setting};
}

void carry_to_clone(struct carried *carried, const struct cltap_kernel *clone)
{
    for (size_t index = 0; index < CLONED_ARGUMENTS; index++) {
        struct setting_key key = {0, clone->cloned_from, CLTAP_RECORD_ARGUMENT, index};
        uint32_t number;
        if (index_find(&carried->keys, &key, sizeof key, &number)) {
            union setting setting = carried->settings.items[number].setting;
            setting.argument.kernel = clone->id;
            carry(carried, 0, setting);
        }
    }
}

static int compare_carried(const void *left, const void *right)
{
    const struct carried_setting *a = left, *b = right;
    return a->interval != b->interval ? COMPARE(a->interval, b->interval)
                                      : COMPARE(a->number, b->number);
}

void carried_close(struct carried *carried)
{
    index_free(&carried->keys);
    SORT(carried->settings, compare_carried);
}
