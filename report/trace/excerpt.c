/* An excerpt keeps the calls that overlap its intervals, and what they refer to, with new dense
 * ids.
 *
 * Say that a kernel's buffer was set at start-up, and only a launch on the third day is wanted. The
 * first pass finds the launch, and marks its site, queue and kernel. Passes over the few chunks
 * with definitions then mark what those refer to: modules, the device, the program. The latest
 * value that each of the kernel's arguments got before the interval is found, which marks the
 * buffer. The last pass writes all that is marked, and restates the arguments just before the
 * interval's first call. Scopes and switches are restated in the same way.
 */
#include "report/trace/excerpt.h"

#include "cltap/functions.h"
#include "report/trace/carried.h"
#include "report/trace/intervals.h"

#include <stdlib.h>
#include <sys/param.h>

struct kept_interval {
    uint64_t first_start_ns, last_end_ns;
    size_t first_call; /* its offset; 0 if there is none */
    struct cltap_thread thread;
};

struct thread_range {
    struct cltap_scope scope;
    bool is_pending; /* it was entered outside the intervals, and no call has followed in one */
};

/* The offsets in one chunk between which its definitions and settings lie. */
struct part {
    size_t begin, end;
};

struct excerpt {
    struct trace_file *file;
    bool has_repeats; /* a ring or a pause states definitions and settings more than once */
    struct trace_writer *writer; /* NULL until the last pass */
    struct kept_interval *kept;  /* for each interval */
    struct id_set used[ID_SPACES];
    bool has_marked_more, has_left_out_call;
    ARRAY(struct part) parts;
    struct carried carried;
    size_t *carried_ends; /* for each interval, once they are sorted */

    struct cltap_thread thread; /* whose records are being walked */
    bool is_thread_written;
    struct index thread_ids;
    ARRAY(struct thread_range) ranges;       /* for each thread */
    struct id_set written[2][UINT8_MAX + 1]; /* ids: [0] by kind of record, [1] by field of text */
    struct index written_whole; /* records that no id tells apart, by all their bytes */
};

static bool is_of_a_command(const struct cltap_record *record)
{
    return record->kind == CLTAP_RECORD_STAMPS || record->kind == CLTAP_RECORD_WIDE_STAMPS ||
           record->kind == CLTAP_RECORD_HASH || record->kind == CLTAP_RECORD_HOST_USE ||
           record->kind == CLTAP_RECORD_HOST_EXTENT;
}

/* Events are marked only by the calls that make them, so a reference to an event from outside the
 * intervals becomes 0, "unknown".
 */
/* NOLINTNEXTLINE(readability-non-const-parameter): it is an id_visitor */
static void mark_id(void *context, enum id_space space, uint32_t *id)
{
    struct excerpt *state = context;
    if (space != EVENT_IDS)
        state->has_marked_more |= id_set_add(&state->used[space], *id);
}

static void renumber_id(void *context, enum id_space space, uint32_t *id)
{
    *id = id_set_rank(&((struct excerpt *)context)->used[space], *id);
}

static void write_thread(struct excerpt *state)
{
    if (!state->is_thread_written)
        writer_add(state->writer, &state->thread.record);
    state->is_thread_written = true;
}

/* Marks what the record needs, or in the last pass writes it. */
static void keep(struct excerpt *state, const struct cltap_record *record)
{
    union record_buffer copy;
    memcpy(&copy, record, record->size);
    visit_ids(&copy, state->writer ? renumber_id : mark_id, state);
    if (!state->writer)
        return;
    if (!cltap_is_definition(record->kind))
        write_thread(state);
    writer_add(state->writer, &copy.record);
}

static void keep_restated(struct excerpt *state, union setting setting, uint64_t at_ns)
{
    setting = restate_setting(setting, at_ns);
    keep(state, &setting.record);
}

static bool is_repeat(struct excerpt *state, const struct cltap_record *record)
{
    if (!state->has_repeats || !state->writer)
        return false;
    bool is_text = record->kind == CLTAP_RECORD_TEXT;
    uint32_t id = cltap_subject_of(record), count = state->written_whole.count;
    /* A process has many variables, and a program may be built many times. */
    if (!cltap_is_definition(record->kind) ||
        (is_text && (!id || record->detail == CLTAP_TEXT_BUILD_OPTIONS)))
        return index_add(&state->written_whole, record, record->size) < count;
    return !id_set_add(&state->written[is_text][is_text ? record->detail : record->kind], id);
}

static bool is_needed(struct excerpt *state, const struct cltap_record *definition)
{
    uint32_t id = cltap_subject_of(definition);
    enum id_space space = definition->kind == CLTAP_RECORD_SITE ? SITE_IDS : OBJECT_IDS;
    return definition->kind == CLTAP_RECORD_DEVICE || id_set_has(&state->used[space], id) ||
           (definition->kind == CLTAP_RECORD_TEXT && !id);
}

