/* While a thread is paused its calls still pass through the taps, which keep track of objects and
 * hide cltap, but their records go to scratch. Definitions are held back, and those of things that
 * still live are written when the recording goes on. Stamps are written, as only commands that were
 * recorded have any.
 */
#include "interpose/trace/partial.h"

#include <stdlib.h>

#include "interpose/base/functions.h"
#include "interpose/base/locks.h"
#include "interpose/base/settings.h"
#include "interpose/base/system.h"
#include "interpose/trace/definitions.h"
#include "interpose/trace/folder.h"
#include "interpose/trace/ring.h"
#include "interpose/trace/writer.h"

atomic_bool trace_is_partial;

/* Of the process, under LOCK_DEFINITIONS. Each writer follows at its thread's next call. */
static bool is_paused;

/* `cltap start` writes the folder's switch and then each header, and we go the other way round. So
 * a process that starts meanwhile sees one or the other.
 */
static void ask_for_first_state(void)
{
    char state[sizeof CLTAP_SWITCH_OFF];
    bool is_told = read_file(state, sizeof state, "%s/" CLTAP_SWITCH_FILE, run_folder());
    if (is_told ? strcmp(state, CLTAP_SWITCH_OFF) == 0 : settings.paused)
        trace_ask_first_state(CLTAP_ASKED_TO_STOP);
}

void partial_begin(uint64_t start_ns)
{
    if (!trace_has_room)
        return;
    ring_begin(start_ns);
    trace_is_partial = ring_chunk_size;
    if (ring_chunk_size)
        trace_add_option(CLTAP_OPTION_RING);
    ask_for_first_state();
}

static bool keeps_definitions(void)
{
    return ring_chunk_size || is_paused;
}

static bool outlasts_its_moment(struct cltap_record head)
{
    return cltap_is_definition(head.kind) || head.kind == CLTAP_RECORD_SWITCH ||
           (head.kind == CLTAP_RECORD_SCOPE && head.detail == CLTAP_SCOPE_TEST);
}

static void note_wide_stamps(const struct cltap_wide_stamps *stamps)
{
    if (stamps->end > stamps->start && stamps->end - stamps->start > PEEK(ring_slow_ns))
        ring_note_slow_command(stamps->event, stamps->end - stamps->start);
}

bool partial_admits(struct writer *writer, struct cltap_record head, const void *record)
{
    if (head.kind == CLTAP_RECORD_WIDE_STAMPS)
        note_wide_stamps(record);
    if (!outlasts_its_moment(head))
        return !writer->is_paused || head.kind == CLTAP_RECORD_STAMPS ||
               head.kind == CLTAP_RECORD_WIDE_STAMPS;
    lock(LOCK_DEFINITIONS);
    if (keeps_definitions())
        definitions_keep(head, record);
    bool is_held_back = is_paused && writer->is_paused;
    unlock(LOCK_DEFINITIONS);
    return !is_held_back;
}

/* Builds and set-up are slow by nature. They rank last, or start-up would crowd out the rest. */
static void note_slow_call(const struct cltap_call *call, uint64_t duration_ns)
{
    enum cltap_role role = function_role(call->function);
    bool is_expected = role == CLTAP_ROLE_BUILD || role == CLTAP_ROLE_SETUP;
    ring_note_slow_call(call->start_ns, is_expected ? settings.keep_slow : duration_ns);
}

void partial_note_call(const struct cltap_call *call, uint64_t end_ns)
{
    if (!PEEK(trace_has_room)) /* the record lies in scratch, and others may have overwritten it */
        return;
    const struct cltap_argument *argument = (const struct cltap_argument *)call;
    if (call->record.kind == CLTAP_RECORD_ARGUMENT && call->result == 0 && argument->kernel) {
        lock(LOCK_DEFINITIONS);
        if (keeps_definitions())
            definitions_keep(call->record, call);
        unlock(LOCK_DEFINITIONS);
    }
    if (UNLIKELY(end_ns - call->start_ns > PEEK(ring_slow_ns)) && !trace_is_asked_to_stop())
        note_slow_call(call, end_ns - call->start_ns);
}

void partial_note_destroyed(uint32_t object)
{
    lock(LOCK_DEFINITIONS);
    definitions_forget(object);
    unlock(LOCK_DEFINITIONS);
}

/* Writes the records and frees them. It is done outside the lock, as a new chunk may take long. */
static void restate(struct writer *writer, char *records, size_t size)
{
    for (size_t offset = 0; offset < size;) {
        const struct cltap_record *record = (const struct cltap_record *)(records + offset);
        writer_put(writer, record->kind, record->detail, record, record->size);
        offset += record->size;
    }
    free(records);
}

static void restate_range(struct writer *writer)
{
    if (writer->range.at_ns)
        writer_put(writer, CLTAP_RECORD_SCOPE, CLTAP_SCOPE_RANGE, &writer->range,
                   sizeof writer->range);
}

static void begin_period(struct writer *writer)
{
    size_t size;
    ring_add_period();
    lock(LOCK_DEFINITIONS);
    uint64_t begin_ns = clock_ask(&writer->clock);
    char *records = definitions_copy(&size);
    unlock(LOCK_DEFINITIONS);
    writer->is_beginning_period = true;
    restate(writer, records, size);
    writer->is_beginning_period = false;
    ring_list_period(begin_ns);
}

/* While one thread begins a period, others that have just got a chunk wait for it. If they wrote on
 * while it was off its core, no period could be retired, and the ring would have to grow.
 */
void partial_open_chunk(struct writer *writer)
{
    if (!ring_chunk_size)
        return;
    restate_range(writer);
    if (!ring_needs_new_period() || writer->is_beginning_period)
        return;
    lock(LOCK_PERIOD);
    if (ring_needs_new_period())
        begin_period(writer);
    unlock(LOCK_PERIOD);
}

void partial_switch(struct writer *writer)
{
    const struct cltap_record head = {sizeof(struct cltap_switch), CLTAP_RECORD_SWITCH,
                                      CLTAP_SWITCH_RECORDING};
    char *records = NULL;
    size_t size = 0;
    begin_own_time(writer);
    lock(LOCK_DEFINITIONS);
    bool stops = trace_is_asked_to_stop(), is_first = stops != is_paused;
    struct cltap_switch change = {head, .at_ns = writer->clock.latest_ns, .is_on = !stops};
    trace_is_partial = true;
    is_paused = stops;
    if (is_first && !stops)
        records = definitions_copy(&size);
    if (is_first && ring_chunk_size)
        definitions_keep(head, &change);
    else if (is_first)
        definitions_clear();
    unlock(LOCK_DEFINITIONS);

    writer->is_paused = stops;
    writer->open_poll = NULL;
    if (is_first) {
        trace_add_option(CLTAP_OPTION_PAUSED);
        restate(writer, records, size);
        writer_put(writer, head.kind, head.detail, &change, sizeof change);
    }
    if (!stops)
        restate_range(writer);
}

void partial_after_fork(void)
{
    trace_is_partial = is_paused = false;
    ring_after_fork();
    definitions_after_fork();
}
