/* Changes a trace by records and fields, so that most inputs get past the reader to the rules. */
#include "report/trace/records.h"
#include "report/trace/writer.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_REPEATS = 24, MAX_FUNCTION_ID = 160 };

struct mutation {
    unsigned seed;
    struct cltap_header header;
    struct cltap_period periods[CLTAP_MAX_PERIODS];
    struct pool *pool;
    ARRAY(struct cltap_record *) records; /* each a copy */
};

static uint32_t random_below(struct mutation *state, size_t limit)
{
    return rand_r(&state->seed) % limit;
}

static struct cltap_record *copy_of(struct mutation *state, const struct cltap_record *record)
{
    return memcpy(pool_zeroed(state->pool, 1, record->size), record, record->size);
}

/* Picks by kind as often as by place, or the few definitions would seldom be chosen. */
static size_t pick(struct mutation *state)
{
    size_t count = state->records.count, index = random_below(state, count);
    uint8_t kind =
        random_below(state, 2) ? 0 : random_below(state, 3) * 32 + random_below(state, 20);
    for (size_t i = 0; kind && i < count; i++)
        if (state->records.items[(index + i) % count]->kind == kind)
            return (index + i) % count;
    return index;
}

static uint64_t odd_value(struct mutation *state, uint64_t old)
{
    uint64_t power = 1ULL << random_below(state, 64);
    uint64_t choices[] = {0,
                          random_below(state, 16),
                          random_below(state, MAX_FUNCTION_ID),
                          old + 1,
                          old - 1,
                          old ^ power,
                          old + power,
                          old - power,
                          power,
                          power - 1,
                          -power,
                          old ^ 1ULL << random_below(state, 12)};
    return choices[random_below(state, sizeof choices / sizeof *choices)];
}

/* Gives one field a new value: in one record, or in all of its kind from there on. */
static void change_field(struct mutation *state, size_t index)
{
    const struct cltap_record chosen = *state->records.items[index];
    size_t width = 1U << random_below(state, 4),
           offset = random_below(state, chosen.size / width) * width;
    if (offset < sizeof chosen)
        width = 1, offset = offsetof(struct cltap_record, detail);
    uint64_t old = 0;
    memcpy(&old, (char *)state->records.items[index] + offset, width);
    uint64_t value = odd_value(state, old);
    bool shifts = random_below(state, 2), afresh = random_below(state, 8) == 0;
    size_t step = random_below(state, 2) ? state->records.count : 1 + random_below(state, 3);
    for (size_t i = index; i < state->records.count; i += step) {
        struct cltap_record *record = state->records.items[i];
        if (record->kind != chosen.kind || record->size < offset + width)
            continue;
        uint64_t field = 0;
        memcpy(&field, (char *)record + offset, width);
        field = afresh ? odd_value(state, field) : shifts ? field + value - old : value;
        memcpy((char *)record + offset, &field, width);
    }
}

static void change_bytes(struct mutation *state, size_t index)
{
    union record_buffer buffer = {0};
    const struct cltap_record *record = state->records.items[index];
    size_t head = sizeof(uint64_t);
    memcpy(&buffer, record, record->size);
    size_t size = LLVMFuzzerMutate((uint8_t *)&buffer + head, record->size - head,
                                   MIN(record->size + 64U, sizeof buffer) - head);
    buffer.record.size = MAX(record->size, padded_size(head + size));
    state->records.items[index] = copy_of(state, &buffer.record);
}

static void insert(struct mutation *state, size_t index, const struct cltap_record *record)
{
    (void)APPEND(state->records);
    struct cltap_record **place = state->records.items + index;
    memmove(place + 1, place, (state->records.count - 1 - index) * sizeof(void *));
    *place = copy_of(state, record);
}

/* Makes a command wait for the event of an earlier command, of a later one, or of itself. */
static void add_wait(struct mutation *state, size_t index)
{
    union record_buffer buffer = {0};
    struct cltap_command *command = (void *)&buffer;
    const struct cltap_record *record = state->records.items[index];
    size_t extent = record_extent(record);
    if (record->kind < CLTAP_RECORD_COMMAND || extent > record->size || extent + 8 > sizeof buffer)
        return;
    memcpy(&buffer, record, extent);
    memcpy((char *)&buffer + extent, &(uint32_t){command->event + 2 - random_below(state, 8)}, 4);
    command->wait_count++;
    buffer.record.size = padded_size(extent + sizeof(uint32_t));
    state->records.items[index] = copy_of(state, &buffer.record);
}

