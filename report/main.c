#include "cltap/version.h"
#include "report/base/errors.h"
#include "report/base/installation.h"
#include "report/base/name_search.h"
#include "report/cmd/verb.h"

#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const struct verb *const verbs[] = {
    &run_verb,    &start_verb,     &stop_verb,   &report_verb, &try_verb,
    &apply_verb,  &baseline_verb,  &check_verb,  &diff_verb,   &pack_verb,
    &export_verb, &calibrate_verb, &doctor_verb, NULL,
};

static void print_help(FILE *out)
{
    fputs("Usage: cltap COMMAND [OPTION]...\n"
          "Finds the lines of an OpenCL program that waste time on transfers and stalls.\n\n",
          out);
    for (const struct verb *const *verb = verbs; *verb; verb++)
        fprintf(out, "  %-17s%s\n", (*verb)->name, (*verb)->summary);
    fputs("\n  --print-library  Print the path to put in LD_PRELOAD\n"
          "  --version        Print the version\n\n"
          "'cltap COMMAND --help' gives each command's options.\n\n"
          "Example:\n  cltap run -- ./my-program input.dat\n",
          out);
}

static int print_library(void)
{
    const char *path = library_path();
    if (path)
        puts(path);
    return path ? STATUS_OK : STATUS_BAD_INPUT;
}

static struct name_search search_verbs(const char *word)
{
    struct name_search search = {.wanted = word};
    for (size_t i = 0; verbs[i]; i++)
        offer_name(&search, verbs[i]->name, i);
    return search;
}

static const struct verb *find_verb(const char *word)
{
    struct name_search search = search_verbs(word);
    if (found_name(&search))
        return verbs[search.number];
    if (is_likely_typo(&search))
        fail("unknown command '%s'; did you mean '%s'?", word, search.nearest);
    fail("unknown command '%s'. The command comes first, as in 'cltap run -- ./app' or "
         "'cltap report TRACE'; see 'cltap --help'",
         word);
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

/* Makes a write past `ulimit -f` an error to report. It takes a handler, because a program that we
 * start would inherit SIG_IGN. If the signal was ignored already, it stays so.
 */
static void survive_file_size_limit(void)
{
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv)
{
    survive_file_size_limit();
    /* Output is UTF-8 whatever the user's locale, so that a report is the same everywhere. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A large table then takes memory only where it is used. Left alone, glibc raises this limit
     * after the first report of two, and clears the second's tables whole.
     */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_INPUT;
    }
    const char *word = argv[1];
    bool asks_help =
        strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
    if (strcmp(word, "--print-library") == 0)
        return print_library();
    if (asks_help && argc > 2)
        print_verb_help(find_verb(argv[2]));
    else if (asks_help)
        print_help(stdout);
    else if (strcmp(word, "--version") == 0 || strcmp(word, "version") == 0)
        puts("cltap " CLTAP_VERSION);
    else
        return find_verb(word)->run(argc - 1, argv + 1);
    return STATUS_OK;
}
