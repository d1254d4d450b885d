#include "report/base/numbers.h"
#include "report/base/text.h"
#include "report/trace/columns.h"
#include "report/trace/container.h"
#include "report/trace/files.h"
#include "report/trace/format1.h"
#include "report/trace/input_limits.h"
#include "report/trace/intervals.h"
#include "report/trace/pack_format.h"
#include "report/trace/process.h"

#include <errno.h>
#include <fnmatch.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zstd.h>

#define FOREIGN "it is compressed with zstd, but is not a pack; make one with 'cltap pack'"
#define CORRUPT "the pack is corrupt; have it sent again, as a binary file"
#define NOT_OURS "; 'cltap pack' makes no such file, so ask for a new one"

/* Each process is unpacked into a scratch file and mapped, so memory does not grow with the pack.
 */
struct unpacking {
    struct trace *trace;
    const char *problem;
    uint64_t record_bytes_allowed;
    json_int_t promised_processes;
    struct trace_file process;
    bool is_format1;            /* of `process` */
    struct trace_writer writer; /* of `process`; `out` is NULL between processes */
};

bool looks_like_pack(int descriptor)
{
    uint32_t magic;
    return pread(descriptor, &magic, sizeof magic, 0) == sizeof magic && magic == ZSTD_MAGICNUMBER;
}

static const char *bomb_problem(struct pool *pool)
{
    return pool_printf(pool,
                       "it unfolds to over the limit of %llu MiB plus %d times its size" NOT_OURS,
                       PACK_ALLOWANCE_BYTES / MEBIBYTE, MAX_PACK_EXPANSION);
}

static const char *scratch_problem(struct pool *pool)
{
    return pool_printf(pool, "it cannot be unpacked in %s: %s; set TMPDIR to a folder with room",
                       scratch_folder(), strerror(errno));
}

static void read_manifest(struct unpacking *state, const char *text, size_t size)
{
    struct pool *pool = state->trace->pool;
    json_t *manifest = json_loadb(text, size, 0, NULL);
    const char *format = json_string_value(json_object_get(manifest, "format"));
    json_int_t schema = json_integer_value(json_object_get(manifest, "schema"));
    state->promised_processes = json_integer_value(json_object_get(manifest, "processes"));
    const char *key_id = json_string_value(json_object_get(manifest, "key"));
    state->trace->key_id = key_id ? pool_printf(pool, "%s", key_id) : NULL;
    if (!format || strcmp(format, PACK_FORMAT_NAME) != 0)
        state->problem = FOREIGN;
    else if (schema > PACK_SCHEMA)
        state->problem = pool_printf(
            pool, "it is in pack format %lld, and this cltap reads up to %d; use a newer cltap",
            schema, PACK_SCHEMA);
    else if (state->promised_processes > MAX_PROCESSES)
        state->problem =
            pool_printf(pool, "it holds over the limit of %d processes" NOT_OURS, MAX_PROCESSES);
    else if (schema < 1 || state->promised_processes < 1)
        state->problem = CORRUPT;
    json_decref(manifest);
}

static void read_calibration(struct unpacking *state, const char *text, size_t size)
{
    state->trace->calibration = obstack_copy0(&state->trace->pool->stack, text, size);
}

static void read_sites(struct unpacking *state, const char *text, size_t size)
{
    state->trace->packed_symbols = obstack_copy0(&state->trace->pool->stack, text, size);
}

static void read_losses(struct unpacking *state, const char *text, size_t size)
{
    struct trace *trace = state->trace;
    char *rest = obstack_copy0(&trace->pool->stack, text, size);
    for (char *line; trace->losses.count < MAX_PROCESSES && (line = strsep(&rest, "\n"));)
        if (*line)
            *APPEND(trace->losses) = printable_text(trace->pool, line);
}

static void end_process(struct unpacking *state)
{
    if (!state->writer.out)
        return;
    if (!state->problem) {
        if (adopt_written_file(&state->process, &state->writer)) {
            limit_intervals_to_switches(&state->process);
            *APPEND(state->trace->files) = state->process;
        } else {
            state->problem = scratch_problem(state->trace->pool);
        }
    }
    writer_abandon(&state->writer);
    fclose(state->writer.out);
    state->writer.out = NULL;
}

