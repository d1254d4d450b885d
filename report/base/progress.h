/* One line on stderr that shows how far long work has got. Silent unless stderr is a terminal. */
#ifndef REPORT_BASE_PROGRESS_H
#define REPORT_BASE_PROGRESS_H

/* Draws at most ten times a second, and not in the first half second of the work. */
void progress_show(const char *task, double fraction);
void progress_clear(void);

#endif
