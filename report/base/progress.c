#include "report/base/progress.h"

#include "report/base/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static double next_draw;
static bool drawn;

void progress_show(const char *task, double fraction)
{
    double now = monotonic_ns() / 1e9;
    if (next_draw == 0)
        next_draw = now + 0.5;
    if (now < next_draw)
        return;
    next_draw = now + 0.1;
    drawn = isatty(STDERR_FILENO);
    if (drawn)
        fprintf(stderr, "\r%s: %.0f%%\033[K", task, 100 * fraction);
}

void progress_clear(void)
{
    if (drawn)
        fputs("\r\033[K", stderr);
    drawn = false;
}
