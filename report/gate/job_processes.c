/* Which processes of a run count, and whether the run can be judged. */
#include "report/analysis/caveats.h"
#include "report/base/text.h"
#include "report/gate/gathering.h"
#include "report/gate/shell.h"

#include <fnmatch.h>
#include <stdlib.h>

const char *short_command(struct pool *pool, const struct process *process)
{
    const char *command = text_or(process->command_line, text_or(process->executable, "a program"));
    char *shortened = pool_printf(pool, "%s", command), *end = shortened;
    for (const char *word = command; *word;) {
        size_t length = strcspn(word, " =");
        const char *slash = memrchr(word, '/', length);
        const char *kept =
            slash && (word == command || *word == '/' || *word == '.') ? slash + 1 : word;
        word += length + (word[length] != '\0');
        end = mempcpy(end, kept, word - kept);
    }
    *end = '\0';
    return shortened;
}

/* The tests that a process entered. */
struct tests_seen {
    const char *last; /* or NULL */
    bool has_others;
};

static struct tests_seen *list_tests(const struct model *model)
{
    struct tests_seen *seen = POOL_ARRAY(model->pool, struct tests_seen, model->processes.count);
    EACH (visit, model->scope_visits) {
        const struct scope *scope = &model->scopes.items[visit->scope];
        uint32_t process = model->threads.items[visit->thread].process;
        if (scope->kind != CLTAP_SCOPE_TEST || process == NO_PROCESS || is_fixture(scope))
            continue;
        seen[process].has_others |= seen[process].last && seen[process].last != scope->name;
        seen[process].last = scope->name;
    }
    return seen;
}

bool matches_pattern(const char *pattern, const char *name)
{
    return name && (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0);
}

static bool is_among(const char *pattern, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(patterns[i], pattern) == 0)
            return true;
    return false;
}

void add_process_rules(struct process_rules *rules, const struct process_rules *more)
{
    EACH (pattern, more->left_out)
        if (!is_among(*pattern, rules->left_out.items, rules->left_out.count))
            *APPEND(rules->left_out) = *pattern;
    EACH (pattern, more->may_crash)
        if (!is_among(*pattern, rules->may_crash.items, rules->may_crash.count))
            *APPEND(rules->may_crash) = *pattern;
}

void make_rules_printable(struct process_rules *rules, struct pool *pool)
{
    EACH (pattern, rules->left_out)
        *pattern = printable_text(pool, *pattern);
    EACH (pattern, rules->may_crash)
        *pattern = printable_text(pool, *pattern);
}

void free_process_rules(struct process_rules *rules)
{
    FREE_ALL(rules->left_out.items, rules->may_crash.items);
}

/* A test stands for a process only if that ran no other, as the child of a death test does. */
static bool is_named(const struct model *model, const struct process *process,
                     const struct tests_seen *seen, const char *pattern)
{
    char *command = (char *)short_command(model->pool, process);
    const struct tests_seen *tests = &seen[process - model->processes.items];
    return matches_pattern(pattern, process->command_line) || matches_pattern(pattern, command) ||
           matches_pattern(pattern, strsep(&command, " ")) ||
           (!tests->has_others && matches_pattern(pattern, tests->last));
}

static bool is_expected_to_crash(const struct model *model, const struct process *process,
                                 const struct tests_seen *seen, const struct process_rules *rules)
{
    static const char *const death_tests[] = {"* --gtest_internal_run_death_test=*",
                                              "*DeathTest[./]*"};
    bool is_expected = false;
    for (size_t i = 0; i < COUNT_OF(death_tests); i++)
        is_expected |= is_named(model, process, seen, death_tests[i]);
    EACH (pattern, rules->may_crash)
        is_expected |= is_named(model, process, seen, *pattern);
    return is_expected;
}

static bool is_left_out(const struct model *model, const struct process *process,
                        const struct tests_seen *seen, const struct process_rules *rules)
{
    EACH (pattern, rules->left_out)
        if (is_named(model, process, seen, *pattern))
            return true;
    return false;
}

static const bool *list_excused(const struct model *model, const struct tests_seen *seen,
                                const struct process_rules *rules)
{
    bool *excused = POOL_ARRAY(model->pool, bool, model->processes.count);
    EACH (process, model->processes)
        excused[process - model->processes.items] =
            is_left_out(model, process, seen, rules) ||
            is_expected_to_crash(model, process, seen, rules);
    return excused;
}

