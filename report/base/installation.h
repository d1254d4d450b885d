/* The files that were installed with this program. */
#ifndef REPORT_BASE_INSTALLATION_H
#define REPORT_BASE_INSTALLATION_H

/* The absolute path of libcltap.so; NULL, after complaining, if it is missing. */
const char *library_path(void);

#endif
