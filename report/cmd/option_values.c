#include "report/cmd/option_values.h"

#include "report/base/errors.h"
#include "report/base/memory.h"
#include "report/base/numbers.h"
#include "report/trace/typed_time.h"

#include <bsd/string.h>
#include <strings.h>

double option_quantity(const char *option, const char *text, enum quantity_kind kind)
{
    double value;
    const char *fault = parse_quantity(text, kind, &value);
    if (fault)
        fail("%s: '%s' %s", option, text, fault);
    return value;
}

int choose(const char *option, const char *text, const char *const *choices)
{
    char listed[1024] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0)
            return i;
        strlcat(listed, i == 0 ? "" : choices[i + 1] ? ", " : " or ", sizeof listed);
        strlcat(listed, choices[i], sizeof listed);
    }
    fail("%s cannot be '%s': use %s", option, text, listed);
}

void take_switch(void *field, const char *option, const char *text)
{
    (void)option, (void)text;
    *(bool *)field = true;
}

void take_text(void *field, const char *option, const char *text)
{
    (void)option;
    *(const char **)field = text;
}

void take_texts(void *field, const char *option, const char *text)
{
    (void)option;
    ARRAY(const char *) *texts = field;
    *APPEND(*texts) = text;
}

void take_numbers(void *field, const char *option, const char *text)
{
    ARRAY(uint32_t) *numbers = field;
    *APPEND(*numbers) = MIN(option_quantity(option, text, QUANTITY_COUNT), UINT32_MAX);
}

void take_share(void *field, const char *option, const char *text)
{
    *(double *)field = option_quantity(option, text, QUANTITY_SHARE);
}

void take_typed_time(void *field, const char *option, const char *text)
{
    const char *fault = parse_typed_time(text, field);
    if (fault)
        fail("%s: '%s' %s", option, text, fault);
}

void take_time(void *field, const char *option, const char *text)
{
    double ns;
    const char *fault = parse_time_with_unit(text, &ns);
    if (fault)
        fail("%s: '%s' %s", option, text, fault);
    *(int64_t *)field = (int64_t)ns;
}

void take_timeout(void *field, const char *option, const char *text)
{
    take_time(field, option, text); /* to insist on a unit */
    take_timeout_or_ns(field, option, text);
}

void take_timeout_or_ns(void *field, const char *option, const char *text)
{
    double ns = option_quantity(option, text, QUANTITY_TIME);
    if (ns < 1e6 || ns > 86400e9)
        fail("%s: '%s' is not between 1ms and a day; give a unit, as in 30s", option, text);
    *(int64_t *)field = (int64_t)ns;
}