static void remove_records(struct mutation *state, size_t index)
{
    size_t after = state->records.count - index;
    size_t length = random_below(state, 4) ? 1 : 1 + random_below(state, after);
    struct cltap_record **place = state->records.items + index;
    memmove(place, place + length, (after - length) * sizeof(void *));
    state->records.count -= length;
}

static void change_header(struct mutation *state)
{
    enum {
        FIRST_WORD = offsetof(struct cltap_header, options) / sizeof(uint32_t),
        WORDS = offsetof(struct cltap_header, spare) / sizeof(uint32_t)
    };
    uint32_t words[sizeof state->header / sizeof(uint32_t)];
    memcpy(words, &state->header, sizeof words);
    uint32_t *word = &words[FIRST_WORD + random_below(state, WORDS - FIRST_WORD)];
    *word = odd_value(state, *word);
    memcpy(&state->header, words, sizeof words);
}

/* The ring's periods, or the pause, begin near the time of a call. */
static void make_ring_or_pause(struct mutation *state, size_t index)
{
    const struct cltap_record *record = state->records.items[index];
    uint64_t ns = record->kind >= CLTAP_RECORD_CALL ? ((const struct cltap_call *)record)->start_ns
                                                    : odd_value(state, state->header.start_ns);
    struct cltap_switch change = {{sizeof change, CLTAP_RECORD_SWITCH, CLTAP_SWITCH_RECORDING},
                                  .at_ns = ns,
                                  .is_on = random_below(state, 2)};
    if (random_below(state, 2)) {
        state->header.options |= CLTAP_OPTION_PAUSED;
        insert(state, index, &change.record);
    } else {
        state->header.options |= CLTAP_OPTION_RING;
        state->periods[random_below(state, 4)] =
            (struct cltap_period){ns, change.is_on ? UINT64_MAX : odd_value(state, ns)};
    }
}

static void change_something(struct mutation *state)
{
    size_t index = pick(state);
    struct cltap_thread thread = {{sizeof thread, CLTAP_RECORD_THREAD, 0},
                                  .id = random_below(state, 4)};
    switch (random_below(state, 16)) {
    case 0:
        change_header(state);
        break;
    case 1:
        state->header.request = rand_r(&state->seed);
        state->header.exit_status = rand_r(&state->seed);
        state->header.run_status = rand_r(&state->seed);
        break;
    case 2:
        insert(state, index, &thread.record);
        break;
    case 3:
        insert(state, random_below(state, state->records.count), state->records.items[index]);
        break;
    case 4:
        for (size_t count = random_below(state, MAX_REPEATS); count > 0; count--)
            insert(state, index, state->records.items[index]);
        break;
    case 5:
    case 6:
        remove_records(state, index);
        break;
    case 7:
        change_bytes(state, index);
        break;
    case 8:
        add_wait(state, index);
        break;
    case 9:
        make_ring_or_pause(state, index);
        break;
    default:
        change_field(state, index);
    }
}

static size_t write_trace(struct mutation *state, uint8_t *data, size_t max_size)
{
    static const struct cltap_thread first = {{sizeof first, CLTAP_RECORD_THREAD, 0}, .id = 1};
    FILE *out = fmemopen(data, max_size, "r+");
    struct trace_writer writer = writer_begin(out);
    if (!state->records.count || state->records.items[0]->kind != CLTAP_RECORD_THREAD)
        writer_add(&writer, &first.record);
    EACH (record, state->records)
        if (writer.size + (*record)->size + (size_t)2 * CLTAP_BLOCK_SIZE <= max_size)
            writer_add(&writer, *record);
    writer_end(&writer, &state->header);
    fclose(out);
    memcpy(data + sizeof state->header, state->periods, sizeof state->periods);
    return MIN(writer.size, max_size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    struct mutation state = {.seed = seed, .pool = pool_create()};
    struct trace_file file = {.bytes = data, .size = size};
    struct record_walk walk = walk_file(&file);
    bool by_records = random_below(&state, 16);
    for (const struct cltap_record *record; by_records && (record = next_record(&walk));)
        *APPEND(state.records) = copy_of(&state, record);
    if (state.records.count) {
        memcpy(&state.header, data, sizeof state.header);
        memcpy(state.periods, data + sizeof state.header, sizeof state.periods);
        for (int changes = 1 + random_below(&state, 2); changes && state.records.count; changes--)
            change_something(&state);
        size = write_trace(&state, data, max_size);
    } else {
        size = LLVMFuzzerMutate(data, size, max_size);
    }
    free(state.records.items);
    pool_destroy(state.pool);
    return size;
}
