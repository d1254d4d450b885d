/* Finds the work that one test does for others, and that falls to whichever needs it first.
 *
 *     cl_mem table(void) { static cl_mem kept; if (!kept) { create; write; } return kept; }
 *
 * Both lines run in only one test of a process, and leave something behind. Such lines are marked
 * with their function's name. So is a build that only one test does, and all that a pytest fixture
 * does. shared_setup.c then lets marked work pass from test to test.
 *
 * A cache of programs runs its lines in many tests, once for each program. So each test also counts
 * the programs that it borrows from others: it may have to build those itself another time.
 */
#include "report/gate/gathering.h"
#include "report/model/stream.h"

#include <stdlib.h>

#define NONE UINT32_MAX
#define SEVERAL (UINT32_MAX - 1)

struct maker {
    uint32_t tally, test;
};

struct search {
    const struct gathering *gathering;
    const struct model *model;
    const uint32_t *test_of_tally;
    uint32_t process;
    /* By tally: how many objects it made or first wrote that outlast its test. */
    uint32_t *leftovers;
    struct index objects;       /* contexts and queues, by process and id */
    ARRAY(struct maker) makers; /* by the number in `objects` */
    uint32_t *last_user; /* by program: the scope of the test that built or launched it, plus one */
    struct index built;  /* what each process has built */
    /* Of one process. Each may also be NONE or SEVERAL. */
    uint32_t *test_of_frame;    /* the one test that runs the line */
    uint32_t *function_of_test; /* its own: that of the outermost line which only it runs */
    struct sharing *sharings;
};

static bool tally_of(const struct search *search, const struct call *call, uint32_t *number)
{
    return find_tally(search->model, search->process, call->test, call->caller, number);
}

static void see_build(struct search *search, const struct call *call)
{
    const struct kernel_program *program = &search->model->programs.items[call->program];
    uint64_t key[] = {search->process, program->context,
                      program->hash ? program->hash : call->program, call->asked_for};
    uint32_t known = search->built.count, tally;
    if (index_add(&search->built, key, sizeof key) < known && tally_of(search, call, &tally))
        search->sharings[tally].repeats_build = true;
    search->last_user[call->program] = call->test + 1;
}

static void see_launch(struct search *search, const struct call *call)
{
    uint32_t *last_user = &search->last_user[call->launched_program], tally;
    if (*last_user && *last_user != call->test + 1 && tally_of(search, call, &tally)) {
        search->sharings[tally].borrowed_builds++;
        *last_user = call->test + 1;
    }
}

static void see_memory(struct search *search, const struct call *call)
{
    const struct model *model = search->model;
    const struct memory *memory = &model->memories.items[call->memory];
    uint32_t tally;
    if (call->flags & CALL_FIRST_TOUCH || call->role == CLTAP_ROLE_CREATE_MEMORY)
        if ((memory->released_by == NO_CALL ||
             call_at(model, memory->released_by)->test != call->test) &&
            tally_of(search, call, &tally))
            search->leftovers[tally]++;
}

static void see_object(struct search *search, const struct call *call)
{
    uint32_t key[] = {search->process, call->object}, number, tally;
    if (call->role == CLTAP_ROLE_SETUP && call->flags & CALL_MAKES_OBJECT &&
        tally_of(search, call, &tally)) {
        if (index_add(&search->objects, key, sizeof key) == search->makers.count)
            *APPEND(search->makers) = (struct maker){tally, call->test};
        search->leftovers[tally]++;
    } else if (call->flags & CALL_DESTROYS_OBJECT &&
               index_find(&search->objects, key, sizeof key, &number) &&
               search->makers.items[number].test == call->test) {
        search->leftovers[search->makers.items[number].tally]--;
    }
}

static void see(void *state, const struct call *call)
{
    if (call->role == CLTAP_ROLE_KERNEL)
        see_launch(state, call);
    else if (call->role == CLTAP_ROLE_BUILD)
        see_build(state, call);
    else if (call->role == CLTAP_ROLE_SETUP || call->role == CLTAP_ROLE_OTHER)
        see_object(state, call);
    else
        see_memory(state, call);
}

static void begin_process(void *state, const struct process *process)
{
    struct search *search = state;
    search->process = process - search->model->processes.items;
}

static bool is_counted(const struct tally *tally)
{
    return tally->commands || tally->waits || tally->buffers || tally->builds;
}

static const struct job_site *site_of(const struct search *search, size_t tally)
{
    return job_site_of(search->gathering, search->model->test_tallies.items[tally].caller);
}

/* `seen` goes from NONE to the first value, and to SEVERAL if another follows. */
static void note_value(uint32_t *seen, uint32_t value)
{
    *seen = *seen == NONE || *seen == value ? value : SEVERAL;
}

static bool runs_in_one_test(const struct search *search, const struct job_frame *frame)
{
    return frame->location.function && search->test_of_frame[frame->number] != SEVERAL;
}

/* Fills in `test_of_frame` and `function_of_test` from the tallies of one process. Gives false if
 * it has only one test, which shares nothing.
 */
