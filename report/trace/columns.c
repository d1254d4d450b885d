/* Records compress badly as they lie, since each has a new time. But a loop's records differ from
 * one turn to the next in only a few words, and those by much the same each time:
 *
 *                  start     end   bytes  queue
 *     a write       1000    1040      64      1
 *     the next      1100    1141      64      1      as steps: 60 after the last end, 41 long
 *     and the next  1201    1243      64      1      as steps: 60, 42; only one word changed, by 1
 *
 * So times and event ids become steps. Each record is then compared with a *row*: the last record
 * of its kind from its site. A mask says which words changed, and each difference goes to a
 * *column*, a list of bytes for that word of that kind of record. zstd then finds long runs of like
 * bytes.
 */
#include "report/trace/columns.h"

#include "cltap/short_forms.h"
#include "report/base/errors.h"
#include "report/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    GROUPS = 64,
    /* So many 32-bit words of a record are compared with its row. The rest are stored as they are.
     */
    ROW_WORDS = 32,
    ROWS = 256,
    /* Kinds share GROUPS sets of columns. A set has a slot for each of those words, and these
     * three.
     */
    ROW_SLOT = ROW_WORDS,
    MASK_SLOT,
    TAIL_SLOT,
    SLOTS,
    /* A slot has two columns, since a number's first byte is mostly noise and its others are not.
     */
    KIND_COLUMN = GROUPS * SLOTS * 2,
    COLUMNS,
};

/* What both directions remember of the records so far. */
struct history {
    struct row {
        uint32_t words[ROW_WORDS];
        uint32_t mask; /* of the words that changed last time */
    } rows[ROWS];
    uint64_t call_end, device_queued, device_end;
    uint32_t command_event, stamped_event;
};

union record_fields {
    union record_buffer buffer;
    uint32_t words[CLTAP_MAX_RECORD_SIZE / sizeof(uint32_t)];
    struct cltap_record record;
    struct cltap_call call;
    struct cltap_command command;
    struct cltap_stamps stamps;
};

struct column_entry {
    uint32_t column, size;
};

struct column {
    unsigned char *next, *limit, *start;
};

struct column_encoder {
    struct history history;
    struct column columns[COLUMNS];
    union record_fields fields;
};

struct column_decoder {
    struct history history;
    struct {
        const unsigned char *next;
        size_t left;
    } columns[COLUMNS];
    union record_fields fields;
    bool corrupt;
};

static size_t column_of(uint8_t kind, size_t slot)
{
    size_t group = (kind / 32 * 16 + kind % 16) % GROUPS;
    return 2 * (group * SLOTS + slot);
}

/* Strings, build ids and hashes have no useful differences, and strings should stay searchable. */
static size_t compared_words(const struct cltap_record *record)
{
    bool is_opaque = record->kind == CLTAP_RECORD_TEXT || record->kind == CLTAP_RECORD_MODULE ||
                     record->kind == CLTAP_RECORD_HASH;
    return MIN(record->size / sizeof(uint32_t), is_opaque ? 2U : ROW_WORDS);
}

enum recoding { TO_RELATIVE, TO_ABSOLUTE };

/* Subtracts or adds a base, and gives the field's absolute value either way. */
#define REBASE(field, base)                                                                        \
    (way == TO_ABSOLUTE ? (field) += (base) : (typeof(field))(((field) -= (base)) + (base)))

static inline void rebase_stamps(struct history *history, struct cltap_stamps *stamps,
                                 enum recoding way)
{
    history->stamped_event = REBASE(stamps->event, history->stamped_event);
    history->device_queued = REBASE(stamps->queued, history->device_queued);
    /* A command starts once it is submitted and the one before it has ended. */
    uint64_t free_after = history->device_end - history->device_queued;
    uint32_t ready = MAX(free_after <= UINT32_MAX ? free_after : 0, stamps->submit_after);
    uint32_t start = REBASE(stamps->start_after, ready);
    history->device_end = history->device_queued + REBASE(stamps->end_after, start);
}

