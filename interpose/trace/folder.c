/* Without CLTAP_OUTPUT, the processes of a run must agree on a folder without talking to each
 * other. Each names it after the run's first process: the furthest ancestor that was started with
 * cltap.
 */
#include "interpose/trace/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cltap/format.h"
#include "interpose/base/settings.h"
#include "interpose/base/system.h"

enum { MAX_ENVIRONMENT = 1 << 20, LOCK_TRIES = 200, LOCK_PAUSE_US = 1000 };

static char folder[PATH_MAX];
static int folder_error;

/* A missing parent is never the cause: the failure to make that parent is. */
static void make_folder(void)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST && errno != ENOENT)
        folder_error = errno;
}

/* The variables that a process was started with. */
struct environment {
    char *text;
    size_t length;
};

static void read_environment(struct environment *environment, pid_t pid)
{
    if (environment->text)
        environment->length =
            read_file(environment->text, MAX_ENVIRONMENT, "/proc/%d/environ", pid);
}

static const char *value_in(const struct environment *environment, const char *name)
{
    for (size_t at = 0; at < environment->length; at += strlen(environment->text + at) + 1)
        if (sets_variable(environment->text + at, name))
            return environment->text + at + strlen(name) + 1;
    return "";
}

static pid_t find_first_process(struct environment *environment)
{
    pid_t first = getpid();
    for (pid_t parent = getppid(); parent > 0; parent = process_status(parent).parent) {
        read_environment(environment, parent);
        if (!strstr(value_in(environment, "LD_PRELOAD"), "libcltap") &&
            !strstr(value_in(environment, "OPENCL_LAYERS"), "libcltap"))
            break;
        first = parent;
    }
    read_environment(environment, first);
    return first;
}

static bool find_folder_in(const char *place, const char *run)
{
    char pattern[NAME_MAX];
    snprintf(pattern, sizeof pattern, "cltap-*-%s", run);
    DIR *listing = open_folder(place);
    if (!listing)
        return false;
    bool found = false;
    for (struct dirent *entry; !found && (entry = readdir(listing));)
        found = fnmatch(pattern, entry->d_name, 0) == 0 &&
                format_path(folder, "%s/%s", place, entry->d_name);
    closedir(listing);
    return found;
}

/* Two programs of one run may start at once. The program may hold this lock itself, so it is
 * only waited for briefly. Closing the descriptor unlocks.
 */
static int lock_place(const char *place)
{
    int descriptor = open_above_stdio(place, O_RDONLY | O_DIRECTORY, 0);
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        usleep(LOCK_PAUSE_US);
    }
    return descriptor;
}

static void find_or_make_folder_in(const char *place, const char *run)
{
    int locked = lock_place(place);
    if (!find_folder_in(place, run)) {
        char program[64];
        snprintf(program, sizeof program, "%s", program_invocation_short_name);
        make_plain(program);
        format_path(folder, "%s/cltap-%s-%s", place, program, run);
        make_folder();
    }
    if (locked >= 0)
        close(locked);
}

static void choose_default_folder(void)
{
    struct environment environment = {.text = malloc(MAX_ENVIRONMENT)};
    pid_t first = find_first_process(&environment);
    char run[48], link[48], place[PATH_MAX];
    snprintf(run, sizeof run, "%d-%" PRIu64, first, process_status(first).start_ticks);
    snprintf(link, sizeof link, "/proc/%d/cwd", first);
    if (first == getpid() || !realpath(link, place))
        format_path(place, "%s", settings.start_folder);

    /* The run may have changed folder since an earlier process recorded. */
    if (!find_folder_in(value_in(&environment, "PWD"), run) &&
        !find_folder_in(value_in(&environment, "OLDPWD"), run))
        find_or_make_folder_in(place, run);
    free(environment.text);
}

static void make_folder_and_parents(void)
{
    for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        make_folder();
        *slash = '/';
    }
    make_folder();
}

const char *run_folder(void)
{
    if (folder[0]) /* a forked child keeps its parent's */
        return folder;
    if (settings.output) {
        format_path(folder, "%s", settings.output);
        make_folder_and_parents();
    } else {
        choose_default_folder();
    }
    return folder;
}

int run_folder_error(void)
{
    return folder_error;
}

bool trace_file_path(char *path, const char *in_folder, pid_t pid, int number)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    make_plain(host);
    return format_path(path, "%s/%s-%d-%d" CLTAP_FILE_SUFFIX, in_folder, host, pid, number);
}
