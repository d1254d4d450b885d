/* `cltap start` and `cltap stop`. They reach running processes through a word in the header of each
 * one's file, which it reads at every call, and later processes through a file in the folder.
 */
#include "report/base/errors.h"
#include "report/base/text.h"
#include "report/cmd/output.h"
#include "report/cmd/run_folder.h"
#include "report/cmd/verb.h"
#include "report/trace/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A folder with no trace yet is taken if it is empty, as `cltap run` leaves it at first. */
static void check_folder(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        fail("cannot open %s: %s; name the folder that the program records into", folder,
             strerror(errno));
    bool is_run = false, has_other = false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        is_run |= is_trace_name(entry->d_name) || strcmp(entry->d_name, CLTAP_SWITCH_FILE) == 0;
        has_other |= entry->d_name[0] != '.' && strcmp(entry->d_name, "calibration.json") != 0;
    }
    closedir(listing);
    if (!is_run && has_other)
        fail("%s holds no " CLTAP_FILE_SUFFIX
             " file; name the folder that the program records into",
             folder);
}

static void write_switch(struct pool *pool, const char *folder, enum cltap_request request)
{
    struct output output = output_open(pool_printf(pool, "%s/" CLTAP_SWITCH_FILE, folder));
    fputs(request == CLTAP_ASKED_TO_STOP ? CLTAP_SWITCH_OFF : CLTAP_SWITCH_ON, output.stream);
    output_close(&output);
}

enum answer { NOT_RUNNING, ASKED, REFUSED, ANSWER_COUNT };

struct asking {
    struct pool *pool;
    enum cltap_request request;
    size_t counts[ANSWER_COUNT];
};

static enum answer ask_process(struct pool *pool, const char *path, uint32_t request)
{
    struct cltap_header header;
    if (!read_trace_header(path, &header) || header_problem(pool, &header) ||
        header.ending != CLTAP_ENDING_NONE)
        return NOT_RUNNING;
    if (header.version != CLTAP_FORMAT_VERSION) {
        complain("%s is recorded by an older libcltap.so, which cannot be switched",
                 printable_text(pool, path));
        return REFUSED;
    }
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool is_asked = file >= 0 && pwrite(file, &request, sizeof request,
                                        offsetof(struct cltap_header, request)) == sizeof request;
    if (!is_asked)
        complain("cannot write to %s: %s; run this as the program's user",
                 printable_text(pool, path), strerror(errno));
    if (file >= 0)
        close(file);
    return is_asked ? ASKED : REFUSED;
}

static void ask_and_count(const char *path, void *data)
{
    struct asking *asking = data;
    asking->counts[ask_process(asking->pool, path, asking->request)]++;
}

static int switch_folder(const struct verb *verb, int argc, char **argv, enum cltap_request request)
{
    read_options(verb, argc, argv, NULL);
    if (argc - optind != 1)
        fail_usage(verb, "give the folder that the program records into");
    const char *folder = argv[optind];
    struct pool *pool = pool_create();
    check_folder(folder);
    write_switch(pool, folder, request);

    struct asking asking = {pool, .request = request};
    visit_traces(folder, ask_and_count, &asking);
    const size_t *counts = asking.counts;
    const char *state = request == CLTAP_ASKED_TO_STOP ? "off" : "on";
    if (counts[ASKED])
        printf("Recording is %s in %zu process%s, from the next OpenCL call.\n", state,
               counts[ASKED], counts[ASKED] == 1 ? "" : "es");
    else if (!counts[REFUSED])
        printf("No process is using OpenCL there now. Recording is %s for any that starts to.\n",
               state);
    pool_destroy(pool);
    return counts[REFUSED] ? STATUS_BAD_INPUT : STATUS_OK;
}

static int start(int argc, char **argv)
{
    return switch_folder(&start_verb, argc, argv, CLTAP_ASKED_TO_START);
}

static int stop(int argc, char **argv)
{
    return switch_folder(&stop_verb, argc, argv, CLTAP_ASKED_TO_STOP);
}

const struct verb start_verb = {
    .name = "start",
    .summary = "Turn a running program's recording on",
    .usage = "Usage: cltap start DIR\n"
             "Turns recording on for every process that records into DIR, now or later.\n"
             "No signal is sent. Run it on the program's machine, as its user.\n",
    .example = "cltap run --paused -o trace -- ./service &\n"
               "  cltap start trace; sleep 10; cltap stop trace; cltap report trace",
    .run = start,
};

const struct verb stop_verb = {
    .name = "stop",
    .summary = "Turn it off, until the next start",
    .usage = "Usage: cltap stop DIR\n"
             "Turns recording off for every process that records into DIR, now or later.\n"
             "The program runs on, and its trace stays as it is until 'cltap start DIR'.\n",
    .example = "cltap stop trace && cltap pack trace -o slow.cltap",
    .run = stop,
};
