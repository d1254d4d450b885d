/* Reads a file's chunks, checks each record, and expands those that are in a short form. */
#include "report/base/numbers.h"
#include "report/trace/input_limits.h"
#include "report/trace/records.h"
#include "report/trace/trace.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* Linux maps this much around each page that is touched. No page is larger. */
enum { FAULT_AROUND = 64 * 1024 };
/* How far from its own records a walk may map pages. It touches a model a little before them, and
 * where the file's cache has large pages, one fault maps 2 MiB.
 */
enum { REACH = 2 * (MEBIBYTE + FAULT_AROUND) };
enum { PREFETCH_BYTES = 4096 };

/* Of mapped pages, shared among the files of a trace. */
#define RESIDENT_ALLOWANCE (16 * MEBIBYTE)

static const uint8_t fixed_sizes[UINT8_MAX + 1] = {
    [CLTAP_RECORD_THREAD] = sizeof(struct cltap_thread),
    [CLTAP_RECORD_TEXT] = sizeof(struct cltap_text),
    [CLTAP_RECORD_MODULE] = sizeof(struct cltap_module),
    [CLTAP_RECORD_SITE] = sizeof(struct cltap_site),
    [CLTAP_RECORD_DEVICE] = sizeof(struct cltap_device),
    [CLTAP_RECORD_QUEUE] = sizeof(struct cltap_queue),
    [CLTAP_RECORD_MEMORY] = sizeof(struct cltap_memory),
    [CLTAP_RECORD_KERNEL] = sizeof(struct cltap_kernel),
    [CLTAP_RECORD_STAMPS] = sizeof(struct cltap_stamps),
    [CLTAP_RECORD_WIDE_STAMPS] = sizeof(struct cltap_wide_stamps),
    [CLTAP_RECORD_HASH] = sizeof(struct cltap_hash),
    [CLTAP_RECORD_SCOPE] = sizeof(struct cltap_scope),
    [CLTAP_RECORD_HOST_USE] = sizeof(struct cltap_host_use),
    [CLTAP_RECORD_SWITCH] = sizeof(struct cltap_switch),
    [CLTAP_RECORD_MACHINE] = sizeof(struct cltap_machine),
    [CLTAP_RECORD_THREAD_TIME] = sizeof(struct cltap_thread_time),
    [CLTAP_RECORD_DEVICE_LIMITS] = sizeof(struct cltap_device_limits),
    [CLTAP_RECORD_PROGRAM] = sizeof(struct cltap_program),
    [CLTAP_RECORD_HOST_EXTENT] = sizeof(struct cltap_host_extent),
    [CLTAP_RECORD_CALL] = sizeof(struct cltap_call),
    [CLTAP_RECORD_OBJECT_CALL] = sizeof(struct cltap_object_call),
    [CLTAP_RECORD_ARGUMENT] = sizeof(struct cltap_argument),
    [CLTAP_RECORD_WAIT] = offsetof(struct cltap_wait, events),
    [CLTAP_RECORD_POLL] = sizeof(struct cltap_poll),
    [CLTAP_RECORD_BOUND_ARGUMENT] = sizeof(struct cltap_argument),
    [CLTAP_RECORD_COMMAND] = sizeof(struct cltap_command),
    [CLTAP_RECORD_TRANSFER] = sizeof(struct cltap_transfer),
    [CLTAP_RECORD_LAUNCH] = sizeof(struct cltap_launch),
};

static const bool is_outcome[UINT8_MAX + 1] = {
    [CLTAP_RECORD_STAMPS] = true,   [CLTAP_RECORD_WIDE_STAMPS] = true,
    [CLTAP_SHORT_STAMPS] = true,    [CLTAP_RECORD_HASH] = true,
    [CLTAP_RECORD_HOST_USE] = true, [CLTAP_RECORD_HOST_EXTENT] = true,
};

static size_t wait_list_offset(const struct cltap_command *command)
{
    const struct cltap_record *record = &command->call.record;
    if (record->kind != CLTAP_RECORD_LAUNCH)
        return fixed_sizes[record->kind];
    size_t lists = 1 + !!(command->flags & CLTAP_COMMAND_HAS_LOCAL_SIZE) +
                   !!(command->flags & CLTAP_COMMAND_HAS_WORK_OFFSET);
    return sizeof(struct cltap_launch) + lists * record->detail * sizeof(uint64_t);
}

