#include "report/pack/inventory.h"

#include "report/base/index.h"
#include "report/base/progress.h"
#include "report/trace/records.h"

#include <stdlib.h>
#include <string.h>

/* A return address in a module: by the module's id in one file, or by its place in `modules`. */
struct call_place {
    uint64_t module, address;
};

struct inventory_builder {
    struct pool *pool;
    struct index texts, modules, places;
    /* Of the current file, where records may come before those that they refer to. */
    struct index module_ids, file_places;
    ARRAY(struct module_identity) identities;
    ARRAY(struct call_place) frames;
};

struct inventory inventory_open(struct pool *pool)
{
    struct inventory inventory = {.open = NEW_ARRAY(struct inventory_builder, 1)};
    inventory.open->pool = pool;
    return inventory;
}

static struct module_identity *identity_of(struct inventory_builder *state, uint32_t id)
{
    uint32_t number = index_add(&state->module_ids, &id, sizeof id);
    if (number == state->identities.count)
        APPEND(state->identities)->path = "";
    return &state->identities.items[number];
}

static void add_text(struct inventory *inventory, const struct cltap_text *record)
{
    struct inventory_builder *state = inventory->open;
    obstack_1grow(&state->pool->stack, record->record.detail);
    obstack_grow(&state->pool->stack, record->text, strlen(record->text));
    uint32_t number = index_add_grown(&state->texts, state->pool);
    if (number >= inventory->texts.count)
        *APPEND(inventory->texts) = (struct inventory_text){
            record->record.detail, pool_printf(state->pool, "%s", record->text)};
    if (record->record.detail == CLTAP_TEXT_MODULE_PATH)
        identity_of(state, record->subject)->path = inventory->texts.items[number].text;
}

/* A script's frames have their names in the trace, and need no symbols. */
static void add_site(struct inventory_builder *state, const struct cltap_site *site)
{
    for (size_t i = 0; i < site->record.detail; i++) {
        struct call_place place = {site->frames[i].module, site->frames[i].address};
        if (!site->frames[i].script_function &&
            index_add(&state->file_places, &place, sizeof place) == state->frames.count)
            *APPEND(state->frames) = place;
    }
}

void inventory_add_definition(struct inventory *inventory, const struct cltap_record *record)
{
    if (record->kind == CLTAP_RECORD_TEXT)
        add_text(inventory, (const struct cltap_text *)record);
    if (record->kind == CLTAP_RECORD_SITE)
        add_site(inventory->open, (const struct cltap_site *)record);
    if (record->kind == CLTAP_RECORD_MODULE) {
        const struct cltap_module *module = (const void *)record;
        struct module_identity *identity = identity_of(inventory->open, module->id);
        *identity = (struct module_identity){identity->path, .build_id_size = record->detail};
        memcpy(identity->build_id, module->build_id, identity->build_id_size);
    }
}

void inventory_end_file(struct inventory *inventory)
{
    struct inventory_builder *state = inventory->open;
    EACH (frame, state->frames) {
        const struct module_identity *identity = identity_of(state, frame->module);
        obstack_grow0(&state->pool->stack, identity->path, strlen(identity->path));
        obstack_grow(&state->pool->stack, identity->build_id, identity->build_id_size);
        struct call_place place = {index_add_grown(&state->modules, state->pool), frame->address};
        if (place.module >= inventory->modules.count)
            APPEND(inventory->modules)->identity = *identity;
        uint32_t known_places = state->places.count;
        if (index_add(&state->places, &place, sizeof place) == known_places)
            *APPEND(inventory->modules.items[place.module].return_addresses) = place.address;
    }
    index_free(&state->module_ids);
    index_free(&state->file_places);
    state->identities.count = state->frames.count = 0;
}

static int compare_texts(const void *left, const void *right)
{
    const struct inventory_text *a = left, *b = right;
    return a->field != b->field ? COMPARE(a->field, b->field) : strcmp(a->text, b->text);
}

static int compare_modules(const void *a, const void *b)
{
    return compare_identities(&((const struct inventory_module *)a)->identity,
                              &((const struct inventory_module *)b)->identity);
}

static int compare_addresses(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void inventory_close(struct inventory *inventory)
{
    struct inventory_builder *state = inventory->open;
    SORT(inventory->texts, compare_texts);
    SORT(inventory->modules, compare_modules);
    EACH (module, inventory->modules)
        SORT(module->return_addresses, compare_addresses);
    index_free(&state->texts);
    index_free(&state->modules);
    index_free(&state->places);
    FREE_ALL(state->identities.items, state->frames.items, state);
    inventory->open = NULL;
}

static void count_record(struct record_counts *counts, const struct cltap_record *record)
{
    bool is_argument =
        record->kind == CLTAP_RECORD_ARGUMENT || record->kind == CLTAP_RECORD_BOUND_ARGUMENT;
    counts->calls += is_call_record(record);
    counts->commands += record->kind >= CLTAP_RECORD_COMMAND;
    counts->hashes += record->kind == CLTAP_RECORD_HASH;
    counts->scalar_arguments += is_argument && record->detail == CLTAP_ARGUMENT_SCALAR;
}

struct inventory take_inventory(struct trace *trace)
{
    struct inventory inventory = inventory_open(trace->pool);
    for (size_t i = 0; i < trace->files.count; i++) {
        progress_show("Reading", (double)i / trace->files.count);
        struct record_walk walk = walk_file(&trace->files.items[i]);
        for (const struct cltap_record *record; (record = next_record(&walk));) {
            count_record(&inventory.counts, record);
            inventory_add_definition(&inventory, record);
        }
        inventory_end_file(&inventory);
    }
    progress_clear();
    inventory_close(&inventory);
    return inventory;
}

void inventory_free(struct inventory *inventory)
{
    EACH (module, inventory->modules)
        free(module->return_addresses.items);
    free(inventory->modules.items);
    free(inventory->texts.items);
}
