/* A pack is written in one pass over the trace. Each file is cut into *pieces* of whole chunks,
 * which threads encode side by side (trace/columns.h). The results are added in order, as
 * *segments*:
 *
 *     manifest.json
 *     processes/1/header, processes/1/1.columns, processes/1/2.columns, processes/2/header...
 *     calibration.json, losses.txt, sites.tsv
 *
 * The last three come last because the pass finds which devices and call sites they must cover.
 */
#include "report/pack/pack.h"

#include "cltap/version.h"
#include "report/base/errors.h"
#include "report/base/parallel.h"
#include "report/base/progress.h"
#include "report/base/text.h"
#include "report/pack/inventory.h"
#include "report/pack/redact.h"
#include "report/symbols/names.h"
#include "report/symbols/site_table.h"
#include "report/trace/columns.h"
#include "report/trace/container.h"
#include "report/trace/input_limits.h"
#include "report/trace/pack_format.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* A segment ends after this many bytes of records. Even at worst, their columns then stay well
 * within MAX_SEGMENT_BYTES.
 */
#define SEGMENT_BYTES (8 * MEBIBYTE)

/* RECORD_BYTES is the usual size of a record in a file, to judge whether threads are worth
 * starting.
 */
enum { PIECE_BYTES = 2 << 20, PIECES_AT_ONCE = 8, RECORD_BYTES = 20 };

struct segment {
    unsigned char *bytes;
    size_t size;
};

struct piece {
    struct record_walk walk;
    bool is_first; /* of its file */
    struct column_encoder *encoder;
    ARRAY(struct segment) segments;
    ARRAY(const struct cltap_record *) definitions; /* for the inventory */
    uint64_t commands, record_bytes;
};

struct packing {
    struct trace *trace;
    const struct pack_options *options;
    struct inventory inventory;
    struct symbols *symbols;
    struct pool *pool;
    struct container_writer *container;
    struct piece pieces[PIECES_AT_ONCE];
    size_t segment_count; /* of the current process */
    uint64_t commands, record_bytes;
    bool refused;
};

static void add_text(struct packing *state, const char *name, size_t limit,
                     void (*write_text)(struct packing *, FILE *))
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out)
        write_text(state, out);
    if (!out || fclose(out) != 0)
        fail("out of memory");
    if (size > limit) {
        complain("cannot pack: %s would be over the limit of %zu MiB; pack fewer processes at once",
                 name, limit >> 20);
        state->refused = true;
    } else if (size) {
        container_add(state->container, name, text, size);
    }
    free(text);
}

static void write_manifest(struct packing *state, FILE *out)
{
    json_t *manifest =
        json_pack("{s:s, s:i, s:s, s:I}", "format", PACK_FORMAT_NAME, "schema", PACK_SCHEMA,
                  "cltap", CLTAP_VERSION, "processes", (json_int_t)state->trace->files.count);
    if (state->options->key && key_id(state->options->key))
        json_object_set_new(manifest, "key", json_string(key_id(state->options->key)));
    json_dumpf(manifest, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(manifest);
}

static bool has_device(struct packing *state, const char *name)
{
    EACH (text, state->inventory.texts)
        if (text->field == CLTAP_TEXT_DEVICE_NAME &&
            strcmp(printable_text(state->pool, text->text), name) == 0)
            return true;
    return false;
}

static void write_calibration(struct packing *state, FILE *out)
{
    struct calibration used = {0};
    struct calibration known = state->options->calibration;
    EACH (device, known.devices)
        if (has_device(state, device->name))
            *APPEND(used.devices) = *device;
    if (used.devices.count)
        calibration_write(&used, out);
    free(used.devices.items);
}

static void write_losses(struct packing *state, FILE *out)
{
    struct name_key *key = state->options->key;
    EACH (loss, state->trace->losses) {
        if (key)
            fprintf(out, "A file could not be read and was left out (%s in the sender's key).\n",
                    key_replace(key, "loss", *loss));
        else
            fprintf(out, "%s\n", *loss);
    }
}

static void write_module(struct packing *state, const struct inventory_module *module, FILE *out)
{
    struct symbols *symbols = state->symbols;
    struct name_key *key = state->options->key;
    const struct module_identity *identity = &module->identity;
    struct site_table_module entry = {
        .build_id = build_id_text(state->pool, identity->build_id, identity->build_id_size),
        .path = key ? redact_module_path(key, identity->path)
                    : printable_text(state->pool, identity->path),
        .state = symbols_module_state(symbols, identity)};
    site_table_write_module(out, &entry);
    for (size_t call = 0; call < module->return_addresses.count; call++) {
        uint64_t address = module->return_addresses.items[call];
        struct location locations[MAX_INLINED_LOCATIONS];
        size_t count = symbols_resolve(symbols, identity, address, locations);
        for (size_t i = 0; i < count; i++) {
            if (key)
                redact_location(key, &locations[i]);
            site_table_write_call(out, address, &locations[i]);
        }
    }
}

static void write_sites(struct packing *state, FILE *out)
{
    EACH (module, state->inventory.modules)
        write_module(state, module, out);
}

static void add_member(struct packing *state, size_t process, const char *name, const void *bytes,
                       size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "processes/%zu/%s", process, name);
    container_add(state->container, path, bytes, size);
}

