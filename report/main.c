#include "cltap/version.h"
#include "report/base/errors.h"
#include "report/base/installation.h"
#include "report/cmd/verb.h"

#include <locale.h>
#include <string.h>

static const struct verb *const verbs[] = {
    &run_verb,  &report_verb, &baseline_verb,  &check_verb,  &diff_verb,
    &pack_verb, &export_verb, &calibrate_verb, &doctor_verb, NULL,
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

int main(int argc, char **argv)
{
    /* Output is UTF-8 whatever the user's locale, so that a report is the same everywhere. */
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_INPUT;
    }
    const char *word = argv[1];
    for (const struct verb *const *verb = verbs; *verb; verb++)
        if (strcmp(word, (*verb)->name) == 0)
            return (*verb)->run(argc - 1, argv + 1);
    if (strcmp(word, "--print-library") == 0)
        return print_library();
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        print_help(stdout);
    else if (strcmp(word, "--version") == 0)
        puts("cltap " CLTAP_VERSION);
    else
        fail("unknown command '%s'; see 'cltap --help'", word);
    return STATUS_OK;
}