static struct thread_range *range_of_thread(struct excerpt *state)
{
    uint32_t number = index_add(&state->thread_ids, &state->thread.id, sizeof state->thread.id);
    return number < state->ranges.count ? &state->ranges.items[number] : APPEND(state->ranges);
}

static void take_range(struct excerpt *state, const struct cltap_record *record)
{
    struct thread_range *range = range_of_thread(state);
    struct cltap_scope scope = copy_setting(record).scope;
    if (state->has_repeats && memcmp(&scope, &range->scope, sizeof scope) == 0)
        return;
    *range = (struct thread_range){scope, !is_in_interval(state->file, record, &(size_t){0})};
    if (!range->is_pending)
        keep(state, record);
}

static void note_call(struct excerpt *state, const struct cltap_call *call, size_t interval,
                      size_t offset)
{
    struct kept_interval *kept = &state->kept[interval];
    if (!kept->first_call || call->start_ns < kept->first_start_ns)
        *kept = (struct kept_interval){call->start_ns, kept->last_end_ns, offset, state->thread};
    kept->last_end_ns = MAX(kept->last_end_ns, MAX(call->start_ns, call->end_ns));
    if (call->record.kind >= CLTAP_RECORD_COMMAND)
        id_set_add(&state->used[EVENT_IDS], ((const struct cltap_command *)call)->event);
    if (call->record.kind == CLTAP_RECORD_OBJECT_CALL && call->function == CLTAP_clCreateUserEvent)
        id_set_add(&state->used[EVENT_IDS], ((const struct cltap_object_call *)call)->object);
}

static void take_call(struct excerpt *state, const struct cltap_call *call, size_t interval,
                      size_t offset)
{
    if (!state->writer)
        note_call(state, call, interval, offset);
    if (state->writer && offset == state->kept[interval].first_call) {
        /* Settings carried into the intervals just before still hold, if those had no call. */
        size_t first = interval;
        while (first && !state->kept[first - 1].first_call)
            first--;
        for (size_t i = first ? state->carried_ends[first - 1] : 0;
             i < state->carried_ends[interval]; i++)
            keep_restated(state, state->carried.settings.items[i].setting, call->start_ns);
    }
    struct thread_range *range = state->ranges.count ? range_of_thread(state) : NULL;
    if (range && range->is_pending) {
        keep_restated(state, (union setting){.scope = range->scope}, call->start_ns);
        range->is_pending = false;
    }
    keep(state, &call->record);
}

/* Returns whether the record is a definition or a setting, which the passes in between need. */
static bool take_record(struct excerpt *state, const struct cltap_record *record, size_t offset)
{
    size_t interval;
    if (record->kind == CLTAP_RECORD_THREAD) {
        state->thread = *(const struct cltap_thread *)record;
        state->thread.record.size = sizeof state->thread;
        state->is_thread_written = false;
    } else if (cltap_is_definition(record->kind)) {
        if (state->writer && is_needed(state, record) && !is_repeat(state, record))
            keep(state, record);
        return true;
    } else if (is_of_a_command(record)) {
        if (state->writer && id_set_has(&state->used[EVENT_IDS], cltap_subject_of(record)))
            keep(state, record);
    } else if (record->kind == CLTAP_RECORD_SCOPE && record->detail == CLTAP_SCOPE_RANGE) {
        take_range(state, record);
    } else if (!is_in_interval(state->file, record, &interval)) {
        state->has_left_out_call |= is_call_record(record);
        return is_setting(record) && interval < state->file->intervals.count;
    } else if (is_call_record(record)) {
        take_call(state, (const struct cltap_call *)record, interval, offset);
    } else if (record->kind == CLTAP_RECORD_BOUND_ARGUMENT) {
        if (!state->has_repeats) /* else the call that it repeats is here too */
            keep(state, record);
    } else if (is_setting(record) ? !is_repeat(state, record)
                                  : record->kind != CLTAP_RECORD_SWITCH) {
        keep(state, record);
    }
    return false;
}

static void pass_over_file(struct excerpt *state)
{
    struct record_walk walk = walk_file(state->file);
    size_t listed_chunk_end = 0;
    for (const struct cltap_record *record; (record = next_record(&walk));) {
        if (!take_record(state, record, walk.record_offset) || state->writer)
            continue;
        if (listed_chunk_end != walk.chunk_end)
            APPEND(state->parts)->begin = walk.record_offset;
        state->parts.items[state->parts.count - 1].end = walk.offset;
        listed_chunk_end = walk.chunk_end;
    }
    index_free(&state->thread_ids);
    state->ranges.count = 0;
}

static void pass_over_parts(struct excerpt *state,
                            void (*take)(struct excerpt *, const struct cltap_record *))
{
    EACH (part, state->parts) {
        struct record_walk walk = walk_between(state->file, part->begin, part->end);
        for (const struct cltap_record *record; (record = next_record(&walk));)
            take(state, record);
    }
}

static void mark_from_definition(struct excerpt *state, const struct cltap_record *record)
{
    if (cltap_is_definition(record->kind) && is_needed(state, record))
        keep(state, record);
}

