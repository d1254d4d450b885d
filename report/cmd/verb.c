#include "report/cmd/verb.h"

#include "report/base/errors.h"
#include "report/base/name_search.h"
#include "report/base/numbers.h"
#include "report/base/text.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_OPTIONS = 40, FIRST_LONG_CODE = 256, HELP_COLUMN = 25 };

/* All of a verb's options, as getopt_long wants them. */
struct option_list {
    char letters[2 * MAX_OPTIONS + 4];
    struct option names[MAX_OPTIONS + 1];
    struct verb_option rows[MAX_OPTIONS]; /* with offsets from the start of the request */
};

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

__attribute__((noreturn)) static void refuse_option(const struct verb *verb, const char *word,
                                                    const struct option *options)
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

static struct option_list list_options(const struct verb *verb)
{
    struct option_list list = {0};
    char *letter = stpcpy(list.letters, verb->takes_program ? "+:h" : ":h");
    int count = 0;
    for (const struct option_group *group = verb->groups; group->options; group++)
        for (const struct verb_option *option = group->options; option->name; option++) {
            assert(count < MAX_OPTIONS);
            list.names[count] = (struct option){
                option->name + strlen("--"), option->value ? required_argument : no_argument, NULL,
                option->letter ? option->letter : FIRST_LONG_CODE + count};
            list.rows[count] = *option;
            list.rows[count++].offset += group->offset;
            if (option->letter)
                letter += sprintf(letter, "%c%s", option->letter, option->value ? ":" : "");
        }
    return list;
}

/* NULL after the last. */
static const struct verb_option *next_option(const struct verb *verb, int argc, char **argv,
                                             const struct option_list *list)
{
    int first = optind;
    optarg = NULL;
    int code = getopt_long(argc, argv, list->letters, list->names, NULL);
    const char *word = argv[optind - 1];
    if (code == -1)
        return NULL;
    if (code == 'h' || (code == '?' && strcmp(word, "--help") == 0)) {
        print_verb_help(verb);
        exit(STATUS_OK);
    }
    if (code == ':')
        fail_usage(verb, "%s needs a value", word);
    /* In the middle of a word of letters, getopt has not yet stepped past it. */
    if (code == '?')
        refuse_option(verb, optind > first && word[0] == '-' && word[1] ? word : argv[optind],
                      list->names);
    if (optarg)
        check_value(verb, argv, list->names);
    size_t index = 0;
    while (list->names[index].val != code)
        index++;
    return &list->rows[index];
}

void read_options(const struct verb *verb, int argc, char **argv, void *request)
{
    struct option_list list = list_options(verb);
    for (const struct verb_option *option; (option = next_option(verb, argc, argv, &list));)
        option->take((char *)request + option->offset, option->name, optarg);
}

static bool is_option_of(const struct verb *verb, const char *word)
{
    for (const struct option_group *group = verb->groups; group->options; group++)
        for (const struct verb_option *option = group->options; option->name; option++)
            if (strcmp(word, option->name) == 0 ||
                (option->letter && strcmp(word, (char[]){'-', option->letter, '\0'}) == 0))
                return true;
    return false;
}

void warn_of_late_options(const struct verb *verb, char **command)
{
    if (strcmp(command[-1], "--") == 0)
        return;
    for (char **word = command + 1; *word; word++) {
        if (is_option_of(verb, *word)) {
            complain("%s comes after %s, so it goes to that program. Put cltap's options first, "
                     "then -- and the program",
                     *word, command[0]);
            return;
        }
    }
}

/* The shell completions and the manual page are made from these lines. */
static void print_option(const struct verb_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    column += printf("%s%s%s", option->name, option->value ? " " : "", text_or(option->value, ""));
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    char *rest = strdupa(option->help);
    for (const char *line; (line = strsep(&rest, "\n")); column = 0)
        printf("%*s%s\n", MAX(HELP_COLUMN - column, 2), "", line);
}

void print_verb_help(const struct verb *verb)
{
    printf("%s\n", verb->usage);
    for (const struct option_group *group = verb->groups; group->options; group++)
        for (const struct verb_option *option = group->options; option->name; option++) {
            if (group->heading && option == group->options)
                printf("\n%s\n", group->heading);
            print_option(option);
        }
    printf("%sExample:\n  %s\n", verb->groups[0].options ? "\n" : "", verb->example);
}
