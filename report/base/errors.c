#include "report/base/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static int failure_status = STATUS_BAD_INPUT;

__attribute__((format(printf, 1, 0))) static void print_message(const char *format, va_list values)
{
    fputs("cltap: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
}

void complain(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_message(format, values);
    va_end(values);
}

void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_message(format, values);
    va_end(values);
    exit(failure_status);
}

void set_failure_status(int status)
{
    failure_status = status;
}