/* A definition may refer to one that refers to another. Real chains are short: an image of a
 * sub-buffer of a buffer, or a few clones.
 */
static void mark_all_that_is_needed(struct excerpt *state)
{
    enum { LONGEST_CHAIN = 8 };
    state->has_marked_more = true;
    for (int round = 0; state->has_marked_more && round < LONGEST_CHAIN; round++) {
        state->has_marked_more = false;
        pass_over_parts(state, mark_from_definition);
    }
}

static void find_setting(struct excerpt *state, const struct cltap_record *record)
{
    const struct cltap_kernel *kernel = (const void *)record;
    size_t interval;
    if (is_setting(record) && !is_in_interval(state->file, record, &interval) &&
        interval < state->file->intervals.count)
        carry(&state->carried, interval, copy_setting(record));
    /* For a ring, the library has done this. */
    if (record->kind == CLTAP_RECORD_KERNEL && kernel->cloned_from && !state->has_repeats &&
        is_needed(state, record))
        carry_to_clone(&state->carried, kernel);
}

static void find_settings(struct excerpt *state)
{
    pass_over_parts(state, find_setting);
    carried_close(&state->carried);
    size_t count = 0;
    for (size_t interval = 0; interval < state->file->intervals.count; interval++) {
        for (; count < state->carried.settings.count &&
               state->carried.settings.items[count].interval == interval;
             count++)
            keep_restated(state, state->carried.settings.items[count].setting, 0);
        state->carried_ends[interval] = count;
    }
}

static struct held_interval narrowed(const struct excerpt *state, size_t index)
{
    struct held_interval interval = state->file->intervals.items[index];
    interval.from_ns = MAX(interval.from_ns, state->kept[index].first_start_ns);
    interval.to_ns = MAX(interval.from_ns, MIN(interval.to_ns, state->kept[index].last_end_ns));
    return interval;
}

/* Writes a pair of switches for each interval. They go under the first call's thread, so that the
 * excerpt has no thread that did nothing.
 */
static void write_opening(struct excerpt *state)
{
    bool has_thread = false;
    for (size_t i = 0; i < state->file->intervals.count; i++) {
        if (!state->kept[i].first_call)
            continue;
        if (!has_thread)
            writer_add(state->writer, &state->kept[i].thread.record);
        has_thread = true;
        struct held_interval interval = narrowed(state, i);
        struct cltap_record head = {sizeof(struct cltap_switch), CLTAP_RECORD_SWITCH,
                                    CLTAP_SWITCH_RECORDING};
        struct cltap_switch on = {head, .at_ns = interval.from_ns, .is_on = true};
        struct cltap_switch off = {head, .at_ns = interval.to_ns};
        if (state->file->is_partial) {
            writer_add(state->writer, &on.record);
            writer_add(state->writer, &off.record);
        }
    }
}

static void describe_result(const struct excerpt *state)
{
    struct trace_file *file = state->file;
    size_t count = 0;
    for (size_t i = 0; i < file->intervals.count && file->is_partial; i++)
        if (state->kept[i].first_call)
            file->intervals.items[count++] = narrowed(state, i);
    file->intervals.count = count;
    if (file->is_partial)
        file->header.options |= CLTAP_OPTION_EXCERPT;
    else
        file->header.options &= ~CLTAP_OPTION_RING;
}

static void free_excerpt(struct excerpt *state)
{
    for (size_t space = 0; space < ID_SPACES; space++)
        id_set_free(&state->used[space]);
    for (size_t i = 0; i <= UINT8_MAX; i++) {
        id_set_free(&state->written[0][i]);
        id_set_free(&state->written[1][i]);
    }
    index_free(&state->written_whole);
    FREE_ALL(state->kept, state->parts.items, state->carried.settings.items, state->carried_ends,
             state->ranges.items, state);
}

bool needs_excerpt(const struct cltap_header *header)
{
    return header->options & (CLTAP_OPTION_RING | CLTAP_OPTION_PAUSED) &&
           !(header->options & CLTAP_OPTION_EXCERPT);
}

void write_excerpt(struct trace_file *file, struct trace_writer *writer, void *unused)
{
    (void)unused;
    struct excerpt *state = NEW_ARRAY(struct excerpt, 1);
    state->file = file;
    state->has_repeats = needs_excerpt(&file->header);
    state->kept = NEW_ARRAY(struct kept_interval, file->intervals.count);
    state->carried_ends = NEW_ARRAY(size_t, file->intervals.count);
    state->carried.objects = &state->used[OBJECT_IDS];
    state->thread = writer->thread;

    pass_over_file(state);
    mark_all_that_is_needed(state);
    find_settings(state);
    mark_all_that_is_needed(state);
    for (size_t space = 0; space < ID_SPACES; space++)
        id_set_close(&state->used[space]);
    file->is_partial |= state->has_left_out_call;

    state->writer = writer;
    write_opening(state);
    pass_over_file(state);
    describe_result(state);
    free_excerpt(state);
}
