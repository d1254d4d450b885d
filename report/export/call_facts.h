/* What every export says of a call. Each is NULL or 0 where it does not apply. */
#ifndef REPORT_EXPORT_CALL_FACTS_H
#define REPORT_EXPORT_CALL_FACTS_H

#include "report/model/model.h"

static inline const char *kernel_name(const struct model *model, const struct call *call)
{
    return call->role == CLTAP_ROLE_KERNEL ? model->kernels.items[call->kernel].name : NULL;
}

static inline uint64_t work_items(const struct model *model, const struct call *call)
{
    if (call->role != CLTAP_ROLE_KERNEL)
        return 0;
    const struct shape *shape = &model->shapes.items[call->shape];
    int64_t items = shape->dimensions > 0;
    for (size_t i = 0; i < MIN(shape->dimensions, COUNT_OF(shape->global)); i++)
        if (__builtin_mul_overflow(items, shape->global[i], &items))
            return 0;
    return items;
}

static inline const char *direction_name(const struct call *call)
{
    static const char *const names[] = {NULL, "h2d", "d2h", "d2d", "h2h"};
    return is_transfer(call) && call->direction < COUNT_OF(names) ? names[call->direction] : NULL;
}

#endif
