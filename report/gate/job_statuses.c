/* Finds the runs that failed by their exit statuses. Their counts may be low only because they
 * stopped early.
 */
#include "report/base/units.h"
#include "report/gate/gathering.h"
#include "report/gate/shell.h"

enum { LONGEST_COMMAND_SHOWN = 60 };

/* A test may start a program to see it fail. Its parent then outlives it, and exits with 0. */
static bool is_accepted_by_parent(const struct model *model, const struct process *child)
{
    const struct cltap_header *own = &child->file->header;
    EACH (parent, model->processes) {
        const struct cltap_header *header = &parent->file->header;
        if (parent->pid == child->parent_pid && parent->exit_status == 0 &&
            header->end_ns >= own->end_ns &&
            memcmp(header->boot_id, own->boot_id, sizeof own->boot_id) == 0)
            return true;
    }
    return false;
}

static void describe_failure(struct job *job, const char *subject, int status, size_t others)
{
    job->failure = pool_printf(
        job->pool, "%s exited with status %d%s, so the counts may be of only a part of the work.",
        subject, status,
        others ? pool_printf(job->pool, ", and %s more process%s failed", show_count(others).text,
                             others == 1 ? "" : "es")
               : "");
}

static void describe_process(struct job *job, const struct model *model,
                             const struct process *process, size_t others)
{
    char *command = (char *)short_command(model->pool, process);
    if (strlen(command) > LONGEST_COMMAND_SHOWN)
        command = strsep(&command, " ");
    describe_failure(job, pool_printf(model->pool, "The program '%s'", command),
                     process->exit_status, others);
    job->excusing_option =
        pool_printf(job->pool, "--may-crash %s", shell_word(job->pool, command, "PATTERN"));
}

void gather_statuses(struct job *job, const struct model *model, const bool *excused)
{
    const struct process *first = NULL;
    size_t count = 0;
    int run_status = 0;
    bool is_run_excused = false; /* its status may be only that of an excused process */
    EACH (process, model->processes) {
        run_status = MAX(run_status, process->run_status);
        if (excused[process - model->processes.items])
            is_run_excused |= process->exit_status > 0 || process->ending == CLTAP_ENDING_NONE;
        else if (process->exit_status > 0 && is_accepted_by_parent(model, process))
            job->accepted_count++;
        else if (process->exit_status > 0 && count++ == 0)
            first = process;
    }
    if (job->failure)
        return;
    if (first)
        describe_process(job, model, first, count - 1);
    else if (run_status && !is_run_excused)
        describe_failure(job, "The recorded command", run_status, 0);
}