/* Times and event ids only ever grow, but the steps between them repeat. */
static inline void rebase(struct history *history, union record_fields *fields, enum recoding way)
{
    struct cltap_record record = fields->record;
    if (record.kind >= CLTAP_RECORD_CALL && record.size >= sizeof fields->call) {
        uint64_t start = REBASE(fields->call.start_ns, history->call_end);
        history->call_end = REBASE(fields->call.end_ns, start);
    }
    if (record.kind >= CLTAP_RECORD_COMMAND && record.size >= sizeof fields->command)
        history->command_event = REBASE(fields->command.event, history->command_event);
    if (record.kind == CLTAP_RECORD_STAMPS && record.size >= sizeof fields->stamps)
        rebase_stamps(history, &fields->stamps, way);
}

struct column_encoder *encoder_create(void)
{
    return NEW_ARRAY(struct column_encoder, 1);
}

void encoder_destroy(struct column_encoder *encoder)
{
    for (size_t column = 0; column < COLUMNS; column++)
        free(encoder->columns[column].start);
    free(encoder);
}

__attribute__((cold, noinline)) static void grow(struct column *column, size_t more)
{
    size_t size = column->next - column->start, room = 2 * (size + more);
    if (!(column->start = realloc(column->start, room)))
        fail("out of memory");
    column->next = column->start + size;
    column->limit = column->start + room;
}

static inline unsigned char *take_room(struct column *column, size_t size)
{
    if (__builtin_expect((size_t)(column->limit - column->next) < size, 0))
        grow(column, size);
    return (column->next += size) - size;
}

static inline void put_number(struct column *column, uint32_t number)
{
    for (struct column *to = column;; to = column + 1, number >>= 7) {
        *take_room(to, 1) = (number & 0x7f) | (number > 0x7f ? 0x80 : 0);
        if (number <= 0x7f)
            return;
    }
}

/* Returns the word's bit of the mask. `slots` are the columns of the record's kind. */
static inline uint32_t put_word(struct column *slots, struct row *row, size_t index, uint32_t word)
{
    uint32_t difference = word - row->words[index];
    if (!difference)
        return 0;
    row->words[index] = word;
    put_number(slots + 2 * index, difference << 1 ^ -(difference >> 31));
    return 1U << index;
}

/* Two words at once, since most are as they were. */
static inline uint32_t put_pair(struct column *slots, struct row *row, size_t index, uint64_t pair)
{
    if (pair == cltap_word_at(row->words, index * sizeof(uint32_t)))
        return 0;
    return put_word(slots, row, index, pair) | put_word(slots, row, index + 1, pair >> 32);
}

/* A call is most like the last one from its site. */
static uint8_t choose_row(const struct cltap_record *record)
{
    uint32_t site = record->kind >= CLTAP_RECORD_CALL ? cltap_subject_of(record) : 0;
    return (record->kind + 13 * site) % ROWS;
}

void encoder_add(struct column_encoder *encoder, const struct cltap_record *record)
{
    uint8_t kind = record->kind, row_number = choose_row(record);
    struct column *slots = &encoder->columns[column_of(kind, 0)];
    struct row *row = &encoder->history.rows[row_number];
    size_t size = record->size, compared = compared_words(record), index = 0;
    uint32_t mask = 0;
    /* Only the words that rebasing changes are copied. */
    size_t rebased = kind >= CLTAP_RECORD_COMMAND ? offsetof(struct cltap_command, object)
                                                  : sizeof(struct cltap_call);
    if ((kind >= CLTAP_RECORD_CALL || kind == CLTAP_RECORD_STAMPS) &&
        size >= sizeof(struct cltap_call)) {
        union record_fields *fields = memcpy(&encoder->fields, record, sizeof(struct cltap_call));
        rebased = MIN(rebased, size);
        if (rebased > sizeof(struct cltap_call))
            memcpy(&fields->command.event, &((const struct cltap_command *)record)->event,
                   sizeof(uint64_t));
        rebase(&encoder->history, fields, TO_RELATIVE);
#pragma GCC unroll 10
        for (; index < rebased / sizeof(uint32_t); index++)
            mask |= put_word(slots, row, index, fields->words[index]);
    }
    for (; index < compared; index += 2)
        mask |= put_pair(slots, row, index, cltap_word_at(record, index * sizeof(uint32_t)));
    *take_room(&encoder->columns[KIND_COLUMN], 1) = kind;
    *take_room(slots + (size_t)2 * ROW_SLOT, 1) = row_number;
    put_number(slots + (size_t)2 * MASK_SLOT, mask ^ row->mask);
    row->mask = mask;
    size_t done = compared * sizeof(uint32_t);
    if (done < size)
        memcpy(take_room(slots + (size_t)2 * TAIL_SLOT, size - done), (const char *)record + done,
               size - done);
}

