/* What a run with --watch saw of the transfers from each return address. It is a run apart from
 * the profile, since watching idles the device and so blurs the predictions.
 */
#ifndef REPORT_TRY_WATCHED_H
#define REPORT_TRY_WATCHED_H

#include "report/base/index.h"
#include "report/model/model.h"

/* What the host does with a transfer's bytes before its next wait. Where calls differ, the later
 * value in this list holds.
 */
enum host_use { HOST_LEAVES_ALONE, HOST_UNSEEN, HOST_MAY_TOUCH };

/* Zeroed, it has seen nothing. */
struct watched {
    struct index addresses;
    ARRAY(enum host_use) uses;
};

/* Whether the profile has a line that could be unblocked, given the evidence. */
bool is_worth_watching(const struct model *profile);

struct watched read_watched(const struct model *model);
enum host_use watched_at(const struct watched *watched, const struct call_address *address);
void free_watched(struct watched *watched);

/* A smaller write is cheap to copy, so it is only staged: unlike unblocking, that can be saved. */
enum { MIN_UNBLOCKED_WRITE_BYTES = 64 << 10 };

#endif