const uint32_t *command_wait_list(const struct cltap_command *command)
{
    return (const uint32_t *)((const char *)command + wait_list_offset(command));
}

static inline size_t extent_of(const struct cltap_record *record)
{
    size_t fixed = fixed_sizes[record->kind];
    if (fixed == 0 || fixed > record->size)
        return fixed;
    if (record->kind >= CLTAP_RECORD_COMMAND) {
        const struct cltap_command *command = (const struct cltap_command *)record;
        if (command->wait_count > CLTAP_MAX_WAITS ||
            (record->kind == CLTAP_RECORD_LAUNCH && record->detail > 3))
            return SIZE_MAX;
        return wait_list_offset(command) + command->wait_count * sizeof(uint32_t);
    }
    switch (record->kind) {
    case CLTAP_RECORD_TEXT:
        return fixed + strnlen(((const struct cltap_text *)record)->text, record->size - fixed) + 1;
    case CLTAP_RECORD_MODULE:
        return record->detail <= CLTAP_MAX_BUILD_ID ? fixed : SIZE_MAX;
    case CLTAP_RECORD_SITE:
        return record->detail <= CLTAP_MAX_FRAMES
                   ? fixed + record->detail * sizeof(struct cltap_frame)
                   : SIZE_MAX;
    case CLTAP_RECORD_WAIT: {
        size_t count = ((const struct cltap_wait *)record)->count;
        return count <= CLTAP_MAX_WAITS ? fixed + count * sizeof(uint32_t) : SIZE_MAX;
    }
    default:
        return fixed;
    }
}

size_t record_extent(const struct cltap_record *record)
{
    return extent_of(record);
}

const struct cltap_record *replace_text(union record_buffer *buffer,
                                        const struct cltap_text *record, const char *text)
{
    size_t length = strnlen(text, sizeof *buffer - sizeof *record - 1);
    size_t size = padded_size(sizeof *record + length + 1);
    buffer->words[size / sizeof(uint64_t) - 1] = 0;
    memcpy(mempcpy(buffer, record, sizeof *record), text, length);
    buffer->record.size = size;
    return &buffer->record;
}

/* A pointer into a dropped page stays good: the page is mapped again when it is touched. */
static void drop_pages(struct trace_file *file)
{
    struct resident_pages *resident = &file->resident;
    size_t begin = resident->begin - MIN(resident->begin, (size_t)REACH);
    size_t end = MIN(resident->end + REACH, file->size);
    if (resident->end)
        madvise((void *)(file->bytes + begin), end - begin, MADV_DONTNEED);
    resident->begin = resident->end = 0;
}

/* Counts the pages behind the walk against the trace's allowance, and drops all once it is spent.
 */
static void release_pages(struct record_walk *walk)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct resident_pages *resident = &walk->file->resident;
    struct trace *trace = resident->trace;
    size_t begin = walk->released - walk->released % FAULT_AROUND;
    size_t end = MIN(roundup(walk->offset, FAULT_AROUND), walk->file->size);
    bool has_moved = walk->offset > walk->released;
    walk->released = walk->offset;
    if (!trace || !has_moved || begin >= end)
        return;
    pthread_mutex_lock(&lock);
    trace->resident_bytes += end - begin;
    resident->begin = resident->end ? MIN(resident->begin, begin) : begin;
    resident->end = MAX(resident->end, end);
    if (trace->resident_bytes >= RESIDENT_ALLOWANCE) {
        drop_pages(walk->file);
        EACH (file, trace->files)
            drop_pages(file);
        trace->resident_bytes = 0;
    }
    pthread_mutex_unlock(&lock);
}

static uint32_t head_at(const unsigned char *place)
{
    return *(const uint32_t *)place;
}

bool opens_chunk(const void *bytes)
{
    const struct cltap_chunk *chunk = bytes;
    const struct cltap_record *first = (const void *)(chunk + 1);
    return chunk->magic == CLTAP_CHUNK_MAGIC && chunk->size &&
           chunk->size % CLTAP_BLOCK_SIZE == 0 &&
           (head_at((const void *)first) == CLTAP_END_MARK || first->kind == CLTAP_RECORD_THREAD);
}