static void add_header(struct packing *state, const struct trace_file *file, size_t number)
{
    struct name_key *key = state->options->key;
    const char *name = key ? key_replace(key, "process", file->name) : file->name;
    size_t size = sizeof(struct packed_process) + strlen(name) + 1;
    struct packed_process *packed = pool_zeroed(state->pool, 1, size);
    packed->header = file->header;
    packed->flags = (file->running ? PACKED_RUNNING : 0) | (file->damaged ? PACKED_DAMAGED : 0);
    memcpy(packed->file_name, name, strlen(name) + 1);
    if (key)
        redact_header(key, &packed->header);
    add_member(state, number, "header", packed, size);
}

static void end_segment(struct piece *piece)
{
    struct segment *segment = APPEND(piece->segments);
    segment->bytes = encoder_take_segment(piece->encoder, &segment->size);
}

/* Runs on several threads, so it changes only its own piece. The exception is the key: with one,
 * the pieces are encoded in turn.
 */
static void encode_piece(void *context, size_t index)
{
    struct packing *state = context;
    struct piece *piece = &state->pieces[index];
    struct name_key *key = state->options->key;
    size_t filled = 0;
    union record_buffer buffer;
    for (const struct cltap_record *record; (record = next_record(&piece->walk));) {
        piece->commands += record->kind >= CLTAP_RECORD_COMMAND;
        if (record->kind >= CLTAP_RECORD_TEXT && record->kind <= CLTAP_RECORD_SITE)
            *APPEND(piece->definitions) = record;
        if (key && !(record = redact_record(key, record, &buffer)))
            continue;
        encoder_add(piece->encoder, record);
        piece->record_bytes += record->size;
        if ((filled += record->size) >= SEGMENT_BYTES) {
            end_segment(piece);
            filled = 0;
        }
    }
    if (filled)
        end_segment(piece);
}

static void add_piece(struct packing *state, struct piece *piece)
{
    struct trace_file *file = piece->walk.file;
    size_t process = file - state->trace->files.items + 1;
    if (piece->is_first) {
        add_header(state, file, process);
        state->segment_count = 0;
    }
    EACH (definition, piece->definitions)
        inventory_add_definition(&state->inventory, *definition);
    EACH (segment, piece->segments) {
        add_member(state, process, pool_printf(state->pool, "%zu.columns", ++state->segment_count),
                   segment->bytes, segment->size);
        free(segment->bytes);
    }
    state->commands += piece->commands;
    state->record_bytes += piece->record_bytes;
    free(piece->definitions.items);
    free(piece->segments.items);
    if (piece->walk.end < file->size)
        return;
    inventory_end_file(&state->inventory);
    /* Most damage shows only in the walk, after the header has gone. */
    if (file->damaged)
        add_member(state, process, "damaged", "", 0);
}

static void add_processes(struct packing *state)
{
    struct column_encoder *encoders[PIECES_AT_ONCE];
    for (size_t i = 0; i < PIECES_AT_ONCE; i++)
        encoders[i] = encoder_create();
    uint64_t all_bytes = 0, done_bytes = 0;
    EACH (file, state->trace->files)
        all_bytes += file->size;
    struct trace_file *file = state->trace->files.items, *end = file + state->trace->files.count;
    for (size_t begin = 0; file < end;) {
        size_t count = 0, bytes = 0;
        for (; count < PIECES_AT_ONCE && file < end; count++) {
            struct record_walk walk = walk_chunks(file, begin, PIECE_BYTES);
            state->pieces[count] =
                (struct piece){.walk = walk, .is_first = !begin, .encoder = encoders[count]};
            bytes += walk.end - begin;
            begin = walk.end < file->size ? walk.end : 0;
            file += !begin;
        }
        size_t records_to_share = state->options->key ? 0 : bytes / RECORD_BYTES;
        in_parallel(encode_piece, state, count, records_to_share);
        for (size_t i = 0; i < count; i++)
            add_piece(state, &state->pieces[i]);
        progress_show("Packing", (double)(done_bytes += bytes) / all_bytes);
    }
    progress_clear();
    for (size_t i = 0; i < PIECES_AT_ONCE; i++)
        encoder_destroy(encoders[i]);
}

bool pack_write(struct trace *trace, const struct pack_options *options, FILE *out,
                struct pack_totals *totals)
{
    struct packing state = {.trace = trace,
                            .options = options,
                            .inventory = inventory_open(trace->pool),
                            .symbols = symbols_open(trace, options->symbols),
                            .pool = pool_create(),
                            .container = container_create(out)};
    add_text(&state, PACK_MANIFEST, MAX_MANIFEST_BYTES, write_manifest);
    add_processes(&state);
    inventory_close(&state.inventory);
    add_text(&state, PACK_CALIBRATION, MAX_CALIBRATION_BYTES, write_calibration);
    add_text(&state, PACK_LOSSES, MAX_PACK_TEXT_BYTES, write_losses);
    add_text(&state, PACK_SITES, MAX_PACK_TEXT_BYTES, write_sites);

    *totals =
        (struct pack_totals){container_finish(state.container, state.record_bytes), state.commands};
    pool_destroy(state.pool);
    symbols_close(state.symbols);
    inventory_free(&state.inventory);
    return !state.refused;
}
