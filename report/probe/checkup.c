#include "report/probe/checkup.h"

#include "report/base/text.h"

#include <stdarg.h>
#include <stdio.h>

void add_check(struct checkup *checkup, enum health health, const char *subject, const char *remedy,
               const char *format, ...)
{
    char fact[2 * PATH_MAX];
    va_list values;
    va_start(values, format);
    vsnprintf(fact, sizeof fact, format, values);
    va_end(values);
    checkup->worst = health > checkup->worst ? health : checkup->worst;
    *APPEND(checkup->checks) = (struct check){health, subject, printable_text(checkup->pool, fact),
                                              printable_text(checkup->pool, remedy)};
}
