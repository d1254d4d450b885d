/* Puts records in the short forms of format.h, for both the library and the program.
 *
 * A loop makes much the same call from each of its lines. The first write from a line is stored
 * whole, in 80 bytes, and becomes that line's model. The next is stored as "like that one, 4 events
 * and 9 us later, lasting 2 us", in 16 bytes; if its offset differs too, in 24. A record that is
 * too far from its model, in bytes or in time, is stored whole and becomes the model.
 */
#ifndef CLTAP_SHORT_FORMS_H
#define CLTAP_SHORT_FORMS_H

#include "cltap/format.h"

#include <stdbool.h>
#include <string.h>

/* Orders loads or stores as another process sees them. x86 does so itself, and ThreadSanitizer
 * refuses a fence.
 */
#ifdef __x86_64__
#define CLTAP_FENCE __atomic_signal_fence
#else
#define CLTAP_FENCE __atomic_thread_fence
#endif

enum { CLTAP_MODEL_SLOTS = 512 };

/* Where the models lie in one chunk. Zeroed for each new chunk. */
struct cltap_models {
    uint32_t calls[CLTAP_MODEL_SLOTS];
    uint32_t stamps;
};

/* A writer keeps this much room free at a chunk's end: for the end mark, and because
 * cltap_shorten_call zeroes in blocks of this size.
 */
enum { CLTAP_CHUNK_SLACK = 64 };

static inline uint64_t cltap_word_at(const void *record, size_t offset)
{
    uint64_t word;
    memcpy(&word, (const char *)record + offset, sizeof word);
    return word;
}

/* What a reader expects of a call's compared word, before it looks at the changes. */
static inline uint32_t cltap_expected_word(const struct cltap_call *model, size_t offset,
                                           uint32_t event_after)
{
    uint32_t word;
    memcpy(&word, (const char *)model + offset, sizeof word);
    return offset == offsetof(struct cltap_call, own_ns)     ? 0
           : offset == offsetof(struct cltap_command, event) ? word + event_after
                                                             : word;
}

/* Returns how many words differ, and lists them after a mask, as a short call does. */
__attribute__((noinline, unused)) static size_t
cltap_list_changes(const struct cltap_call *call, const struct cltap_call *model, size_t size,
                   uint32_t event_after, uint32_t *list)
{
    size_t count = 0;
    uint32_t changed = 0, bit = 1;
    for (size_t offset = CLTAP_FIRST_COMPARED; offset < size; offset += sizeof bit, bit <<= 1) {
        memcpy(&list[1 + count], (const char *)call + offset, sizeof bit);
        if (list[1 + count] != cltap_expected_word(model, offset, event_after)) {
            changed |= bit;
            count++;
        }
    }
    list[0] = changed;
    list[1 + count] = 0;
    return count;
}

/* A quick way to the usual answer of the above: that no word differs. */
static inline bool cltap_is_like(const struct cltap_call *call, const struct cltap_call *model,
                                 size_t size, uint32_t event_after)
{
    uint64_t differences = call->own_ns | (uint16_t)(call->result ^ model->result) |
                           (uint16_t)(call->function ^ model->function);
    uint64_t step = event_after;
    for (size_t offset = sizeof *call; offset < size; offset += sizeof step, step = 0)
        differences |= cltap_word_at(call, offset) ^ (cltap_word_at(model, offset) + step);
    return !differences;
}

/* The model of a call that lies whole in `chunk`; or NULL, and it becomes a model itself. */
static inline const struct cltap_call *
cltap_find_model(struct cltap_models *models, const char *chunk, const struct cltap_call *call)
{
    uint32_t *slot = &models->calls[(call->site + 61U * call->function) % CLTAP_MODEL_SLOTS];
    uint32_t place = (uint32_t)((const char *)call - chunk);
    const struct cltap_call *model = (const struct cltap_call *)(chunk + *slot);
    if (*slot && place - *slot <= UINT16_MAX && call->site == model->site &&
        call->record.size == model->record.size && call->record.kind == model->record.kind &&
        call->start_ns - model->start_ns <= UINT32_MAX)
        return model;
    *slot = place;
    return NULL;
}