static bool note_frames(const struct search *search, size_t first, size_t end)
{
    bool has_several = false;
    for (size_t i = first; i < end; i++) {
        search->function_of_test[search->test_of_tally[i]] = NONE;
        has_several |= search->test_of_tally[i] != search->test_of_tally[first];
        for (size_t k = 0; k < site_of(search, i)->frame_count; k++)
            search->test_of_frame[site_of(search, i)->frames[k]->number] = NONE;
    }
    for (size_t i = first; i < end; i++)
        for (size_t k = 0; k < site_of(search, i)->frame_count; k++)
            note_value(&search->test_of_frame[site_of(search, i)->frames[k]->number],
                       search->test_of_tally[i]);
    for (size_t i = first; i < end; i++) {
        const struct job_site *site = site_of(search, i);
        size_t k = site->frame_count;
        while (k > 0 && !runs_in_one_test(search, site->frames[k - 1]))
            k--;
        if (!search->sharings[i].shared && is_counted(&search->model->test_tallies.items[i].tally))
            note_value(&search->function_of_test[search->test_of_tally[i]],
                       k ? site->frames[k - 1]->function_id : SEVERAL);
    }
    return has_several;
}

/* Going outwards from `from`, the next line of the tally's stack that only its test runs. NULL once
 * that is in the test's own function, which is never shared set-up.
 */
static const struct job_frame *next_lone_frame(const struct search *search, size_t tally,
                                               size_t *from)
{
    const struct job_site *site = site_of(search, tally);
    while (*from + 1 < site->frame_count) {
        const struct job_frame *frame = site->frames[(*from)++];
        if (runs_in_one_test(search, frame))
            return frame->function_id == search->function_of_test[search->test_of_tally[tally]]
                       ? NULL
                       : frame;
    }
    return NULL;
}

/* Marks the tallies of one process. */
static void mark_setup(struct search *search, size_t first, size_t end)
{
    if (!note_frames(search, first, end))
        return;
    struct index setups = {0}; /* a function, and the test in which it left something behind */
    const struct job_frame *frame;
    for (size_t i = first; i < end; i++)
        if (search->leftovers[i] && (frame = next_lone_frame(search, i, &(size_t){0})))
            index_add(&setups, (uint32_t[]){frame->function_id, search->test_of_tally[i]},
                      2 * sizeof(uint32_t));
    for (size_t i = first; i < end; i++) {
        const char **shared = &search->sharings[i].shared;
        uint32_t number;
        for (size_t from = 0; !*shared && (frame = next_lone_frame(search, i, &from));)
            if (search->model->test_tallies.items[i].tally.builds ||
                index_find(&setups, (uint32_t[]){frame->function_id, search->test_of_tally[i]},
                           2 * sizeof(uint32_t), &number))
                *shared = frame->location.function;
    }
    index_free(&setups);
}

static void mark_fixtures(struct search *search)
{
    const struct model *model = search->model;
    bool in_fixture = false;
    for (size_t i = 0; i < model->test_tallies.count; i++) {
        const struct test_tally *tally = &model->test_tallies.items[i];
        const struct job_site *site = site_of(search, i);
        if (i == 0 || tally->test != tally[-1].test)
            in_fixture = is_fixture(&model->scopes.items[tally->test]);
        search->sharings[i].lasts = in_fixture || search->leftovers[i] || tally->tally.builds;
        if (in_fixture)
            search->sharings[i].shared = site->frames[site->frame_count - 1]->location.function;
    }
}

struct sharing *find_sharing(const struct gathering *gathering, const uint32_t *test_of_tally)
{
    const struct model *model = gathering->model;
    size_t count = model->test_tallies.count;
    struct search search = {gathering,
                            model,
                            test_of_tally,
                            .leftovers = POOL_ARRAY(model->pool, uint32_t, count),
                            .last_user = POOL_ARRAY(model->pool, uint32_t, model->programs.count),
                            .sharings = POOL_ARRAY(model->pool, struct sharing, count)};
    struct visitor visitor = {see, &search,
                              .roles = ROLE_BIT(CLTAP_ROLE_SETUP) | ROLE_BIT(CLTAP_ROLE_OTHER) |
                                       ROLE_BIT(CLTAP_ROLE_KERNEL) | ROLE_BIT(CLTAP_ROLE_BUILD) |
                                       ROLE_BIT(CLTAP_ROLE_CREATE_MEMORY) |
                                       ROLE_BIT(CLTAP_ROLE_WRITE) | ROLE_BIT(CLTAP_ROLE_FILL),
                              .begin_process = begin_process};
    visit_calls(model, &visitor, 1);
    index_free(&search.built);
    index_free(&search.objects);
    free(search.makers.items);
    mark_fixtures(&search);
    search.function_of_test = POOL_ARRAY(model->pool, uint32_t, gathering->job->tests.count);
    search.test_of_frame = POOL_ARRAY(model->pool, uint32_t, gathering->job->frames.count);
    const struct test_tally *all = model->test_tallies.items;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].process == all[first].process)
            end++;
        mark_setup(&search, first, end);
    }
    return search.sharings;
}
