/* Quantities as people type them: "64MiB", "1.5 ms", "5%". Case and spaces do not matter. */
#ifndef REPORT_BASE_QUANTITY_H
#define REPORT_BASE_QUANTITY_H

enum quantity_kind { QUANTITY_COUNT, QUANTITY_BYTES, QUANTITY_TIME, QUANTITY_SHARE };

/* Gives bytes, nanoseconds or a fraction, and returns NULL; or returns what is wrong, as a phrase
 * to follow the text. MB is 10^6 and MiB 2^20. A bare number is bytes, nanoseconds or percent.
 */
const char *parse_quantity(const char *text, enum quantity_kind kind, double *value);

#endif
