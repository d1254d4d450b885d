/* A verb is one of cltap's commands, such as `run`. The word keeps them apart from OpenCL's.
 *
 * Each option is one row of a table, which gives its name, its help, and the field that it sets:
 *
 *     {"--all", NULL, take_switch, IN_REQUEST(all), .help = "Cut no table or list short"}
 */
#ifndef REPORT_CMD_VERB_H
#define REPORT_CMD_VERB_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>

/* Stores an option's value, or fails with a message that names the option. `text` is NULL for a
 * switch. Otherwise it lies in `argv`, and may be cut up in place.
 */
typedef void option_taker(void *field, const char *option, const char *text);

struct verb_option {
    const char *name;
    const char *value; /* what the help calls it; NULL for a switch */
    option_taker *take;
    size_t offset;    /* of the field, within the part that its group fills */
    const char *help; /* lines of up to 55 characters */
    char letter;      /* of its short form, or 0 */
};

/* Options that fill one part of a verb's `struct request`. */
struct option_group {
    const struct verb_option *options; /* up to one with no name */
    size_t offset;                     /* of that part */
    const char *heading;               /* in the help, or NULL */
};

#define IN_REQUEST(field) offsetof(struct request, field)

enum { MAX_OPTION_GROUPS = 6 };

struct verb {
    const char *name;
    const char *summary;                               /* a line for `cltap --help` */
    const char *usage;                                 /* the help's lines above the options */
    struct option_group groups[MAX_OPTION_GROUPS + 1]; /* up to one with no options */
    const char *example;
    bool takes_program; /* the first operand and all after it are the program's, options or not */
    int (*run)(int argc, char **argv);
};

extern const struct verb run_verb, report_verb, baseline_verb, check_verb, diff_verb, pack_verb,
    export_verb, calibrate_verb, doctor_verb, start_verb, stop_verb, try_verb, apply_verb;

/* Fills in `request`, and leaves `optind` at the first operand. Answers -h and --help itself, and
 * fails on a bad option.
 */
void read_options(const struct verb *verb, int argc, char **argv, void *request);

/* `command` is the rest of `argv`, from the program's name. Only a warning, since the program may
 * well have an option of the same name; none if "--" came before it.
 */
void warn_of_late_options(const struct verb *verb, char **command);

void print_verb_help(const struct verb *verb);

/* Fails with the message and a pointer to the verb's help. */
__attribute__((format(printf, 2, 3), noreturn)) void fail_usage(const struct verb *verb,
                                                                const char *format, ...);

#endif
