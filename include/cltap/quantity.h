/* Quantities as people type them: "64MiB", "1.5 ms", "5%". Case and spaces do not matter. Options,
 * budgets and CLTAP_ variables all read them with this one function.
 */
#ifndef CLTAP_QUANTITY_H
#define CLTAP_QUANTITY_H

#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum quantity_kind { QUANTITY_COUNT, QUANTITY_BYTES, QUANTITY_TIME, QUANTITY_SHARE };

#define NEEDS_TIME_UNIT "needs a unit of time: ns, us, ms, s, min or h"

static inline const char *quantity_skip_spaces(const char *text)
{
    static const char no_break_space[] = "\u00a0";
    for (;; text += strlen(no_break_space)) {
        text += strspn(text, " \t\n\v\f\r");
        if (strncmp(text, no_break_space, strlen(no_break_space)) != 0)
            return text;
    }
}

/* 0 if the text is no unit of that kind. */
static inline double quantity_scale(const char *text, enum quantity_kind kind, locale_t c_locale)
{
    static const struct {
        enum quantity_kind kind;
        char name[6];
        double scale;
    } units[] = {
        {QUANTITY_COUNT, "", 1},         {QUANTITY_BYTES, "", 1},
        {QUANTITY_BYTES, "B", 1},        {QUANTITY_BYTES, "byte", 1},
        {QUANTITY_BYTES, "bytes", 1},    {QUANTITY_BYTES, "kB", 1e3},
        {QUANTITY_BYTES, "MB", 1e6},     {QUANTITY_BYTES, "GB", 1e9},
        {QUANTITY_BYTES, "TB", 1e12},    {QUANTITY_BYTES, "KiB", 0x1p10},
        {QUANTITY_BYTES, "MiB", 0x1p20}, {QUANTITY_BYTES, "GiB", 0x1p30},
        {QUANTITY_BYTES, "TiB", 0x1p40}, {QUANTITY_BYTES, "K", 0x1p10},
        {QUANTITY_BYTES, "M", 0x1p20},   {QUANTITY_BYTES, "G", 0x1p30},
        {QUANTITY_BYTES, "T", 0x1p40},   {QUANTITY_TIME, "", 1},
        {QUANTITY_TIME, "ns", 1},        {QUANTITY_TIME, "us", 1e3},
        {QUANTITY_TIME, "\u00b5s", 1e3}, {QUANTITY_TIME, "\u03bcs", 1e3},
        {QUANTITY_TIME, "ms", 1e6},      {QUANTITY_TIME, "s", 1e9},
        {QUANTITY_TIME, "min", 60e9},    {QUANTITY_TIME, "h", 3600e9},
        {QUANTITY_SHARE, "", 0.01},      {QUANTITY_SHARE, "%", 0.01},
    };
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        size_t length = strlen(units[i].name);
        if (units[i].kind == kind && strncasecmp_l(text, units[i].name, length, c_locale) == 0 &&
            !*quantity_skip_spaces(text + length))
            return units[i].scale;
    }
    return 0;
}

/* Gives bytes, nanoseconds or a fraction, and returns NULL; or returns what is wrong, as a phrase
 * to follow the text. MB is 10^6; MiB and M are 2^20. A bare number is bytes, nanoseconds or
 * percent.
 */
static inline const char *parse_quantity(const char *text, enum quantity_kind kind, double *value)
{
    static const char wrong_unit[][72] = {
        [QUANTITY_COUNT] = "is a count, which takes no unit",
        [QUANTITY_BYTES] = "needs a unit of size: B, kB, MB, GB, TB, KiB, MiB, GiB or TiB",
        [QUANTITY_TIME] = NEEDS_TIME_UNIT,
        [QUANTITY_SHARE] = "needs to be a percentage, such as 5%",
    };
    /* A recorded program may have set any locale. For this one, glibc allocates nothing. */
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    char *end;
    text = quantity_skip_spaces(text);
    double number = strtod_l(text, &end, c_locale);
    const char *unit = quantity_skip_spaces(end);
    double scale = quantity_scale(unit, kind, c_locale);
    freelocale(c_locale);

    if (end == text || isnan(number) || strpbrk(text, "xX"))
        return "is not a number";
    if (number < 0)
        return "is negative";
    if (strspn(unit, ",._0123456789"))
        return "is ambiguous: write it with no separators, and a point for decimals";
    if (!scale)
        return wrong_unit[kind];
    if (number * scale >= 0x1p62)
        return "is too large";
    double rounded = (double)(int64_t)(number * scale + 0.5);
    if (scale == 1 && (number != rounded || memchr(text, '.', (size_t)(end - text))))
        return kind == QUANTITY_COUNT || *unit ? "is not a whole number" : wrong_unit[kind];
    *value = kind == QUANTITY_SHARE ? number * scale : rounded;
    return NULL;
}

/* For an option or a variable: nobody means nanoseconds by a bare number there. */
static inline const char *parse_time_with_unit(const char *text, double *ns)
{
    *ns = 0;
    const char *fault = parse_quantity(text, QUANTITY_TIME, ns);
    text = quantity_skip_spaces(text);
    bool is_bare = !*quantity_skip_spaces(text + strspn(text, "0123456789"));
    return *ns > 0 && is_bare ? NEEDS_TIME_UNIT : fault;
}

#endif
