#include "interpose/base/settings.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interpose/base/system.h"

static char values[CLTAP_SETTING_COUNT][64];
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

static void capture_unknown_name(void)
{
    static const char prefix[] = "CLTAP_";
    for (char **entry = environ; entry && *entry && !unknown_name[0]; entry++) {
        bool is_known =
            sets_variable(*entry, "CLTAP_OUTPUT") || sets_variable(*entry, "CLTAP_PLAN");
        for (int i = 0; i < CLTAP_SETTING_COUNT; i++)
            is_known |= sets_variable(*entry, cltap_setting(i)->variable);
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
    for (int i = 0; i < CLTAP_SETTING_COUNT; i++) {
        const char *value = getenv(cltap_setting(i)->variable);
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

static uint64_t read_value(int number)
{
    const struct cltap_setting *setting = cltap_setting(number);
    const char *text = values[number];
    uint64_t value = 0;
    cltap_read_setting(setting->kind, setting->usual, &value);
    const char *remedy = text[0] ? cltap_read_setting(setting->kind, text, &value) : NULL;
    if (remedy)
        say("%s=%s is not understood: %s. Using %s.", setting->variable, text, remedy,
            setting->usual[0] ? setting->usual : "none");
    return value;
}

void settings_load(void)
{
    static const char all_names[] = "CLTAP_OUTPUT"
#define CLTAP_SETTING(field, variable, ...) ", " variable
#include "cltap/settings.def"
#undef CLTAP_SETTING
        ;
    capture_once();
    if (unknown_name[0])
        say("%s is ignored: the variables are %s.", unknown_name, all_names);
#define CLTAP_SETTING(field, ...) settings.field = read_value(CLTAP_SETTING_NUMBER_##field);
#include "cltap/settings.def"
#undef CLTAP_SETTING
    settings.host_timing = settings.timing == CLTAP_TIMING_HOST;
}
