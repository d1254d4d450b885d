#include "interpose/apply/sites.h"

#include <limits.h>
#include <unistd.h>

#include "interpose/base/system.h"
#include "interpose/linker/binding.h"

enum { SITE_BITS = 10 };

static struct cltap_plan plan;
static struct change changes[CLTAP_MAX_PLAN_CHANGES];
static char plan_path[PATH_MAX];
static _Atomic(struct site *) sites[1 << SITE_BITS];
static const struct site unknown;

/* Whether a call came from that module of the plan, and from another build of it. */
static atomic_bool is_met[CLTAP_MAX_PLAN_MODULES], is_rebuilt[CLTAP_MAX_PLAN_MODULES];
static _Atomic(pid_t) first_caller;

void sites_load_plan(void)
{
    const char *path = getenv("CLTAP_PLAN");
    if (!path || !*path)
        return;
    format_path(plan_path, "%s", path);
    cltap_plan_load(&plan, path);
    for (size_t i = 0; i < plan.change_count; i++)
        changes[i] = (struct change){.planned = &plan.changes[i], .index = i};
}

bool sites_have_plan(void)
{
    return plan.change_count;
}

/* Only once a call has come from one of the plan's modules: another build is left alone. */
bool sites_ask_for(enum cltap_action action)
{
    for (size_t i = 0; i < plan.change_count; i++)
        if (plan.changes[i].action == action && PEEK(is_met[plan.changes[i].module]))
            return true;
    return false;
}

/* A library may be loaded at any time, so only the exit shows that none was the plan's. */
__attribute__((destructor)) static void say_if_unused(void)
{
    bool is_used = !plan.module_count || PEEK(first_caller) != getpid();
    for (size_t i = 0; i < plan.module_count; i++)
        is_used |= PEEK(is_met[i]) || PEEK(is_rebuilt[i]);
    if (!is_used)
        say("%s changed nothing: it is for a build of %s that made no OpenCL call here. Make a "
            "plan for this one with 'cltap try --save-plan'",
            plan_path, plan.modules[0].name);
}

static void greet(void)
{
    if (atomic_exchange(&first_caller, getpid()))
        return;
    if (!plan_path[0])
        say("libcltap-apply.so changes nothing, as CLTAP_PLAN names no plan");
    else if (plan.problem[0])
        say("%s changes nothing: %s", plan_path, plan.problem);
}

static void take_changes(struct site *site, size_t module, uint64_t address)
{
    for (size_t i = 0; i < plan.change_count; i++) {
        const struct cltap_plan_change *planned = &plan.changes[i];
        struct change **chosen = &site->changes[planned->action];
        if (planned->module == module &&
            (planned->address == address || (!planned->address && !*chosen)))
            *chosen = &changes[i];
    }
}

static void match(struct site *site, const struct loaded_object *object)
{
    uint8_t id[CLTAP_MAX_BUILD_ID];
    size_t size = read_build_id(object, id, sizeof id), namesake = SIZE_MAX;
    const char *name = object->path[0] ? basename(object->path) : program_invocation_short_name;
    bool is_planned = false;
    for (size_t i = 0; i < plan.module_count; i++) {
        const struct cltap_plan_module *module = &plan.modules[i];
        if (module->build_id_size == size && memcmp(module->build_id, id, size) == 0) {
            POKE(is_met[i], is_planned = true);
            take_changes(site, i, (uintptr_t)site->address - object->bias);
        } else if (strcmp(module->name, name) == 0) {
            namesake = i;
        }
    }
    if (!is_planned && namesake != SIZE_MAX && !atomic_exchange(&is_rebuilt[namesake], true))
        say("%s is for another build of %s, so it changes nothing there. Make a plan for this one "
            "with 'cltap try --save-plan'",
            plan_path, plan.modules[namesake].name);
}

/* Finding a module's target takes a lock of the dynamic linker's, which a fork at that moment would
 * leave held in the child. So it is done once for a module, and not for each of its sites.
 */
static const struct target *target_of(const struct loaded_object *object)
{
    for (size_t i = 0; i < LENGTH(sites); i++)
        for (const struct site *site = sites[i]; site; site = site->next)
            if (site->module == object->segments && site->target)
                return site->target;
    return target_bound_to(object);
}

/* A library that is later loaded in the same place inherits the site. That is harmless, since a
 * saved change checks at each call that it is right.
 */
COLD static const struct site *learn(_Atomic(struct site *) *bucket, const void *address)
{
    greet();
    struct site *site = calloc(1, sizeof *site);
    if (!site)
        return &unknown;
    site->address = address;

    struct loaded_object object;
    if (find_loaded_object(address, &object)) {
        match(site, &object);
        site->module = object.segments;
        site->target = target_of(&object);
        site->is_in_driver = exported_symbol(&object, "clIcdGetPlatformIDsKHR");
    }
    site->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &site->next, site))
        continue;
    return site;
}

const struct site *site_at(const void *address, bool may_learn)
{
    _Atomic(struct site *) *bucket = &sites[slot_of((uintptr_t)address, SITE_BITS)];
    const struct site *site = *bucket;
    while (site && site->address != address)
        site = site->next;
    return site ? site : may_learn ? learn(bucket, address) : &unknown;
}

enum cltap_reason change_take_turn(struct change *change)
{
    uint64_t wanted = change->planned->calls;
    return wanted && ++change->calls > wanted ? CLTAP_WHY_LAST_CALL : CLTAP_MADE;
}