static void read_header(struct unpacking *state, const char *bytes, size_t size)
{
    struct pool *pool = state->trace->pool;
    end_process(state);
    if (state->problem)
        return;
    struct packed_process packed = {0};
    memcpy(&packed.header, bytes, MIN(size, sizeof packed.header));
    state->is_format1 = packed.header.version == 1;
    size_t header_size = state->is_format1 ? FORMAT1_HEADER_SIZE : sizeof packed.header;
    size_t name_offset = header_size + sizeof packed - sizeof packed.header;
    bool is_expected = (json_int_t)state->trace->files.count < state->promised_processes;
    state->problem =
        size >= name_offset && is_expected ? header_problem(pool, &packed.header) : CORRUPT;
    if (state->problem)
        return;
    memcpy(&packed.flags, bytes + header_size, sizeof packed.flags);
    if (state->is_format1)
        format1_upgrade_header(&packed.header);
    state->process = (struct trace_file){.name = printable_text(pool, bytes + name_offset),
                                         .header = packed.header,
                                         .resident.trace = state->trace,
                                         .running = packed.flags & PACKED_RUNNING,
                                         .damaged = packed.flags & PACKED_DAMAGED};
    FILE *scratch = open_scratch_file();
    if (!scratch) {
        state->problem = scratch_problem(pool);
        return;
    }
    state->writer = writer_begin(scratch);
}

static void read_segment(struct unpacking *state, const char *bytes, size_t size)
{
    if (!state->writer.out) {
        state->problem = CORRUPT;
        return;
    }
    struct column_decoder *decoder = decoder_create((const unsigned char *)bytes, size);
    for (const struct cltap_record *record; !state->problem && (record = decoder_next(decoder));) {
        if (state->is_format1)
            state->process.damaged |= !format1_add_record(&state->writer, record);
        else
            writer_add(&state->writer, record);
        if (state->writer.failed)
            state->problem = scratch_problem(state->trace->pool);
        else if (__builtin_sub_overflow(state->record_bytes_allowed, record->size,
                                        &state->record_bytes_allowed))
            state->problem = bomb_problem(state->trace->pool);
    }
    if (!decoder_destroy(decoder) && !state->problem)
        state->problem = CORRUPT;
}

static void read_damaged(struct unpacking *state, const char *bytes, size_t size)
{
    (void)bytes;
    (void)size;
    state->process.damaged = true;
}

struct member_kind {
    const char *pattern;
    size_t limit;
    void (*read)(struct unpacking *state, const char *bytes, size_t size);
};

static const struct member_kind manifest_kind = {PACK_MANIFEST, MAX_MANIFEST_BYTES, read_manifest};
static const struct member_kind later_kinds[] = {
    {PACK_CALIBRATION, MAX_CALIBRATION_BYTES, read_calibration},
    {PACK_SITES, MAX_PACK_TEXT_BYTES, read_sites},
    {PACK_LOSSES, MAX_PACK_TEXT_BYTES, read_losses},
    {PACK_HEADER_PATTERN, sizeof(struct packed_process) + PATH_MAX, read_header},
    {PACK_SEGMENT_PATTERN, MAX_SEGMENT_BYTES, read_segment},
    {PACK_DAMAGED_PATTERN, 0, read_damaged},
};

static void read_member(struct unpacking *state, struct container_reader *reader,
                        const struct member_kind *kind)
{
    size_t size;
    char *bytes = container_read(reader, kind->limit, &size);
    if (bytes)
        kind->read(state, bytes, size);
    free(bytes);
}

/* Members of other names are for later versions. */
static void read_members(struct unpacking *state, struct container_reader *reader)
{
    const char *name = container_next(reader);
    if (!name || strcmp(name, manifest_kind.pattern) != 0) {
        state->problem = FOREIGN;
        return;
    }
    read_member(state, reader, &manifest_kind);
    while (!state->problem && (name = container_next(reader))) {
        for (size_t i = 0; i < COUNT_OF(later_kinds); i++) {
            if (fnmatch(later_kinds[i].pattern, name, FNM_PATHNAME) == 0) {
                read_member(state, reader, &later_kinds[i]);
                break;
            }
        }
    }
    end_process(state);
}

const char *pack_read(struct trace *trace, int descriptor)
{
    uint64_t limit = unfolding_limit(lseek(descriptor, 0, SEEK_END));
    struct unpacking state = {.trace = trace, .record_bytes_allowed = limit};
    struct container_reader *reader = container_open(descriptor, limit);
    trace->packed_symbols = "";
    read_members(&state, reader);
    switch (container_close(reader)) {
    case CONTAINER_CUT_OFF:
        return "the pack is cut off; have it sent again";
    case CONTAINER_CORRUPT:
        return state.promised_processes ? CORRUPT
                                        : "it is not a pack, or is corrupt; have one made with "
                                          "'cltap pack' and sent as a binary file";
    case CONTAINER_BOMB:
        return bomb_problem(trace->pool);
    case CONTAINER_LARGE_MEMBER:
        return "a part of it is over the limit for its kind" NOT_OURS;
    case CONTAINER_ODD_MEMBER:
        return "it holds a link, a special file or a path that leads outside it" NOT_OURS;
    case CONTAINER_SOUND:
        break;
    }
    bool is_short = (json_int_t)trace->files.count != state.promised_processes;
    return state.problem ? state.problem : is_short ? CORRUPT : NULL;
}