static bool enter_next_chunk(struct record_walk *walk)
{
    struct trace_file *file = walk->file;
    size_t give_up_at = MIN(walk->end, walk->chunk_end + MAX_GAP_BYTES);
    for (walk->offset = walk->chunk_end; walk->offset + CHUNK_OPENING_SIZE <= give_up_at;
         walk->offset += CLTAP_BLOCK_SIZE) {
        const struct cltap_chunk *chunk = (const void *)(file->bytes + walk->offset);
        if (opens_chunk(chunk)) {
            size_t size = chunk->size, left = walk->end - walk->offset;
            if (size > left)
                note_damage(walk->file);
            walk->chunk_end = walk->offset + MAX(MIN(size, left), sizeof *chunk);
            walk->offset += sizeof *chunk;
            walk->expects_end_mark = true;
            return true;
        }
        /* Space past the last chunk may be reserved and still blank. */
        if (chunk->magic || walk->offset < file->header.used_bytes)
            note_damage(walk->file);
    }
    walk->offset = MIN(walk->offset, walk->end);
    release_pages(walk);
    walk->offset = walk->chunk_end = walk->released = walk->end;
    return false;
}

/* The record that a short form refers to, or NULL if none can be there. */
static inline const struct cltap_record *model_of(const struct trace_file *file, const void *form,
                                                  size_t distance)
{
    const unsigned char *place = form;
    if (distance == 0 || distance % sizeof(uint64_t) || distance > (size_t)(place - file->bytes))
        return NULL;
    return (const void *)(place - distance);
}

/* Each of these is given a record that lies within its chunk, and returns NULL if it is corrupt. */

static inline const struct cltap_record *
expand_call(struct record_walk *walk, const struct cltap_short_call *form, size_t form_size)
{
    const size_t bare_size = offsetof(struct cltap_short_call, changed);
    size_t distance = form_size >= bare_size ? form->distance : 0;
    const struct cltap_record *model = model_of(walk->file, form, distance);
    size_t size = model ? model->size : 0;
    if (size < sizeof(struct cltap_call) || size > MIN(distance, sizeof walk->expanded) ||
        size % sizeof(uint64_t) || model->kind < CLTAP_RECORD_CALL)
        return NULL;
    /* A copy of fixed size takes a few instructions, and may take what follows the model too. */
    if (distance >= sizeof walk->expanded)
        memcpy(walk->expanded, model, sizeof walk->expanded);
    else
        memcpy(walk->expanded, model, size);
    struct cltap_command *command = (void *)walk->expanded;
    struct cltap_call *call = &command->call;
    call->record.detail = form->record.detail;
    call->start_ns += form->start_after;
    call->end_ns = call->start_ns + form->duration;
    call->own_ns = 0;
    command->event += form->event_after;
    if (form_size == bare_size)
        return &call->record;
    const uint32_t *value = form->values, *end = (const void *)((const char *)form + form_size);
    for (uint32_t changed = form->changed; changed; changed &= changed - 1) {
        if (value == end)
            return NULL;
        memcpy((char *)call + CLTAP_FIRST_COMPARED + sizeof *value * __builtin_ctz(changed), value,
               sizeof *value);
        value++;
    }
    return &call->record;
}

static inline const struct cltap_record *expand_stamps(const struct trace_file *file,
                                                       const struct cltap_short_stamps *form,
                                                       size_t form_size,
                                                       struct cltap_stamps *stamps)
{
    size_t distance = form_size == sizeof *form ? form->distance : 0;
    const struct cltap_stamps *model = (const void *)model_of(file, form, distance);
    if (distance < sizeof *model || !model || model->record.kind != CLTAP_RECORD_STAMPS)
        return NULL;
    *stamps = (struct cltap_stamps){
        .record = {sizeof *stamps, CLTAP_RECORD_STAMPS, CLTAP_STAMPS_READ},
        .event = model->event + form->event_after,
        .queued = model->queued + form->queued_after,
        .submit_after = form->submit_after,
        .start_after = form->start_after,
        .end_after = form->end_after,
    };
    return &stamps->record;
}

/* False at the end of the walk. */
static bool leave_chunk(struct record_walk *walk)
{
    bool has_head = walk->chunk_end - walk->offset >= sizeof(uint32_t);
    if (has_head ? head_at(walk->file->bytes + walk->offset) != CLTAP_END_MARK
                 : walk->expects_end_mark)
        note_damage(walk->file);
    walk->expects_end_mark = false;
    return enter_next_chunk(walk);
}

