#include "report/cmd/try_runs.h"

#include "report/base/clock.h"
#include "report/base/errors.h"
#include "report/base/installation.h"
#include "report/base/progress.h"
#include "report/base/scratch.h"
#include "report/base/text.h"
#include "report/base/units.h"
#include "report/cmd/launch.h"
#include "report/try/plan_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)

/* A later run may take 20 times as long as the first, plus 30 s, as profiling can slow it much. */
enum { TIMEOUT_FACTOR = 20, TIMEOUT_SECONDS = 30, FIRST_TIMEOUT_SECONDS = 600 };
enum { LONG_RUN_SECONDS = 10, SHOWN_ERROR_BYTES = 2000 };
enum { HUNG = 1 << 16 }; /* in place of a wait status, which is never this large */

static const double PROFILING_DONE = 0.02;

static char folder[PATH_MAX];

struct invocation {
    char **command;
    const char *library; /* to preload, or NULL */
    const char *settings[3][2];
    const char *input, *output; /* files; NULL for the runner's input, and for none */
    double done;                /* for the progress line */
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(void)
{
    progress_clear();
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

static const char *own_file(const struct runner *runner, const char *name)
{
    return pool_printf(runner->pool, "%s/%s", folder, name);
}

/* An idle pipe is what many CI jobs have for stdin, so only one with data in it is refused. The
 * data may be slow to come, so this is asked after every run. */
static void refuse_piped_input(const struct runner *runner)
{
    int waiting = 0;
    if (runner->input_offset < 0 && !isatty(STDIN_FILENO) &&
        ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
        fail("input from a pipe can be read only once, and the program must be run many times. "
             "Save the input in a file, and use 'cltap try -- PROGRAM < FILE'");
}

void runner_start(struct runner *runner)
{
    if (!(runner->recorder = library_path()) || !(runner->applier = applier_path()))
        exit(STATUS_BAD_INPUT);
    require_preloadable(runner->applier);
    struct stat input;
    bool is_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
    runner->input_offset = is_file ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
    refuse_piped_input(runner);
    char *made = pool_printf(runner->pool, "%s/cltap-try-XXXXXX", scratch_folder());
    if (!mkdtemp(made) || !realpath(made, folder))
        fail("cannot make a folder in %s: %s; set TMPDIR", scratch_folder(), strerror(errno));
    atexit(remove_folder);
    mkdir(own_file(runner, "scorecards"), 0700);
    /* The user's settings for the recorder would change what the profile shows. */
    for (size_t i = 0; environ[i];) {
        if (strncmp(environ[i], "CLTAP_", strlen("CLTAP_")) == 0 && strchr(environ[i], '='))
            unsetenv(pool_printf(runner->pool, "%.*s", (int)strcspn(environ[i], "="), environ[i]));
        else
            i++;
    }
}

static void redirect(int descriptor, const char *path, int flags)
{
    int file = open(path, flags, 0600);
    if (file < 0 || dup2(file, descriptor) < 0)
        _exit(STATUS_RUN_FAILED);
    if (file != descriptor)
        close(file);
}

__attribute__((noreturn)) static void start_child(const struct runner *runner,
                                                  const struct invocation *invocation)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (invocation->input || runner->input_offset < 0)
        redirect(STDIN_FILENO, text_or(invocation->input, "/dev/null"), O_RDONLY);
    else
        lseek(STDIN_FILENO, runner->input_offset, SEEK_SET);
    redirect(STDOUT_FILENO, text_or(invocation->output, "/dev/null"), O_WRONLY | O_CREAT | O_TRUNC);
    redirect(STDERR_FILENO, own_file(runner, "stderr"), O_WRONLY | O_CREAT | O_TRUNC);
    for (size_t i = 0; i < COUNT_OF(invocation->settings) && invocation->settings[i][0]; i++)
        setenv(invocation->settings[i][0], invocation->settings[i][1], 1);
    if (invocation->library)
        inject_library(invocation->library, VIA_PRELOAD);
    _exit(become_program(invocation->command));
}

static int64_t timeout_of(const struct runner *runner)
{
    return runner->timeout_ns     ? runner->timeout_ns
           : runner->first_run_ns ? TIMEOUT_FACTOR * runner->first_run_ns + TIMEOUT_SECONDS * SECOND
                                  : FIRST_TIMEOUT_SECONDS * SECOND;
}

static void kill_group(pid_t child)
{
    kill(-child, SIGKILL);
    kill(child, SIGKILL); /* it may not have made its group yet */
    waitpid(child, NULL, 0);
}

/* The program has a group of its own, so that it can be ended with all that it started. A Ctrl-C
 * therefore comes only to us.
 */
static int await_child(const struct runner *runner, const struct invocation *invocation,
                       pid_t child, const sigset_t *signals)
{
    int64_t start = monotonic_ns();
    bool may_warn = !runner->first_run_ns;
    int status;
    while (waitpid(child, &status, WNOHANG) != child) {
        int64_t elapsed = monotonic_ns() - start;
        if (elapsed > timeout_of(runner)) {
            kill_group(child);
            return HUNG;
        }
        if (may_warn && elapsed > LONG_RUN_SECONDS * SECOND) {
            progress_clear();
            complain("the first run is still going. A program that does not end by itself cannot "
                     "be tried; a long one is better tried on a smaller input. Ctrl-C stops");
            may_warn = false;
        }
        progress_show(invocation->library == runner->recorder ? "Profiling"
                      : runner->first_run_ns                  ? "Trying"
                                                              : "First run",
                      invocation->done);
        int number = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = SECOND / 10});
        if (number > 0 && number != SIGCHLD) {
            kill_group(child);
            remove_folder();
            raise(number); /* it ends us as soon as the caller unblocks it */
            return HUNG;
        }
    }
    return status;
}