unsigned char *encoder_take_segment(struct column_encoder *encoder, size_t *size)
{
    *size = 0;
    for (struct column *column = encoder->columns; column < encoder->columns + COLUMNS; column++)
        if (column->next != column->start)
            *size += sizeof(struct column_entry) + (column->next - column->start);
    unsigned char *segment = NEW_ARRAY(unsigned char, *size), *end = segment;
    for (struct column *column = encoder->columns; column < encoder->columns + COLUMNS; column++) {
        struct column_entry entry = {column - encoder->columns, column->next - column->start};
        if (entry.size == 0)
            continue;
        end = mempcpy(end, &entry, sizeof entry);
        end = mempcpy(end, column->start, entry.size);
        column->next = column->start;
    }
    encoder->history = (struct history){0};
    return segment;
}

struct column_decoder *decoder_create(const unsigned char *segment, size_t size)
{
    struct column_decoder *decoder = NEW_ARRAY(struct column_decoder, 1);
    struct column_entry entry;
    while (size >= sizeof entry) {
        memcpy(&entry, segment, sizeof entry);
        if (entry.column >= COLUMNS || entry.size > size - sizeof entry)
            break;
        decoder->columns[entry.column].next = segment + sizeof entry;
        decoder->columns[entry.column].left = entry.size;
        segment += sizeof entry + entry.size;
        size -= sizeof entry + entry.size;
    }
    decoder->corrupt = size != 0;
    return decoder;
}

static inline unsigned char take_byte(struct column_decoder *decoder, size_t column)
{
    if (decoder->columns[column].left == 0) {
        decoder->corrupt = true;
        return 0;
    }
    decoder->columns[column].left--;
    return *decoder->columns[column].next++;
}

static inline uint32_t take_number(struct column_decoder *decoder, size_t column)
{
    uint32_t byte = take_byte(decoder, column), number = byte & 0x7f;
    for (int shift = 7; byte & 0x80 && shift < 32; shift += 7) {
        byte = take_byte(decoder, column + 1);
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

const struct cltap_record *decoder_next(struct column_decoder *decoder)
{
    if (decoder->corrupt || decoder->columns[KIND_COLUMN].left == 0)
        return NULL;
    uint8_t kind = take_byte(decoder, KIND_COLUMN);
    struct row *row = &decoder->history.rows[take_byte(decoder, column_of(kind, ROW_SLOT))];
    row->mask ^= take_number(decoder, column_of(kind, MASK_SLOT));
    for (uint32_t mask = row->mask; mask; mask &= mask - 1) {
        int i = __builtin_ctz(mask);
        uint32_t number = take_number(decoder, column_of(kind, i));
        row->words[i] += number >> 1 ^ -(number & 1);
    }
    union record_fields *fields = memcpy(&decoder->fields, row->words, sizeof row->words);
    const struct cltap_record *record = &fields->record;
    decoder->corrupt |= record->kind != kind || record->size == 0 ||
                        record->size % sizeof(uint64_t) || record->size > sizeof *fields;
    if (decoder->corrupt)
        return NULL;
    for (size_t i = compared_words(record) * sizeof(uint32_t); i < record->size; i++)
        ((unsigned char *)fields)[i] = take_byte(decoder, column_of(kind, TAIL_SLOT));
    rebase(&decoder->history, fields, TO_ABSOLUTE);
    return decoder->corrupt ? NULL : record;
}

bool decoder_destroy(struct column_decoder *decoder)
{
    bool whole = !decoder->corrupt;
    for (size_t column = 0; column < COLUMNS; column++)
        whole &= decoder->columns[column].left == 0;
    free(decoder);
    return whole;
}
