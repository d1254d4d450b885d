/* What the files of this folder share while they turn records into the model.
 *
 * A trace is read twice. The *survey* goes through each file as it lies, to learn what the ids
 * stand for, where each command's outcome is, and where each thread's calls are. Then the *reading*
 * merges the threads' calls in order of time, and hands them to report/timeline in blocks.
 */
#ifndef REPORT_LOAD_LOADER_H
#define REPORT_LOAD_LOADER_H

#include "report/load/id_table.h"
#include "report/load/load.h"
#include "report/timeline/recorded.h"
#include "report/trace/records.h"

/* What a process's object id stands for. */
struct object {
    uint8_t kind;   /* the enum cltap_record_kind that defined it, or 0 */
    uint32_t index; /* in the model; for a module or a kernel, in the loader */
    /* Raw: its path, name or build options; and of a script's function, its file. */
    const char *text, *file;
};

struct recorded_site {
    const struct cltap_site *record; /* or NULL */
    uint32_t stack;                  /* one more than its number, once it has one */
    uint32_t first_use;              /* or 0 */
};

/* A recorded site with one of the functions that it calls. There is nearly always just one. */
struct use {
    struct recorded_site *recorded;
    enum cltap_function function;
    uint32_t next; /* of the same site, or 0 */
    uint32_t caller;
    uint32_t site; /* one more than the model's index, once a call has needed it */
    uint64_t calls;
};

/* What the program's later calls do with an event. */
enum event_use {
    EVENT_AWAITED = 1 << 0,
    EVENT_STAMPS_QUERIED = 1 << 1,
    EVENT_STATUS_QUERIED = 1 << 2,
    EVENT_RELEASED = 1 << 3,
    EVENT_POLL_COUNTED = 1 << 4,
};

/* What later records say of a command. Every command has one, so it only says where to look. */
struct outcome {
    uint64_t stamps_at : 61; /* in the file, or 0 */
    bool is_read : 1;        /* those stamps hold times, and no later ones replace them */
    bool is_hashed : 1, has_extras : 1;
};

/* The same, of the few commands that have it. */
struct extras {
    uint64_t host_extent;
    const struct cltap_host_use *host_use;
};

struct argument {
    enum cltap_argument_kind kind;
    uint16_t size;
    uint64_t value; /* a scalar, or the index of a memory */
};

enum { MAX_ARGUMENTS = 256 };

/* One cl_kernel, with its arguments as last set. */
struct kernel_object {
    uint32_t program, cloned_from;
    uint32_t program_index; /* in the model; set at its first launch */
    ARRAY(struct argument) arguments;
    bool used, arguments_changed;
    uint32_t reach_flags, launch_flags; /* enum call_flag: from clSetKernelExecInfo, and in all */
    uint32_t shape, bindings;           /* of its last launch */
};

/* A program's latest build. */
struct build {
    uint32_t number; /* among the run's builds, or 0 */
    uint32_t call;   /* or NO_CALL, if it was left out */
    uint32_t new_kernels, repeated_kernels;
};

/* Records of one thread that lie together in the file. */
struct cluster {
    size_t begin, end;
    uint32_t thread;
    uint64_t first_start;
};

/* From `at` on, a thread's range or the process's test is this scope. */
struct scope_change {
    int64_t at;
    uint32_t thread, scope;
    enum cltap_scope_kind kind;
    size_t order; /* in the file */
    const struct cltap_scope *record;
};

struct thread_reading {
    uint64_t last_start; /* of its last call that joins the timeline, as recorded */
    uint32_t scope;
    /* Since its last call in the timeline. */
    uint64_t own_ns, quick_ns;
    int64_t longest_quick_ns;
    uint32_t quick_site;
    struct pause pause;
    /* Its last call of any kind, and that call's index or NO_CALL. */
    int64_t gap_ns, start, end;
    uint32_t call;
    struct cltap_thread_time times;
};

struct process_loader {
    struct loader *run;
    struct model *model;
    struct trace_file *file;
    struct process *process; /* NULL if it is left out */
    uint32_t number;         /* of its file */
    int64_t clock_shift;     /* from the process's clock to the run's */
    ARRAY(struct cluster) clusters;
    ARRAY(struct scope_change) scope_changes; /* in order of time, after the survey */
    struct recorded_site unknown_site;        /* for the ids that have no room in the table */
    struct index launched, built;
};

enum { QUESTION_BITS = 12 };

