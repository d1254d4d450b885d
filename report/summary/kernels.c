/* Each kernel's launches: warm-up apart from the steady state, and effective bandwidth. */
#include "report/summary/parts.h"

#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CPU_BYTES_PER_NS = 1000, MAX_GPU_BYTES_PER_NS = 8000 };

struct timings {
    struct samples times;
    double bytes;
};

struct gathered {
    struct kernel_summary summary;
    double bytes_per_item; /* 0 if not stated */
    bool runs_on_cpu;
    struct samples enqueue;
    struct timings steady, first, *groups;
    ARRAY(struct shape_times) shapes;
};

static double bytes_moved(const struct gathered *kernel, const struct shape *shape)
{
    if (kernel->bytes_per_item == 0)
        return shape->buffer_bytes;
    double bytes = shape->dimensions ? kernel->bytes_per_item : 0;
    for (size_t i = 0; i < shape->dimensions; i++)
        bytes *= shape->global[i];
    return bytes;
}

static void add_timing(struct timings *timings, const struct gathered *kernel,
                       const struct model *model, const struct call *call)
{
    samples_add(&timings->times, device_ns(call));
    timings->bytes += bytes_moved(kernel, &model->shapes.items[call->shape]);
}

/* An estimate beyond any such device only shows that the kernel leaves most of its buffers alone.
 */
static double rate_of(const struct gathered *kernel, const struct timings *timings)
{
    double rate = timings->times.total > 0 ? timings->bytes / timings->times.total : 0;
    double most = kernel->runs_on_cpu ? MAX_CPU_BYTES_PER_NS : MAX_GPU_BYTES_PER_NS;
    return kernel->bytes_per_item == 0 && rate > most ? 0 : rate;
}

static bool is_steady_launch(const struct call *call)
{
    return call->role == CLTAP_ROLE_KERNEL && call->flags & CALL_TIMED && !is_first_use(call);
}

static void gather(struct gathered *kernel, const struct model *model, const struct call *call)
{
    struct kernel_summary *summary = &kernel->summary;
    bool is_timed = call->flags & CALL_TIMED;
    if (summary->launches++ == 0) {
        summary->first_call = summary->slowest_call = call_index(model, call);
        kernel->runs_on_cpu = call_device(model, call)->type & CL_DEVICE_TYPE_CPU;
        summary->first_ns = is_timed ? device_ns(call) : UNMEASURED;
    }
    samples_add(&kernel->enqueue, host_ns(call));
    if (!is_timed)
        return;
    summary->device_ns += device_ns(call);
    summary->warm_up_ns += to_whole(call->first_use_ns);
    const struct call *slowest = &model->calls.items[summary->slowest_call];
    if (!is_first_use(call) && (!is_steady_launch(slowest) || device_ns(call) > device_ns(slowest)))
        summary->slowest_call = call_index(model, call);
    add_timing(is_first_use(call) ? &kernel->first : &kernel->steady, kernel, model, call);
}

/* Returns each shape's group within its kernel. */
static uint32_t *group_shapes(struct gathered *kernels, const struct model *model,
                              struct samples *by_shape)
{
    for (size_t i = 0; i < model->shapes.count; i++) {
        struct spread spread = samples_finish(&by_shape[i]);
        if (spread.count)
            *APPEND(kernels[model->shapes.items[i].kernel].shapes) =
                (struct shape_times){.shape = i, .count = spread.count, .median_ns = spread.median};
    }
    uint32_t *groups = NEW_ARRAY(uint32_t, model->shapes.count);
    for (struct gathered *kernel = kernels; kernel < kernels + model->kernels.count; kernel++) {
        group_launches(&kernel->summary, model, kernel->shapes.items, kernel->shapes.count);
        kernel->groups = NEW_ARRAY(struct timings, kernel->summary.groups.count);
        EACH (shape, kernel->shapes)
            groups[shape->shape] = shape->group;
        free(kernel->shapes.items);
    }
    return groups;
}

static int slowest_group_first(const void *a, const void *b)
{
    const struct launch_group *x = a, *y = b;
    return COMPARE(y->device_time.median, x->device_time.median);
}

static struct kernel_summary finish(struct gathered *kernel)
{
    struct kernel_summary summary = kernel->summary;
    struct timings *timings = kernel->steady.times.count ? &kernel->steady : &kernel->first;
    if (timings->times.count == 0)
        summary.device_ns = summary.warm_up_ns = UNMEASURED;
    summary.rate_is_estimate = kernel->bytes_per_item == 0;
    summary.bytes_per_ns = rate_of(kernel, timings);
    summary.steady = samples_finish(&timings->times);
    summary.enqueue = samples_finish(&kernel->enqueue);
    samples_finish(&kernel->first.times);
    for (size_t i = 0; i < summary.groups.count; i++) {
        summary.groups.items[i].bytes_per_ns = rate_of(kernel, &kernel->groups[i]);
        summary.groups.items[i].device_time = samples_finish(&kernel->groups[i].times);
    }
    SORT(summary.groups, slowest_group_first);
    free(kernel->groups);
    return summary;
}

static int longest_first(const void *a, const void *b)
{
    const struct kernel_summary *x = a, *y = b;
    return x->device_ns != y->device_ns ? COMPARE(y->device_ns, x->device_ns)
                                        : COMPARE(y->launches, x->launches);
}

void summarise_kernels(struct summary *summary, const struct model *model,
                       const struct summary_options *options)
{
    struct gathered *kernels = NEW_ARRAY(struct gathered, model->kernels.count);
    struct samples *by_shape = NEW_ARRAY(struct samples, model->shapes.count);
    for (size_t i = 0; i < model->kernels.count; i++) {
        kernels[i].summary.kernel = i;
        EACH (stated, options->bytes_per_item)
            if (strcmp(stated->kernel, model->kernels.items[i].name) == 0)
                kernels[i].bytes_per_item = stated->bytes;
    }
    EACH (call, model->calls) {
        if (call->role == CLTAP_ROLE_KERNEL)
            gather(&kernels[call->kernel], model, call);
        if (is_steady_launch(call))
            samples_add(&by_shape[call->shape], device_ns(call));
    }
    uint32_t *groups = group_shapes(kernels, model, by_shape);
    EACH (call, model->calls) {
        if (is_steady_launch(call) && kernels[call->kernel].summary.groups.count) {
            struct gathered *kernel = &kernels[call->kernel];
            add_timing(&kernel->groups[groups[call->shape]], kernel, model, call);
        }
    }
    for (size_t i = 0; i < model->kernels.count; i++) {
        struct kernel_summary kernel = finish(&kernels[i]);
        if (kernel.launches)
            *APPEND(summary->kernels) = kernel;
    }
    SORT(summary->kernels, longest_first);
    free(groups);
    free(by_shape);
    free(kernels);
}
