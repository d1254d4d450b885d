#include "report/cmd/verb.h"

#include "report/base/errors.h"
#include "report/base/memory.h"
#include "report/base/name_search.h"
#include "report/base/numbers.h"

#include <bsd/string.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

void fail_usage(const struct verb *verb, const char *format, ...)
{
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    fail("%s; see 'cltap %s --help'", message, verb->name);
}

static struct name_search search_options(const char *name, const struct option *options)
{
    struct name_search search = {.wanted = name};
    for (size_t i = 0; options[i].name; i++)
        offer_name(&search, options[i].name, i);
    return search;
}

static void refuse_option(const struct verb *verb, const char *word, const struct option *options)
{
    const char *name = word + strspn(word, "-");
    struct name_search search = search_options(strndupa(name, strcspn(name, "=")), options);
    if (is_likely_typo(&search))
        fail("unknown option %s; did you mean --%s?", word, search.nearest);
    fail_usage(verb, "unknown option %s", word);
}

/* getopt would take "--" for the folder in "-o -- ./app", and "utput" in "-output". */
static void check_value(const struct verb *verb, char **argv, const struct option *options)
{
    const char *word = argv[optind - 1];
    if (optarg == word && strncmp(word, "--", 2) == 0)
        fail_usage(verb, "%s needs a value before %s", argv[optind - 2], word);
    if (optarg == word || word[1] == '-')
        return;
    struct name_search search = search_options(word + 1, options);
    if (found_name(&search))
        refuse_option(verb, word, options);
    optarg += *optarg == '=';
}

int next_option(const struct verb *verb, int argc, char **argv, const char *short_options,
                const struct option *options)
{
    char letters[64];
    int stops_early = short_options[0] == '+';
    snprintf(letters, sizeof letters, "%s:h%s", stops_early ? "+" : "",
             short_options + stops_early);
    int first = optind;
    optarg = NULL;
    int option = getopt_long(argc, argv, letters, options, NULL);
    const char *word = argv[optind - 1];
    if (option == 'h' || (option == '?' && strcmp(word, "--help") == 0)) {
        fputs(verb->help, stdout);
        exit(STATUS_OK);
    }
    if (option == ':')
        fail_usage(verb, "%s needs a value", word);
    /* In the middle of a word of letters, getopt has not yet stepped past it. */
    if (option == '?')
        refuse_option(verb, optind > first && word[0] == '-' && word[1] ? word : argv[optind],
                      options);
    if (option != -1 && optarg)
        check_value(verb, argv, options);
    return option;
}

int choose(const char *option, const char *value, const char *const *choices)
{
    char listed[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(value, choices[i]) == 0)
            return i;
        strlcat(listed, i == 0 ? "" : choices[i + 1] ? ", " : " or ", sizeof listed);
        strlcat(listed, choices[i], sizeof listed);
    }
    fail("%s cannot be '%s': use %s", option, value, listed);
}

int choose_format(const char *named, const char *path, const char *const *formats, int usual)
{
    static const char *const endings[][2] = {
        {".html", "html"},   {".htm", "html"},     {".json", "json"}, {".md", "markdown"},
        {".sarif", "sarif"}, {".xml", "junit"},    {".csv", "csv"},   {".json", "perfetto"},
        {".db", "sqlite"},   {".sqlite", "sqlite"}};
    if (named)
        return choose("--format", named, formats);
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        for (int format = 0; formats[format]; format++)
            if (strcasecmp(ending, endings[i][0]) == 0 &&
                strcmp(formats[format], endings[i][1]) == 0)
                return format;
    return usual;
}

static char *unfinished_path;

static void remove_unfinished(void)
{
    if (unfinished_path)
        unlink(unfinished_path);
}

struct output output_open(const char *path)
{
    if (!path || strcmp(path, "-") == 0)
        return (struct output){.stream = stdout, .path = "standard output"};
    struct output output = {.path = path};
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode)) {
        size_t size = strlen(path) + 32;
        output.partial_path = NEW_ARRAY(char, size);
        snprintf(output.partial_path, size, "%s.%d.partial", path, getpid());
        unfinished_path = output.partial_path;
        atexit(remove_unfinished);
    }
    output.stream = output.partial_path ? fopen(output.partial_path, "wxe") : fopen(path, "we");
    if (!output.stream)
        fail("cannot write %s: %s; choose another place with -o", path, strerror(errno));
    return output;
}

void output_close(struct output *output)
{
    int failed = ferror(output->stream);
    failed |= output->stream == stdout ? fflush(stdout) : fclose(output->stream);
    if (failed || (output->partial_path && rename(output->partial_path, output->path) != 0))
        fail("cannot write %s: %s", output->path, strerror(errno));
    if (unfinished_path == output->partial_path)
        unfinished_path = NULL;
    free(output->partial_path);
}
