/* The fixed costs of commands, which report/timeline/lags.c fits from the run. */
#ifndef REPORT_MODEL_LAGS_H
#define REPORT_MODEL_LAGS_H

#include "report/model/model.h"

/* What a call's `lags` is, until a wait takes that of the command that it waits for. */
static inline uint8_t choose_lags(const struct call *call)
{
    static const uint8_t kinds[ROLE_COUNT] = {
        [CLTAP_ROLE_WRITE] = 1 + TINY_WRITE,   [CLTAP_ROLE_UNMAP] = 1 + TINY_WRITE,
        [CLTAP_ROLE_READ] = 1 + TINY_READ,     [CLTAP_ROLE_MAP] = 1 + TINY_READ,
        [CLTAP_ROLE_KERNEL] = 1 + TINY_KERNEL,
    };
    return (kinds[call->role] ? kinds[call->role] - 1 : TINY_COPY) +
           (call->flags & CALL_SAMPLED_OUT ? TINY_COUNT : 0);
}

/* Both are of a command, or of the one that a wait waits for. */

static inline enum tiny_command tiny_kind(const struct call *call)
{
    return call->lags % TINY_COUNT;
}

static inline const struct lags *call_lags(const struct model *model, const struct call *call)
{
    return &call_device(model, call)->lags[call->lags];
}

#endif
