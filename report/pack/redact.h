/* Takes names and program data out of a trace. Whatever is not known to be harmless is dropped. A
 * name becomes a numbered stand-in, and the sender's key remembers which:
 *
 *     kernel blur               kernel-1
 *     /opt/app/bin/app          module-1
 *     POCL_DEBUG=all            POCL_DEBUG=value-1
 *     a scalar argument, 42     an argument of unknown value
 *
 * trace/restore.c puts the names back.
 */
#ifndef REPORT_PACK_REDACT_H
#define REPORT_PACK_REDACT_H

#include "report/symbols/symbols.h"
#include "report/trace/name_key.h"
#include "report/trace/records.h"

/* `record` is from a walk. Returns its redacted form, in `buffer`, or NULL to drop it. */
const struct cltap_record *redact_record(struct name_key *key, const struct cltap_record *record,
                                         union record_buffer *buffer);

void redact_header(struct name_key *key, struct cltap_header *header);
void redact_location(struct name_key *key, struct location *location);
const char *redact_module_path(struct name_key *key, const char *path);

#endif