/* Gives its wait status, or HUNG. */
static int invoke(const struct runner *runner, const struct invocation *invocation)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t signals, mask;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, numbers[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    pid_t child = fork();
    if (child < 0)
        fail("cannot start %s: %s", invocation->command[0], strerror(errno));
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &mask, NULL);
        start_child(runner, invocation);
    }
    int status = await_child(runner, invocation, child, &signals);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    refuse_piped_input(runner);
    return status;
}

static const char *ending_text(const struct runner *runner, int status)
{
    if (status == HUNG)
        return pool_printf(runner->pool, "did not end within %s",
                           show_time(timeout_of(runner)).text);
    if (WIFSIGNALED(status))
        return pool_printf(runner->pool, "crashed (%s)", strsignal(WTERMSIG(status)));
    return pool_printf(runner->pool, "exited with status %d", WEXITSTATUS(status));
}

static struct last_words read_last_words(const struct runner *runner)
{
    struct last_words words = {0};
    char text[SHOWN_ERROR_BYTES + 1];
    FILE *file = fopen(own_file(runner, "stderr"), "re");
    if (!file)
        return words;
    fseek(file, -SHOWN_ERROR_BYTES, SEEK_END);
    size_t size = fread(text, 1, SHOWN_ERROR_BYTES, file);
    fclose(file);
    text[size] = '\0';
    /* A carriage return ends a line of a progress bar. */
    for (char *line = text; line < text + size; line += strlen(line) + 1) {
        line[strcspn(line, "\r\n")] = '\0';
        if (!*line)
            continue;
        if (words.count == COUNT_OF(words.lines))
            memmove(words.lines, words.lines + 1, --words.count * sizeof *words.lines);
        words.lines[words.count++] = printable_text(runner->pool, line);
    }
    return words;
}

void show_last_words(const struct last_words *words)
{
    progress_clear();
    for (size_t i = 0; i < words->count; i++)
        fprintf(stderr, "%s\n", words->lines[i]);
}

static void show_last_errors(const struct runner *runner)
{
    struct last_words words = read_last_words(runner);
    show_last_words(&words);
}

static void require_good_ending(const struct runner *runner, int status, const char *how)
{
    if (status != HUNG && !WIFSIGNALED(status))
        return;
    show_last_errors(runner);
    fail("%s %s %s, so it cannot be tried%s", runner->command[0], ending_text(runner, status), how,
         status == HUNG ? ". Give it an input on which it ends, or a longer --timeout" : "");
}

/* Adds up and removes the scorecard that the applier left for each process. False if no process
 * enqueued anything.
 */