static inline uint32_t cltap_event_after(const struct cltap_call *call,
                                         const struct cltap_call *model, size_t size)
{
    if (call->record.kind < CLTAP_RECORD_COMMAND || size == sizeof *call)
        return 0;
    uint32_t event = ((const struct cltap_command *)call)->event;
    uint32_t first = ((const struct cltap_command *)model)->event;
    return event >= first && event - first <= UINT16_MAX ? event - first : 0;
}

/* `call` is the last record in `chunk`, has ended at `end_ns`, and will not change again. Returns 0
 * if it stays as it is. Else puts a short form in its place, followed by zeros, and returns that
 * form's size. Its head is left as an end mark, so that the chunk is sound after every store.
 */
static inline size_t cltap_shorten_call(struct cltap_models *models, const char *chunk,
                                        struct cltap_call *call, uint64_t end_ns)
{
    const size_t bare_size = offsetof(struct cltap_short_call, changed);
    size_t size = call->record.size, short_size = bare_size;
    const struct cltap_call *model =
        size <= CLTAP_MAX_SHORTENED_SIZE ? cltap_find_model(models, chunk, call) : NULL;
    uint64_t duration = end_ns - call->start_ns;
    if (!model || duration > UINT32_MAX)
        return 0;
    uint32_t event_after = cltap_event_after(call, model, size);
    uint32_t changes[CLTAP_MAX_SHORTENED_SIZE / sizeof(uint32_t)];
    if (!cltap_is_like(call, model, size, event_after)) {
        size_t count = cltap_list_changes(call, model, size, event_after, changes);
        short_size += (count / 2 + 1) * sizeof(uint64_t);
        if (short_size >= size)
            return 0;
    }
    uint32_t start_after = (uint32_t)(call->start_ns - model->start_ns);
    char *place = (char *)call;
    __atomic_store_n((uint32_t *)place, CLTAP_END_MARK, __ATOMIC_RELAXED);
    CLTAP_FENCE(__ATOMIC_RELEASE);
    struct cltap_short_call *form = (struct cltap_short_call *)place;
    form->distance = (uint16_t)(place - (const char *)model);
    form->event_after = (uint16_t)event_after;
    form->start_after = start_after;
    form->duration = (uint32_t)duration;
    for (size_t offset = bare_size; offset <= size; offset += CLTAP_CHUNK_SLACK)
        memset(place + offset, 0, CLTAP_CHUNK_SLACK);
    if (short_size > bare_size)
        memcpy(place + bare_size, changes, short_size - bare_size);
    return short_size;
}

/* `stamps` are about to go at `place` in `chunk`. False if they must go whole; else fills in all
 * of `form` but its head.
 */
static inline bool cltap_shorten_stamps(struct cltap_models *models, const char *chunk,
                                        uint32_t place, const struct cltap_stamps *stamps,
                                        struct cltap_short_stamps *form)
{
    const struct cltap_stamps *model = (const struct cltap_stamps *)(chunk + models->stamps);
    uint32_t distance = place - models->stamps;
    if (models->stamps && distance <= UINT16_MAX) {
        int32_t event_after = (int32_t)(stamps->event - model->event);
        int64_t queued_after = (int64_t)(stamps->queued - model->queued);
        if (event_after == (int16_t)event_after && queued_after == (int32_t)queued_after) {
            form->distance = (uint16_t)distance;
            form->event_after = (int16_t)event_after;
            form->queued_after = (int32_t)queued_after;
            form->submit_after = stamps->submit_after;
            form->start_after = stamps->start_after;
            form->end_after = stamps->end_after;
            return true;
        }
    }
    models->stamps = place;
    return false;
}

#endif