struct loader {
    struct model *model;
    const struct model_options *options;
    struct process_loader *processes; /* by file */
    struct id_table objects, sites;
    /* By event. */
    struct id_table outcomes, extras, hashes;
    struct id_table event_uses; /* enum event_use, in a byte */
    struct id_table set_times;  /* of a user event, as recorded */
    struct id_table awaited;    /* one more than the index of its call */
    ARRAY(struct thread_reading) threads;
    ARRAY(struct module *) modules;
    ARRAY(struct kernel_object) kernels;
    ARRAY(struct build) builds; /* by program */
    uint32_t build_count;
    ARRAY(uint32_t) repeated_builds; /* calls */
    ARRAY(struct use) uses;          /* item 0 stands for none */
    ARRAY(uint64_t) calls_by_caller;
    struct index devices, kernel_names, shapes, failures, scopes;
    ARRAY(uint32_t) shapes_of_kernel;
    uint32_t *site_of_place; /* one more than the model's index, once a call has needed it */
    uint64_t questions[1 << QUESTION_BITS]; /* hashes of recent queries */
    /* Bounds, from the survey. */
    size_t most_calls, most_waits, most_launches, most_arguments;
};

/* NULL, and the file is damaged, if the id is one too many. */
static inline void *add_id(struct process_loader *loader, struct id_table *table, uint32_t id)
{
    void *item = id_table_item(table, loader->number, id, true);
    if (!item)
        note_damage(loader->file);
    return item;
}

/* NULL or zeroed if the id was never added. */
static inline void *find_id(const struct process_loader *loader, struct id_table *table,
                            uint32_t id)
{
    return id_table_item(table, loader->number, id, false);
}

/* 0, the unknown one, unless the id is of that kind. */
static inline uint32_t object_index(const struct process_loader *loader, uint32_t id, int kind)
{
    const struct object *object = find_id(loader, &loader->run->objects, id);
    return object && object->kind == kind ? object->index : 0;
}

static inline const char *object_text(const struct process_loader *loader, uint32_t id)
{
    const struct object *object = find_id(loader, &loader->run->objects, id);
    return object ? object->text : NULL;
}

static inline enum cltap_function function_of(const struct cltap_call *record)
{
    return record->function < CLTAP_FUNCTION_COUNT ? record->function : 0;
}

/* A recorded time on the run's clock. */
static inline int64_t run_time(const struct process_loader *loader, uint64_t recorded)
{
    return clamp(recorded + loader->clock_shift, 0, MAX_TIME_NS);
}

/* survey.c and outcomes.c */
enum { RECORDS_BETWEEN_TRIMS = 1 << 12 };
void survey_calls(struct process_loader *loader);
void survey_outcomes(struct process_loader *loader);

/* definitions.c: a record may name an id that a later one defines, hence the last step. */
struct definitions *definitions_begin(struct process_loader *loader);
void read_definition(struct definitions *definitions, const struct cltap_record *record);
void definitions_end(struct definitions *definitions);
/* Format 1 does not define programs, so a build or a launch may be the first word of one. */
uint32_t program_index(struct process_loader *loader, uint32_t id);

/* scopes.c */
void build_scopes(struct process_loader *loader, size_t first_thread);
void find_blanks(struct process_loader *loader, size_t first_visit);

/* sites.c */
struct use *add_use(struct process_loader *loader, struct recorded_site *site,
                    const struct cltap_call *record);
/* Gives the uses from `first` on their callers, once the file's stacks are all defined. */
void name_callers(struct process_loader *loader, size_t first);
void add_model_site(struct loader *run, struct use *use, int64_t time);

/* The address holds until the next call. */
static inline struct use *use_of(struct process_loader *loader, const struct cltap_call *record)
{
    struct recorded_site *site = add_id(loader, &loader->run->sites, record->site);
    struct use *uses = loader->run->uses.items;
    site = site ? site : &loader->unknown_site;
    for (uint32_t use = site->first_use; use; use = uses[use].next)
        if (uses[use].function == function_of(record))
            return &uses[use];
    return add_use(loader, site, record);
}

/* reading.c: fills the block from the next process that has calls left. */
struct reading *reading_open(struct loader *run);
void read_block(struct reading *reading, struct recorded_block *block);
void reading_close(struct reading *reading);

/* calls.c */

/* One record on its way to becoming a call. */
struct draft {
    struct process_loader *loader;
    const void *record;
    struct call *call;
    uint32_t index; /* that the call will have, or NO_CALL if it is left out */
    struct recorded_call *recorded;
    uint32_t *waits;
    struct tally *tally;
};

bool joins_timeline(const struct cltap_call *record);
uint32_t queue_of_call(const struct process_loader *loader, const struct cltap_call *record);
/* Of a call that returned success. */
void describe_call(struct draft *draft);
void count_failure(struct loader *run, uint32_t site, int code, bool while_running, int64_t at);

/* kernels.c */
void note_argument(struct process_loader *loader, const struct cltap_argument *record);
void note_build(struct process_loader *loader, uint32_t program, uint32_t call);
uint32_t kernel_index(struct process_loader *loader, uint32_t id);
void forget_kernel(struct process_loader *loader, uint32_t id);
void describe_launch(struct process_loader *loader, const struct cltap_launch *record,
                     struct call *call);
void mark_repeated_builds(struct loader *run);

#endif