static bool read_scorecards(const struct runner *runner, const uint8_t *owners,
                            struct run_result *result)
{
    static struct cltap_scorecard card;
    uint64_t first = UINT64_MAX, last = 0;
    DIR *cards = opendir(own_file(runner, "scorecards"));
    for (struct dirent *entry; cards && (entry = readdir(cards));) {
        int file = openat(dirfd(cards), entry->d_name, O_RDONLY | O_CLOEXEC);
        bool is_whole = file >= 0 && read(file, &card, sizeof card) == sizeof card;
        if (file >= 0)
            close(file);
        unlinkat(dirfd(cards), entry->d_name, 0);
        if (!is_whole || !card.first_ns)
            continue;
        first = MIN(first, card.first_ns);
        last = MAX(last, card.last_ns);
        result->aspects[ASPECT_DATA] += card.digest;
        result->reads += card.reads;
        result->read_bytes += card.read_bytes;
        for (size_t line = 0; line < CLTAP_MAX_PLAN_CHANGES; line++)
            for (int reason = 0; reason < CLTAP_REASON_COUNT; reason++)
                result->counts[owners[line]][reason] += card.counts[line][reason];
    }
    if (cards)
        closedir(cards);
    result->span_ns = last > first ? (int64_t)(last - first) : 0;
    return first != UINT64_MAX;
}

/* Runs the --check command on the program's output, and gives a hash of its status and output. */
static uint64_t run_check(const struct runner *runner, double done, bool is_first)
{
    struct invocation invocation = {(char *[]){"/bin/sh", "-c", (char *)runner->check, NULL},
                                    .input = own_file(runner, "stdout"),
                                    .output = own_file(runner, "checked"), .done = done};
    int status = invoke(runner, &invocation);
    if (status && is_first) {
        show_last_errors(runner);
        fail("the --check command %s after an unchanged run, so it cannot judge the changes",
             ending_text(runner, status));
    }
    uint64_t outcome = status;
    char block[BUFSIZ];
    FILE *file = fopen(invocation.output, "re");
    for (size_t size; file && (size = fread(block, 1, sizeof block, file));)
        outcome = XXH3_64bits_withSeed(block, size, outcome);
    if (file)
        fclose(file);
    return outcome;
}

static void require_commands(const struct runner *runner, int status, bool has_commands)
{
    if (has_commands)
        return;
    show_last_errors(runner);
    const char *program = runner->command[0];
    if (status)
        fail("%s %s before it sent any OpenCL command, so there is nothing to try", program,
             ending_text(runner, status));
    fail("no OpenCL commands were seen, so there is nothing to try. If the program makes some, "
         "'cltap doctor %s' says what hides them",
         program);
}

struct run_result run_with_changes(void *state, const struct tried_changes *changes, change_set set,
                                   bool is_timed, double done)
{
    struct runner *runner = state;
    uint8_t owners[CLTAP_MAX_PLAN_CHANGES] = {0};
    const char *plan_path = own_file(runner, "plan");
    FILE *plan = fopen(plan_path, "we");
    if (plan)
        write_plan(plan, changes, set, owners);
    if (!plan || fclose(plan) != 0)
        fail("cannot write %s: %s", plan_path, strerror(errno));

    bool is_checked = runner->check && !is_timed, is_first = !runner->first_run_ns;
    struct invocation invocation = {runner->command,
                                    runner->applier,
                                    {{"CLTAP_PLAN", plan_path},
                                     {CLTAP_SCORECARD_VARIABLE, own_file(runner, "scorecards")},
                                     {is_timed ? NULL : CLTAP_DIGEST_VARIABLE, "1"}},
                                    .output = is_checked ? own_file(runner, "stdout") : NULL,
                                    .done = done};
    int64_t start = monotonic_ns();
    int status = invoke(runner, &invocation);
    struct run_result result = {.aspects[ASPECT_ENDING] = status,
                                .ending = ending_text(runner, status),
                                .wall_ns = monotonic_ns() - start};
    bool has_commands = read_scorecards(runner, owners, &result);
    if (!set)
        require_good_ending(runner, status, "with no change made");
    if (is_first) {
        require_commands(runner, status, has_commands);
        runner->first_errors = read_last_words(runner);
        runner->first_run_ns = MAX(result.wall_ns, 1);
    }
    if (is_checked)
        result.aspects[ASPECT_CHECK] = run_check(runner, done, is_first);
    return result;
}

const char *run_with_recorder(struct runner *runner, const char *variable)
{
    const char *trace = own_file(runner, variable);
    mkdir(trace, 0700);
    struct invocation invocation = {
        runner->command, runner->recorder,
        .settings = {{"CLTAP_OUTPUT", trace}, {"CLTAP_REPORT", "0"}, {variable, "1"}},
        .done = PROFILING_DONE};
    require_good_ending(runner, invoke(runner, &invocation), "while it was profiled");
    return trace;
}