/* Reads the run again if some process is to be left out, so that no analysis sees it. */
static struct model *leave_out_processes(struct gathering *gathering, struct model *model,
                                         const struct tests_seen *seen, const char *path,
                                         struct model_options options)
{
    EACH (process, model->processes)
        if (is_left_out(model, process, seen, &gathering->options->processes))
            *APPEND(options.left_out_files) = process->file - model->trace->files.items;
    size_t left_out = options.left_out_files.count;
    if (left_out) {
        bool has_others = left_out < model->processes.count;
        gathering->job->left_out_count += left_out;
        model_free(model);
        model = has_others ? model_load(path, &options) : NULL;
    }
    free(options.left_out_files.items);
    return model;
}

/* Marks the processes that crashed as expected as having ended, so that the run is complete. Gives
 * one that crashed otherwise, or NULL.
 */
static const struct process *allow_crashes(struct gathering *gathering, struct model *model)
{
    const struct tests_seen *seen = list_tests(model);
    const struct process *unexpected = NULL;
    EACH (process, model->processes) {
        if (process->ending != CLTAP_ENDING_NONE || process->running)
            continue;
        if (is_expected_to_crash(model, process, seen, &gathering->options->processes)) {
            process->ending = CLTAP_ENDING_QUICK_EXIT;
            gathering->job->crashed_count++;
        } else if (!unexpected) {
            unexpected = process;
        }
    }
    return unexpected;
}

static const char *crash_remedy(const struct model *model, const struct process *process)
{
    if (!process)
        return "";
    const struct tests_seen *tests = &list_tests(model)[process - model->processes.items];
    const char *command = short_command(model->pool, process);
    return pool_printf(
        model->pool, "%s If that is meant, give --may-crash %s.",
        tests->last ? pool_printf(model->pool, " The last test of process %u was %s.", process->pid,
                                  tests->last)
                    : "",
        shell_word(model->pool, tests->last && !tests->has_others ? tests->last : command,
                   "PATTERN"));
}

static void add_faults(struct gathering *gathering, struct model *model, const char *name)
{
    struct job *job = gathering->job;
    const struct process *crashed = allow_crashes(gathering, model);
    struct report report = {.model = model};
    list_losses(&report);
    const char *losses = "";
    EACH (loss, report.losses)
        losses = pool_printf(job->pool, "%s %s", losses, *loss);
    free(report.losses.items);
    bool is_partial = false, is_changed = false;
    EACH (process, model->processes) {
        is_partial |= process->file->is_partial;
        is_changed |= (process->options & CLTAP_OPTION_CHANGED) != 0;
    }
    if (is_changed)
        ADD_FAULT(job, "%s is of a run whose calls a plan changed; record it without the plan.",
                  name);
    else if (is_partial)
        ADD_FAULT(job,
                  "%s holds only a part of its run; record it without --keep-last or a pause, and "
                  "pack it without --from or --to.",
                  name);
    else if (!report.complete)
        ADD_FAULT(job, "%s is incomplete.%s%s", name, losses, crash_remedy(model, crashed));
    else if (model->total.commands == 0)
        ADD_FAULT(job,
                  "%s holds no OpenCL commands. Did the program find a device? To list its failed "
                  "calls, run: cltap report %s",
                  name, shell_path(job->pool, job->paths[gathering->run], "TRACE"));
}

struct model *load_run(struct gathering *gathering, const char *path, const char *name)
{
    struct model_options options = gathering->options->analysis->model;
    options.counts_by_test = gathering->options->by_test;
    struct model *model = model_load(path, &options);
    if (!model) {
        ADD_FAULT(gathering->job, "%s holds no trace that can be read.", name);
        return NULL;
    }
    const struct tests_seen *seen = list_tests(model);
    gather_statuses(gathering->job, model,
                    list_excused(model, seen, &gathering->options->processes));
    model = leave_out_processes(gathering, model, seen, path, options);
    if (model)
        add_faults(gathering, model, name);
    else
        ADD_FAULT(gathering->job, "%s holds no call of a process that is not left out.", name);
    return model;
}
