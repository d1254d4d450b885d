#include "interpose/base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cltap/switch.h"
#include "interpose/base/system.h"

#define DEFAULT_MAX_SIZE (UINT64_C(4) << 30)

enum variable { REPORT, TIMING, STACKS, HASH, MAX_SIZE, VARIABLE_COUNT };

static const char *const names[VARIABLE_COUNT] = {"CLTAP_REPORT", "CLTAP_TIMING", "CLTAP_STACKS",
                                                  "CLTAP_HASH", "CLTAP_MAX_SIZE"};
static char values[VARIABLE_COUNT][64];
static char unknown_name[64];

struct settings settings;

static void copy_trimmed(char *copy, size_t size, const char *text)
{
    text += strspn(text, CLTAP_SPACES);
    size_t length = strnlen(text, size - 1);
    while (length && strchr(CLTAP_SPACES, text[length - 1]))
        length--;
    memcpy(copy, text, length);
}

/* A relative folder is made absolute in the variable too, or children that start elsewhere would
 * each record into a folder of their own.
 */
static void capture_output(void)
{
    static char start_folder[PATH_MAX], output[PATH_MAX];
    const char *given = getenv("CLTAP_OUTPUT");
    settings.start_folder = getcwd(start_folder, sizeof start_folder) ? start_folder : ".";
    if (!given || !given[0])
        return;
    settings.output = output;
    if (given[0] == '/')
        format_path(output, "%s", given);
    else if (format_path(output, "%s/%s", settings.start_folder, given) && output[0] == '/')
        setenv("CLTAP_OUTPUT", output, 1);
}

static bool sets(const char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=';
}

static void capture_unknown_name(void)
{
    static const char prefix[] = "CLTAP_";
    for (char **entry = environ; entry && *entry && !unknown_name[0]; entry++) {
        bool is_known = sets(*entry, "CLTAP_OUTPUT");
        for (int i = 0; i < VARIABLE_COUNT; i++)
            is_known |= sets(*entry, names[i]);
        size_t length = strcspn(*entry, "=");
        if (!is_known && strncmp(*entry, prefix, strlen(prefix)) == 0 &&
            length < sizeof unknown_name)
            memcpy(unknown_name, *entry, length);
    }
}

static void capture(void)
{
    int saved_errno = errno;
    capture_output();
    capture_unknown_name();
    for (int i = 0; i < VARIABLE_COUNT; i++) {
        const char *value = getenv(names[i]);
        if (value)
            copy_trimmed(values[i], sizeof values[i], value);
    }
    errno = saved_errno;
}

/* Another library's constructor may call OpenCL before this one has run. */
__attribute__((constructor)) static void capture_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, capture);
}

static bool is_word(const char *text, const char *word)
{
    return strcasecmp(text, word) == 0;
}

static bool read_switch(enum variable variable, bool usual)
{
    int value = cltap_switch_value(values[variable]);
    if (value >= 0)
        return value;
    if (values[variable][0])
        say("%s=%s is not understood: set it to 0 or 1. Using %d.", names[variable],
            values[variable], usual);
    return usual;
}

static bool read_host_timing(void)
{
    const char *value = values[TIMING];
    if (value[0] && !is_word(value, "host") && !is_word(value, "device"))
        say("CLTAP_TIMING=%s is not understood: set it to device or host. Using device.", value);
    return is_word(value, "host");
}

/* 0 if it is no size. strtod would follow the program's locale. */
static uint64_t parse_size(const char *text)
{
    static const char units[] = "KMGT";
    double size = 0;
    for (; isdigit((unsigned char)*text); text++)
        size = size * 10 + (*text - '0');
    if (*text == '.') {
        double weight = 1;
        while (isdigit((unsigned char)*++text))
            size += (*text - '0') * (weight /= 10);
    }
    text += strspn(text, CLTAP_SPACES);
    const char *unit = *text ? strchr(units, toupper((unsigned char)*text)) : NULL;
    if (unit) {
        size *= (double)(UINT64_C(1024) << (10 * (unit - units)));
        text++;
    }
    bool ends_well = !*text || is_word(text, "B") || (unit && is_word(text, "iB"));
    return ends_well && size < (double)INT64_MAX ? (uint64_t)size : 0;
}

static uint64_t read_max_size(void)
{
    uint64_t size = parse_size(values[MAX_SIZE]);
    if (!size && values[MAX_SIZE][0])
        say("CLTAP_MAX_SIZE=%s is not a size above zero: write one such as 512M. Using 4G.",
            values[MAX_SIZE]);
    return size ? size : DEFAULT_MAX_SIZE;
}

void settings_load(void)
{
    capture_once();
    if (unknown_name[0])
        say("%s is ignored: the variables are CLTAP_OUTPUT, CLTAP_REPORT, CLTAP_TIMING, "
            "CLTAP_STACKS, CLTAP_HASH and CLTAP_MAX_SIZE.",
            unknown_name);
    settings.report = read_switch(REPORT, true);
    settings.stacks = read_switch(STACKS, false);
    settings.hash = read_switch(HASH, false);
    settings.host_timing = read_host_timing();
    settings.max_size = read_max_size();
}
