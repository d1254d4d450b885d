/* Leaves the names of a run's calls in its folder, so that they outlast the program's next build.
 */
#ifndef REPORT_CMD_SAVED_SITES_H
#define REPORT_CMD_SAVED_SITES_H

#include "report/symbols/symbols.h"

/* Adds what a report has resolved to the folder's table. A failure is only complained of. */
void save_sites(struct symbols *symbols, const char *folder);

#endif
