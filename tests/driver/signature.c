/* Finds kernels and their parameters in source text. Macros are not expanded. */
#include "tests/driver/program.h"

#include <regex.h>
#include <stdio.h>
#include <utlist.h>

#define KERNEL_PATTERN "\\b(__)?kernel\\b[^;{]*\\bvoid\\s+(\\w+)\\s*\\(([^)]*)\\)"
enum { NAME_GROUP = 2, PARAMETERS_GROUP = 3, GROUP_COUNT };

static struct parameter parse_parameter(char *text)
{
    struct parameter parameter = {.space = CL_KERNEL_ARG_ADDRESS_PRIVATE};
    if (strchr(text, '*') || strstr(text, "image1d_") || strstr(text, "image2d_") ||
        strstr(text, "image3d_"))
        parameter.space = CL_KERNEL_ARG_ADDRESS_GLOBAL;
    for (char *word, *rest = text; (word = strtok_r(rest, " \t\r\n*", &rest));) {
        if (strcmp(word, "local") == 0 || strcmp(word, "__local") == 0)
            parameter.space = CL_KERNEL_ARG_ADDRESS_LOCAL;
        snprintf(parameter.name, sizeof parameter.name, "%s", word);
    }
    return parameter;
}

static struct signature *parse_signature(const char *source, const regmatch_t *groups)
{
    regmatch_t name = groups[NAME_GROUP], list = groups[PARAMETERS_GROUP];
    struct signature *signature = allocate(sizeof *signature);
    snprintf(signature->name, MAX_NAME, "%.*s", name.rm_eo - name.rm_so, source + name.rm_so);
    char *parameters = allocate(list.rm_eo - list.rm_so + 1);
    memcpy(parameters, source + list.rm_so, list.rm_eo - list.rm_so);
    for (char *text, *rest = parameters; (text = strtok_r(rest, ",", &rest));) {
        struct parameter parameter = parse_parameter(text);
        if (*parameter.name && strcmp(parameter.name, "void") != 0 &&
            signature->count < MAX_ARGUMENTS)
            signature->parameters[signature->count++] = parameter;
    }
    free(parameters);
    return signature;
}

struct signature *find_signatures(const char *source)
{
    regex_t pattern;
    regmatch_t groups[GROUP_COUNT];
    struct signature *signatures = NULL;
    if (regcomp(&pattern, KERNEL_PATTERN, REG_EXTENDED) != 0)
        abort();
    for (; regexec(&pattern, source, GROUP_COUNT, groups, 0) == 0; source += groups[0].rm_eo) {
        struct signature *signature = parse_signature(source, groups);
        LL_APPEND(signatures, signature);
    }
    regfree(&pattern);
    return signatures;
}
