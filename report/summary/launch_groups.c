/* Finds which of a kernel's work size, offset and scalar arguments explain its times. */
#include "report/base/index.h"
#include "report/summary/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A set of features is a mask of these. Scalars are numbered by their place in the shape. */
enum {
    FEATURE_SIZE,
    FEATURE_OFFSET,
    FIRST_SCALAR,
    FEATURE_COUNT = FIRST_SCALAR + MAX_SHAPE_SCALARS
};

enum {
    MAX_FEATURES = 3,
    MAX_SINGLE_GROUPS = 64,
    FEW_SHAPES = 6,
    LEAST_REPEATS = 3,
    LEAST_STEADY_NS = 50000
};

/* Times within about a tenth of each other need no explanation. */
static const double least_deviation = 0.05;

struct grouping {
    const struct model *model;
    struct shape_times *shapes;
    size_t count;
    uint64_t launches;
};

struct fit {
    unsigned features;
    size_t groups;
    double residual; /* the sum of squares, of log times, left within the groups */
};

static struct shape keep_features(const struct shape *shape, unsigned features)
{
    struct shape kept = {.dimensions = features & 1U << FEATURE_SIZE ? shape->dimensions : 0};
    if (features & 1U << FEATURE_SIZE) {
        memcpy(kept.global, shape->global, sizeof kept.global);
        memcpy(kept.local, shape->local, sizeof kept.local);
    }
    if (features & 1U << FEATURE_OFFSET)
        memcpy(kept.offset, shape->offset, sizeof kept.offset);
    for (int i = 0; i < MAX_SHAPE_SCALARS; i++)
        if (features & 1U << (FIRST_SCALAR + i))
            kept.scalars[i] = shape->scalars[i];
    return kept;
}

/* Also leaves each shape's group in it. */
static struct fit fit_features(const struct grouping *grouping, unsigned features)
{
    struct sums {
        double weight, sum;
    } *sums = NEW_ARRAY(struct sums, grouping->count);
    struct index groups = {0};
    struct fit fit = {.features = features};
    for (struct shape_times *times = grouping->shapes; times < grouping->shapes + grouping->count;
         times++) {
        struct shape key = keep_features(&grouping->model->shapes.items[times->shape], features);
        double value = log1p(times->median_ns);
        times->group = index_add(&groups, &key, sizeof key);
        sums[times->group].weight += times->count;
        sums[times->group].sum += times->count * value;
        fit.residual += times->count * value * value;
    }
    fit.groups = groups.count;
    for (size_t i = 0; i < fit.groups; i++)
        fit.residual -= sums[i].sum * sums[i].sum / sums[i].weight;
    index_free(&groups);
    free(sums);
    return fit;
}

/* A value that is new at each launch, such as a loop counter, would explain anything. */
static struct fit add_best_feature(const struct grouping *grouping, struct fit fit,
                                   size_t most_groups)
{
    struct fit best = fit;
    for (int feature = 0; feature < FEATURE_COUNT; feature++) {
        struct fit next = fit_features(grouping, fit.features | 1U << feature);
        if (next.groups <= most_groups && next.residual < fit.residual / 2 &&
            next.residual < best.residual - 1e-6 * grouping->launches)
            best = next;
    }
    return best;
}

static bool needs_explaining(const struct grouping *grouping, struct fit fit, double deviation)
{
    return fit.residual > grouping->launches * deviation * deviation;
}

static struct fit choose_features(const struct grouping *grouping)
{
    struct fit fit = fit_features(grouping, 0);
    for (int i = 0; i < MAX_FEATURES && needs_explaining(grouping, fit, least_deviation); i++)
        fit = add_best_feature(grouping, fit, grouping->launches / 2);
    /* A short sweep that tries each value once is still worth showing. */
    if (!fit.features && needs_explaining(grouping, fit, 3 * least_deviation))
        fit = add_best_feature(grouping, fit, MAX_SINGLE_GROUPS);
    /* Whoever tries a few values several times each wants to see them, even if they differ little.
     */
    if (!fit.features && grouping->count <= FEW_SHAPES &&
        grouping->shapes->median_ns >= LEAST_STEADY_NS)
        fit = add_best_feature(grouping, fit, grouping->launches / LEAST_REPEATS);
    return fit_features(grouping, fit.features);
}

static int64_t signed_value(const struct scalar *scalar)
{
    unsigned unused_bits = 64 - 8 * clamp(scalar->size, 1, 8);
    return (int64_t)(scalar->value << unused_bits) >> unused_bits;
}

static void add_sizes(struct obstack *text, const char *name, const uint64_t *sizes, size_t count)
{
    obstack_printf(text, ", %s %ju", name, sizes[0]);
    for (size_t i = 1; i < count; i++)
        obstack_printf(text, "x%ju", sizes[i]);
}

static void describe(struct kernel_summary *kernel, struct pool *pool, const struct shape *shape,
                     unsigned features)
{
    struct launch_group *group = APPEND(kernel->groups);
    if (features & 1U << FEATURE_SIZE) {
        add_sizes(&pool->stack, "global size", shape->global, shape->dimensions);
        if (shape->local[0])
            add_sizes(&pool->stack, "local", shape->local, shape->dimensions);
        kernel->factor = FACTOR_WORK_SIZE;
    }
    if (features & 1U << FEATURE_OFFSET) {
        add_sizes(&pool->stack, "global offset", shape->offset, shape->dimensions);
        group->value = shape->offset[0];
        kernel->factor = FACTOR_WORK_OFFSET;
    }
    for (int i = 0; i < MAX_SHAPE_SCALARS; i++) {
        if (!(features & 1U << (FIRST_SCALAR + i)))
            continue;
        const struct scalar *scalar = &shape->scalars[i];
        group->value = signed_value(scalar);
        kernel->factor = FACTOR_ARGUMENT;
        if (scalar->size)
            obstack_printf(&pool->stack, ", argument %u = %jd", scalar->index, group->value);
        else
            obstack_printf(&pool->stack, ", other arguments");
    }
    group->label = pool_printf(pool, "%s", "") + strlen(", ");
}

void group_launches(struct kernel_summary *kernel, const struct model *model,
                    struct shape_times *shapes, size_t count)
{
    if (count < 2)
        return;
    struct grouping grouping = {model, shapes, count, 0};
    for (size_t i = 0; i < count; i++)
        grouping.launches += shapes[i].count;
    struct fit fit = choose_features(&grouping);
    for (size_t i = 0; fit.features && i < count; i++)
        if (shapes[i].group == kernel->groups.count)
            describe(kernel, model->pool, &model->shapes.items[shapes[i].shape], fit.features);
}
