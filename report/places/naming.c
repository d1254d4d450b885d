/* Chooses the frame that a stack is named after: the line that the user would edit.
 *
 * Start at the innermost frame that is most surely the user's, which passes over bindings and
 * libraries. Then step out of helpers. A helper is a function that does one thing for each line
 * that calls it, so that its own line would only lump unrelated calls together:
 *
 *     void upload(cl_mem to, void *from, size_t size) { clEnqueueWriteBuffer(...); }
 *     void step(void) { upload(image, ...); upload(scale, ...); }       named: these two lines
 *     int main(void) { step(); for (...) step(); }
 *
 * step() has two callers too, but does two things for each, so the search ends there. A function
 * with a single caller sets nothing apart, and counts only if it lies in a file of helpers.
 */
#include "report/base/text.h"
#include "report/places/store.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A helper does one task for each line that calls it. One in a file of helpers may do two, such as
 * to create a buffer and fill it.
 */
enum { MAX_TASKS = 1, MAX_TASKS_IN_FILE_OF_HELPERS = 2 };

/* How a function of the user's appears in all the stacks. */
struct usage {
    uint32_t calling_lines;
    uint32_t most_tasks; /* that it does for any one of those */
    bool is_called_from_its_file;
    const struct frame *frame; /* any of its own */
};

struct naming {
    struct usage *usages; /* by body */
    bool *holds_helper;   /* by file */
    struct index pairs;   /* of a function and a line that calls it */
    struct index tasks;   /* of such a pair and a line of the function that does a task */
    ARRAY(uint32_t) tasks_of_pair;
};

static const uint8_t roles[CLTAP_FUNCTION_COUNT] = {
#define CLTAP_FUNCTION(id, name, role, ...) [id] = CLTAP_ROLE_##role,
#include "cltap/functions.def"
#undef CLTAP_FUNCTION
};

/* A task is a line that makes an object or enqueues work. Arguments, queries, waits, releases and
 * unmaps only go with one.
 */
static bool is_task(enum cltap_function function)
{
    enum cltap_role role = roles[function];
    if (role >= CLTAP_FIRST_COMMAND_ROLE)
        return role != CLTAP_ROLE_UNMAP && role != CLTAP_ROLE_MARKER && role != CLTAP_ROLE_BARRIER;
    if (role == CLTAP_ROLE_SETUP)
        return function != CLTAP_clGetPlatformIDs && function != CLTAP_clGetDeviceIDs;
    return role == CLTAP_ROLE_BUILD || role == CLTAP_ROLE_CREATE_MEMORY ||
           function == CLTAP_clCreateKernel;
}

/* The next frame, from `from` on, that is the user's as surely as any; the stack's count if none
 * is.
 */
static size_t next_candidate(const struct stored_stack *stored, size_t from)
{
    while (from < stored->stack.count && stored->stack.frames[from]->ownership != stored->ownership)
        from++;
    return from;
}

static void survey_call(struct naming *naming, const struct frame *frame,
                        const struct frame *caller, bool does_task)
{
    struct usage *usage = &naming->usages[frame->body];
    usage->frame = frame;
    usage->is_called_from_its_file |= frame->file == caller->file;
    uint32_t pair =
        index_add(&naming->pairs, (uint32_t[]){frame->body, caller->number}, 2 * sizeof(uint32_t));
    if (pair == naming->tasks_of_pair.count) {
        (void)APPEND(naming->tasks_of_pair);
        usage->calling_lines++;
    }
    uint32_t known = naming->tasks.count, task[] = {pair, frame->number};
    if (does_task && index_add(&naming->tasks, task, sizeof task) == known) {
        uint32_t tasks = ++naming->tasks_of_pair.items[pair];
        usage->most_tasks = MAX(usage->most_tasks, tasks);
    }
}

static void survey(struct naming *naming, const struct stored_stack *stored, bool does_task)
{
    for (size_t at = next_candidate(stored, 0), next;
         (next = next_candidate(stored, at + 1)) < stored->stack.count; at = next)
        if (frame_at(stored->stack, at)->body != NO_FUNCTION)
            survey_call(naming, frame_at(stored->stack, at), frame_at(stored->stack, next),
                        does_task);
}

static bool is_shared_helper(const struct usage *usage)
{
    return usage->calling_lines >= 2 && usage->most_tasks <= MAX_TASKS;
}

static bool is_header(const char *file)
{
    return file && fnmatch("*.@(h|hh|hpp|hxx|inl)", file, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool is_helper(const struct naming *naming, const struct frame *frame,
                      const struct frame *caller)
{
    if (frame->body == NO_FUNCTION)
        return false;
    const struct usage *usage = &naming->usages[frame->body];
    if (is_shared_helper(usage))
        return true;
    bool is_in_file_of_helpers =
        frame->file != caller->file &&
        (naming->holds_helper[frame->file] || is_header(frame->location.file));
    return is_in_file_of_helpers &&
           usage->most_tasks <=
               (usage->calling_lines >= 2 ? MAX_TASKS_IN_FILE_OF_HELPERS : MAX_TASKS);
}

static size_t frame_to_name(const struct naming *naming, const struct stored_stack *stored)
{
    if (stored->ownership == CODE_OF_BINDING)
        return 0;
    size_t chosen = next_candidate(stored, 0);
    for (size_t next;
         stored->has_callers && (next = next_candidate(stored, chosen + 1)) < stored->stack.count &&
         is_helper(naming, frame_at(stored->stack, chosen), frame_at(stored->stack, next));)
        chosen = next;
    return chosen;
}

void choose_named_frames(struct places *places)
{
    const struct stack_store *store = places->store;
    struct naming naming = {.usages = NEW_ARRAY(struct usage, store->bodies.count + 1),
                            .holds_helper = NEW_ARRAY(bool, store->files.count + 1)};
    EACH (caller, places->callers)
        survey(&naming, stack_of(places, caller), is_task(caller->function));
    for (const struct usage *usage = naming.usages; usage < naming.usages + store->bodies.count;
         usage++)
        if (is_shared_helper(usage) && !usage->is_called_from_its_file)
            naming.holds_helper[usage->frame->file] = true;
    EACH (caller, places->callers)
        caller->named_frame = frame_to_name(&naming, stack_of(places, caller));
    index_free(&naming.pairs);
    index_free(&naming.tasks);
    FREE_ALL(naming.tasks_of_pair.items, naming.holds_helper, naming.usages);
}
