/* The rows of settings.def, and how both halves read their values. */
#ifndef CLTAP_SETTINGS_H
#define CLTAP_SETTINGS_H

#include "cltap/quantity.h"
#include "cltap/switch.h"

enum cltap_setting_kind {
    CLTAP_SETTING_SWITCH,
    CLTAP_SETTING_SIZE,
    CLTAP_SETTING_TIME,
    CLTAP_SETTING_TIMING,
};

enum cltap_timing { CLTAP_TIMING_DEVICE, CLTAP_TIMING_HOST, CLTAP_TIMING_SAMPLED };
#define CLTAP_TIMING_NAMES                                                                         \
    {                                                                                              \
        "device", "host", "sampled", NULL                                                          \
    }

struct cltap_setting {
    const char *variable, *option;
    enum cltap_setting_kind kind;
    const char *usual;
};

enum {
#define CLTAP_SETTING(field, ...) CLTAP_SETTING_NUMBER_##field,
#include "cltap/settings.def"
#undef CLTAP_SETTING
    CLTAP_SETTING_COUNT
};

static inline const struct cltap_setting *cltap_setting(int number)
{
    static const struct cltap_setting rows[] = {
#define CLTAP_SETTING(field, variable, option, kind, usual)                                        \
    {variable, option, CLTAP_SETTING_##kind, usual},
#include "cltap/settings.def"
#undef CLTAP_SETTING
    };
    return &rows[number];
}

/* Sets `value` and returns NULL, or returns what to write instead. */
static inline const char *cltap_read_setting(enum cltap_setting_kind kind, const char *text,
                                             uint64_t *value)
{
    if (kind == CLTAP_SETTING_SIZE || kind == CLTAP_SETTING_TIME) {
        bool is_size = kind == CLTAP_SETTING_SIZE;
        double amount = 0;
        const char *fault = is_size ? parse_quantity(text, QUANTITY_BYTES, &amount)
                                    : parse_time_with_unit(text, &amount);
        if (fault || !amount)
            return is_size ? "write a size above zero, such as 512M"
                           : "write a time above zero with its unit, such as 50ms";
        *value = (uint64_t)amount;
        return NULL;
    }
    static const char *const timings[] = CLTAP_TIMING_NAMES;
    bool is_switch = kind == CLTAP_SETTING_SWITCH;
    int number = is_switch ? cltap_switch_value(text) : cltap_word_number(text, timings);
    if (number < 0)
        return is_switch ? "set it to 0 or 1" : "set it to device, sampled or host";
    *value = (uint64_t)number;
    return NULL;
}

#endif
