#include "report/base/quantity.h"

#include "report/base/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct unit {
    enum quantity_kind kind;
    const char *name;
    double scale;
} units[] = {
    {QUANTITY_COUNT, "", 1},         {QUANTITY_BYTES, "", 1},
    {QUANTITY_BYTES, "B", 1},        {QUANTITY_BYTES, "byte", 1},
    {QUANTITY_BYTES, "bytes", 1},    {QUANTITY_BYTES, "kB", 1e3},
    {QUANTITY_BYTES, "MB", 1e6},     {QUANTITY_BYTES, "GB", 1e9},
    {QUANTITY_BYTES, "TB", 1e12},    {QUANTITY_BYTES, "KiB", 0x1p10},
    {QUANTITY_BYTES, "MiB", 0x1p20}, {QUANTITY_BYTES, "GiB", 0x1p30},
    {QUANTITY_BYTES, "TiB", 0x1p40}, {QUANTITY_TIME, "", 1},
    {QUANTITY_TIME, "ns", 1},        {QUANTITY_TIME, "us", 1e3},
    {QUANTITY_TIME, "\u00b5s", 1e3}, {QUANTITY_TIME, "\u03bcs", 1e3},
    {QUANTITY_TIME, "ms", 1e6},      {QUANTITY_TIME, "s", 1e9},
    {QUANTITY_TIME, "min", 60e9},    {QUANTITY_TIME, "h", 3600e9},
    {QUANTITY_SHARE, "", 0.01},      {QUANTITY_SHARE, "%", 0.01},
};

static const char *const wrong_unit[] = {
    [QUANTITY_COUNT] = "is a count, which takes no unit",
    [QUANTITY_BYTES] = "needs a unit of size: B, kB, MB, GB, TB, KiB, MiB, GiB or TiB",
    [QUANTITY_TIME] = "needs a unit of time: ns, us, ms, s, min or h",
    [QUANTITY_SHARE] = "needs to be a percentage, such as 5%",
};

static const char *skip_spaces(const char *text)
{
    static const char no_break_space[] = "\u00a0";
    while (isspace((unsigned char)*text) || strncmp(text, no_break_space, 2) == 0)
        text += isspace((unsigned char)*text) ? 1 : 2;
    return text;
}

const char *parse_quantity(const char *text, enum quantity_kind kind, double *value)
{
    text = skip_spaces(text);
    char *end;
    double number = strtod(text, &end);
    if (end == text || isnan(number) || strpbrk(text, "xX"))
        return "is not a number";
    if (number < 0)
        return "is negative";
    const char *name = skip_spaces(end);
    if (*name == ',' || *name == '.' || *name == '_' || isdigit((unsigned char)*name))
        return "is ambiguous: write it with no separators, and a point for decimals";
    for (const struct unit *unit = units; unit < units + COUNT_OF(units); unit++) {
        size_t length = strlen(unit->name);
        if (unit->kind != kind || strncasecmp(name, unit->name, length) != 0 ||
            *skip_spaces(name + length))
            continue;
        if (unit->scale == 1 && (number != floor(number) || memchr(text, '.', end - text)))
            return kind == QUANTITY_COUNT || length ? "is not a whole number" : wrong_unit[kind];
        *value = kind == QUANTITY_SHARE ? number * unit->scale : round(number * unit->scale);
        return *value < 0x1p62 ? NULL : "is too large";
    }
    return wrong_unit[kind];
}
