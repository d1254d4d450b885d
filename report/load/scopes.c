/* Named ranges and tests, and the time that choosing some of them leaves out. */
#include "report/base/text.h"
#include "report/load/loader.h"

#include <fnmatch.h>
#include <stdlib.h>

static bool is_chosen(const struct narrowing *narrowing, const char *name)
{
    EACH (pattern, narrowing->scopes)
        if (strcmp(*pattern, name) == 0 || fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

static uint32_t scope_index(struct process_loader *loader, const struct scope_change *change,
                            uint32_t parent)
{
    struct model *model = loader->model;
    const char *name = text_or(object_text(loader, change->record->name), "(unnamed)");
    char key[CLTAP_MAX_RECORD_SIZE + 32];
    int size = snprintf(key, sizeof key, "%d %u %s", change->kind, parent, name);
    uint32_t index = 1 + index_add(&loader->run->scopes, key, size);
    if (index == model->scopes.count) {
        struct scope outer = model->scopes.items[parent];
        name = printable_text(model->pool, name);
        *APPEND(model->scopes) = (struct scope){
            .name = name,
            .kind = change->kind,
            .parent = parent,
            .depth = outer.depth + 1,
            .is_chosen = outer.is_chosen || is_chosen(&loader->run->options->narrowing, name),
        };
    }
    return index;
}

/* The scopes that a thread, or for tests the process, is in; outermost first. */
struct nest {
    struct open_scope {
        size_t visit;
        uint32_t name, depth; /* as recorded */
    } * items;
    size_t count;
};

static void apply_change(struct process_loader *loader, struct nest *nest,
                         struct scope_change *change)
{
    struct model *model = loader->model;
    const struct cltap_scope *record = change->record;
    for (; nest->count; nest->count--) {
        const struct open_scope *open = &nest->items[nest->count - 1];
        struct scope_visit *visit = &model->scope_visits.items[open->visit];
        bool resumes =
            open->depth == record->depth && open->name == record->name && !record->is_entered;
        if (record->name && (resumes || open->depth < record->depth)) {
            change->scope = visit->scope;
            if (resumes)
                return;
            break;
        }
        visit->end = MAX(change->at, visit->start);
    }
    if (!record->name)
        return;
    change->scope = scope_index(loader, change, change->scope);
    model->scopes.items[change->scope].count++;
    *APPEND(*nest) = (struct open_scope){model->scope_visits.count, record->name, record->depth};
    *APPEND(model->scope_visits) =
        (struct scope_visit){change->scope, change->thread, change->at, MAX_TIME_NS};
}

static int earliest_change_first(const void *a, const void *b)
{
    const struct scope_change *x = a, *y = b;
    return x->at != y->at ? COMPARE(x->at, y->at) : COMPARE(x->order, y->order);
}

void build_scopes(struct process_loader *loader, size_t first_thread)
{
    if (loader->scope_changes.count == 0)
        return;
    size_t threads = loader->model->threads.count - first_thread;
    struct nest *nests = NEW_ARRAY(struct nest, threads + 1), *tests = nests + threads;
    SORT(loader->scope_changes, earliest_change_first);
    EACH (change, loader->scope_changes)
        apply_change(loader,
                     change->kind == CLTAP_SCOPE_TEST ? tests
                                                      : &nests[change->thread - first_thread],
                     change);
    for (size_t i = 0; i <= threads; i++)
        free(nests[i].items);
    free(nests);
}

static void add_blank(struct process *process, int64_t start, int64_t end)
{
    if (start < end)
        *APPEND(process->blanks) = (struct blank){start, end, 0};
}

static int earliest_blank_first(const void *a, const void *b)
{
    return COMPARE(((const struct blank *)a)->start, ((const struct blank *)b)->start);
}

static void join_blanks(struct process *process)
{
    struct blank *blanks = process->blanks.items, *last = NULL;
    SORT(process->blanks, earliest_blank_first);
    EACH (blank, process->blanks) {
        if (last && blank->start <= last->end) {
            last->end = MAX(last->end, blank->end);
            continue;
        }
        int64_t earlier_ns = last ? last->earlier_ns + last->end - last->start : 0;
        last = last ? last + 1 : blanks;
        *last = (struct blank){blank->start, blank->end, earlier_ns};
    }
    process->blanks.count = last ? last - blanks + 1 : 0;
}

void find_blanks(struct process_loader *loader, size_t first_visit)
{
    const struct model *model = loader->model;
    int64_t chosen_until = -1;
    for (size_t i = first_visit; i < model->scope_visits.count; i++) {
        const struct scope_visit *visit = &model->scope_visits.items[i];
        if (!model->scopes.items[visit->scope].is_chosen)
            continue;
        if (chosen_until >= 0)
            add_blank(loader->process, chosen_until, visit->start);
        chosen_until = MAX(chosen_until, visit->end);
    }
    const struct held_interval *intervals = loader->file->intervals.items;
    for (size_t i = 1; i < loader->file->intervals.count; i++)
        add_blank(loader->process, run_time(loader, intervals[i - 1].to_ns),
                  run_time(loader, intervals[i].from_ns));
    join_blanks(loader->process);
}