/* Of the record at that place, or 0 if no whole one can be there. */
static inline size_t size_at(const struct cltap_record *record, size_t left)
{
    size_t size = left >= sizeof(uint64_t) ? record->size : 0;
    return size % sizeof(uint64_t) == 0 && size <= MIN(left, (size_t)CLTAP_MAX_RECORD_SIZE) ? size
                                                                                            : 0;
}

ALWAYS_INLINE const struct cltap_record *next_wanted(struct record_walk *walk, bool wants_outcomes,
                                                     bool wants_others)
{
    const unsigned char *bytes = walk->file->bytes;
    for (size_t offset = walk->offset;;) {
        const struct cltap_record *record = (const void *)(bytes + offset);
        size_t size = size_at(record, walk->chunk_end - offset), extent = SIZE_MAX;
        __builtin_prefetch(bytes + offset + PREFETCH_BYTES);
        if (size && !(is_outcome[record->kind] ? wants_outcomes : wants_others)) {
            offset += size;
            continue;
        }
        walk->offset = offset;
        if (offset - walk->released >= FAULT_AROUND)
            release_pages(walk);
        if (size && wants_others && record->kind == CLTAP_SHORT_CALL)
            record = expand_call(walk, (const void *)record, size);
        else if (size && wants_outcomes && record->kind == CLTAP_SHORT_STAMPS)
            record = expand_stamps(walk->file, (const void *)record, size, (void *)walk->expanded);
        if (size && record)
            extent = extent_of(record);
        if (extent == SIZE_MAX || extent > record->size) {
            if (!leave_chunk(walk))
                return NULL;
            offset = walk->offset;
            continue;
        }
        walk->record_offset = offset;
        walk->offset = offset += size;
        if (extent)
            return record;
    }
}

const struct cltap_record *next_record(struct record_walk *walk)
{
    return next_wanted(walk, true, true);
}

const struct cltap_record *next_outcome(struct record_walk *walk)
{
    return next_wanted(walk, true, false);
}

const struct cltap_record *next_but_outcomes(struct record_walk *walk)
{
    return next_wanted(walk, false, true);
}

bool stamps_at(struct trace_file *file, size_t offset, struct cltap_wide_stamps *stamps)
{
    /* So that the page is dropped with those that the walks have touched. */
    struct resident_pages *resident = &file->resident;
    if (!resident->end || offset < resident->begin)
        resident->begin = offset - offset % FAULT_AROUND;
    resident->end = MAX(resident->end, offset);

    struct cltap_stamps expanded;
    const struct cltap_record *record = (const void *)(file->bytes + offset);
    size_t size = size_at(record, file->size - offset);
    if (record->kind == CLTAP_SHORT_STAMPS) {
        record = expand_stamps(file, (const void *)record, size, &expanded);
    } else if (record->kind == CLTAP_RECORD_WIDE_STAMPS && size >= sizeof *stamps) {
        *stamps = *(const struct cltap_wide_stamps *)record;
        return true;
    } else if (record->kind != CLTAP_RECORD_STAMPS || size < sizeof expanded) {
        return false;
    }
    if (!record)
        return false;
    const struct cltap_stamps *narrow = (const void *)record;
    *stamps = (struct cltap_wide_stamps){narrow->record,
                                         narrow->event,
                                         narrow->queued,
                                         narrow->queued + narrow->submit_after,
                                         narrow->queued + narrow->start_after,
                                         narrow->queued + narrow->end_after};
    return true;
}

struct record_walk walk_file(struct trace_file *file)
{
    size_t begin = MIN((size_t)CLTAP_BLOCK_SIZE, file->size);
    return (struct record_walk){
        .file = file, .offset = begin, .end = file->size, .chunk_end = begin, .released = begin};
}

struct record_walk walk_chunks(struct trace_file *file, size_t begin, size_t bytes)
{
    struct record_walk walk = walk_file(file);
    walk.offset = walk.chunk_end = walk.released = MAX(begin, walk.offset);
    struct record_walk ahead = walk;
    while (ahead.chunk_end - walk.offset < bytes && enter_next_chunk(&ahead))
        continue;
    walk.end = ahead.chunk_end;
    return walk;
}

struct record_walk walk_between(struct trace_file *file, size_t begin, size_t end)
{
    return (struct record_walk){
        .file = file, .offset = begin, .end = end, .chunk_end = end, .released = begin};
}
