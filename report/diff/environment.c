/* The two machines and the two ways of recording, setting by setting. */
#include "report/base/index.h"
#include "report/base/text.h"
#include "report/base/units.h"
#include "report/diff/parts.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 4 };

/* The values of one setting in one run. Several devices or processes may each have their own. */
struct values {
    const char *items[MOST_VALUES];
    size_t count;
    bool has_others;
};

struct collector {
    struct diff *diff;
    enum side side;
    struct index names;
    ARRAY(struct values[SIDE_COUNT]) values; /* by setting */
};

static void add(struct collector *collector, const char *name, const char *value)
{
    if (!value)
        return;
    uint32_t setting = index_add(&collector->names, name, strlen(name) + 1);
    if (setting == collector->values.count) {
        (void)APPEND(collector->values);
        APPEND(collector->diff->environment)->name = name;
    }
    struct values *values = &collector->values.items[setting][collector->side];
    for (size_t i = 0; i < values->count; i++)
        if (strcmp(values->items[i], value) == 0)
            return;
    if (values->count < MOST_VALUES)
        values->items[values->count++] = value;
    else
        values->has_others = true;
}

static void add_device(struct collector *collector, const struct device *device)
{
    struct pool *pool = collector->diff->pool;
    add(collector, "Device", device->name);
    add(collector, "Driver", device->driver_version);
    add(collector, "Platform", device->platform);
    add(collector, "OpenCL", device->version);
    add(collector, "Compute units", pool_printf(pool, "%u", device->compute_units));
    add(collector, "Memory",
        pool_printf(pool, "%s%s", show_bytes(device->memory_bytes).text,
                    device->shares_host_memory ? ", the host's" : ""));
    if (link_bytes_per_ns(device) > 0)
        add(collector, "PCIe link",
            pool_printf(pool, "%s, %u lanes", show_rate(link_bytes_per_ns(device)).text,
                        device->pcie_lanes));
}

static void add_process(struct collector *collector, const struct process *process)
{
    struct pool *pool = collector->diff->pool;
    add(collector, "Command", process->command_line);
    add(collector, "Host", process->host);
    add(collector, "System", process->system);
    add(collector, "Loader", process->loader);
    add(collector, "cltap", process->library_version);
    add(collector, "Recording",
        pool_printf(pool, "%s timing%s%s%s%s",
                    process->options & CLTAP_OPTION_HOST_TIMING      ? "host"
                    : process->options & CLTAP_OPTION_SAMPLED_TIMING ? "sampled"
                                                                     : "device",
                    process->options & CLTAP_OPTION_WATCH ? ", watched" : "",
                    process->options & CLTAP_OPTION_CHANGED ? ", changed by a plan" : "",
                    process->options & CLTAP_OPTION_STACKS ? ", stacks" : "",
                    process->options & CLTAP_OPTION_HASH ? ", hashes" : ""));
    EACH (variable, process->variables) {
        const char *equals = strchr(*variable, '=');
        if (equals && strncmp(*variable, "CLTAP_", strlen("CLTAP_")) != 0)
            add(collector, pool_printf(pool, "$%.*s", (int)(equals - *variable), *variable),
                equals + 1);
    }
}

static void add_machine(struct collector *collector, const struct machine *machine)
{
    struct pool *pool = collector->diff->pool;
    if (machine->samples == 0)
        return;
    add(collector, "CPUs",
        pool_printf(pool, "%u of %u%s", machine->allowed_cpus, machine->online_cpus,
                    machine->cpu_limit > 0
                        ? pool_printf(pool, ", limited to %.1f", machine->cpu_limit)
                        : ""));
    /* An idle machine's load differs from run to run, to no effect. */
    add(collector, "Load",
        machine->crowding
            ? pool_printf(pool, "crowded: %.1f runnable tasks", machine->runnable_tasks)
            : "not crowded");
}

static const char *joined(struct pool *pool, const struct values *values)
{
    const char *text = values->items[0];
    for (size_t i = 1; i < values->count; i++)
        text = pool_printf(pool, "%s; %s", text, values->items[i]);
    return values->has_others ? pool_printf(pool, "%s; and others", text) : text;
}

void compare_environments(struct diff *diff)
{
    struct collector collector = {.diff = diff};
    for (collector.side = BEFORE; collector.side < SIDE_COUNT; collector.side++) {
        const struct model *model = diff->reports[collector.side]->model;
        for (size_t i = 1; i < model->devices.count; i++)
            if (model->devices.items[i].commands || !model->total.commands)
                add_device(&collector, &model->devices.items[i]);
    }
    for (collector.side = BEFORE; collector.side < SIDE_COUNT; collector.side++) {
        const struct model *model = diff->reports[collector.side]->model;
        add(&collector, "Processes", pool_printf(diff->pool, "%zu", model->processes.count));
        add_machine(&collector, &diff->reports[collector.side]->findings.machine);
        EACH (process, model->processes)
            add_process(&collector, process);
    }
    for (size_t i = 0; i < collector.values.count; i++) {
        struct setting *setting = &diff->environment.items[i];
        EACH_SIDE (side)
            setting->values[side] = joined(diff->pool, &collector.values.items[i][side]);
        const char *before = setting->values[BEFORE], *after = setting->values[AFTER];
        setting->differs = !before || !after || strcmp(before, after) != 0;
    }
    index_free(&collector.names);
    free(collector.values.items);
}
