#include "report/trace/typed_time.h"

#include "cltap/quantity.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

static const char *parse_length(const char *text, struct typed_time *typed)
{
    typed->kind = *text == '-' ? TYPED_BEFORE_END : TYPED_AFTER_START;
    text += *text == '-';
    double ns;
    const char *fault = parse_time_with_unit(text, &ns);
    if (fault)
        return fault;
    typed->ns = MIN(ns, LONGEST_RUN_NS);
    return NULL;
}

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Returns what follows the time of day, or NULL if the text does not begin with one. */
static const char *parse_clock(const char *text, struct typed_time *typed)
{
    const char *rest = strptime(text, "%H:%M", &typed->clock);
    if (!rest || *rest != ':')
        return rest;
    rest = strptime(rest, ":%S", &typed->clock);
    if (!rest || (*rest != '.' && *rest != ','))
        return rest;
    for (int64_t weight = 100000000; isdigit((unsigned char)*++rest); weight /= 10)
        typed->ns += (*rest - '0') * weight;
    return rest;
}

static const char *parse_zone(const char *text, struct typed_time *typed)
{
    typed->has_zone = *text;
    if (strncasecmp(text, "UTC", strlen("UTC")) == 0)
        return text + strlen("UTC");
    return toupper((unsigned char)*text) == 'Z' ? text + 1
           : *text                              ? strptime(text, "%z", &typed->clock)
                                                : text;
}

const char *parse_typed_time(const char *text, struct typed_time *typed)
{
    *typed = (struct typed_time){0};
    text = skip_spaces(text);
    if (!strchr(text, ':'))
        return parse_length(text, typed);
    const char *rest = strptime(text, "%Y-%m-%d", &typed->clock);
    typed->kind = rest ? TYPED_WITH_DATE : TYPED_TIME_OF_DAY;
    rest = parse_clock(rest ? rest + (toupper((unsigned char)*rest) == 'T') : text, typed);
    rest = rest ? parse_zone(skip_spaces(rest), typed) : NULL;
    if (!rest || *skip_spaces(rest))
        return "is no time of day, such as 14:03:20 or '2031-05-17 14:03:20.5 +02:00'";
    return NULL;
}
