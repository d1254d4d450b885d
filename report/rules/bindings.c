#include "report/rules/bindings.h"

#include "report/base/text.h"
#include "report/model/graph.h"
#include "report/places/location_text.h"

#include <fnmatch.h>

enum binding { NO_BINDING, PYOPENCL, BOOST_COMPUTE };

/* What the site's own line calls; NULL if that is OpenCL itself. */
static const struct location *called_frame(const struct site *site)
{
    const struct call_site *place = site->place;
    return place->named_frame ? place->stack.frames[place->named_frame - 1] : NULL;
}

static bool calls_others_code(const struct site *site)
{
    return called_frame(site) && called_frame(site)->ownership < CODE_WITHOUT_LINES;
}

static bool calls_only_binding(const struct site *site)
{
    for (size_t i = 0; i < site->place->named_frame; i++)
        if (site->place->stack.frames[i]->ownership != CODE_OF_BINDING)
            return false;
    return site->place->named_frame > 0;
}

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, text_or(name, ""), FNM_EXTMATCH) == 0;
}

/* A script's other ways to OpenCL are known by name. pyopencl is not, as a pack may redact it. */
static enum binding binding_of(const struct site *site)
{
    if (!calls_only_binding(site))
        return NO_BINDING;
    if (matches("boost::compute::*", called_frame(site)->function))
        return BOOST_COMPUTE;
    bool is_foreign_call =
        matches("@(_ctypes|_cffi|libffi)*", site->place->stack.frames[0]->module);
    return matches("python", site->location.module) && !is_foreign_call ? PYOPENCL : NO_BINDING;
}

bool waits_out_of_reach(const struct site *site)
{
    const struct location *called = called_frame(site);
    if (!calls_others_code(site))
        return false;
    /* A binding's native code has no names, and waits when it is asked to. */
    if (!called->function)
        return !calls_only_binding(site);
    return !strcasestr(called->function, "wait") && !strcasestr(called->function, "finish");
}

const struct call *transfer_of_dropped_event(const struct model *model, const struct call *wait)
{
    const struct site *site = &model->sites.items[wait->site];
    const struct call *command = awaited_command(model, wait);
    return wait->role == CLTAP_ROLE_WAIT && crosses_link(command) && binding_of(site) == PYOPENCL &&
                   !matches("python", called_frame(site)->module)
               ? command
               : NULL;
}

static const struct {
    enum binding binding;
    const char *called; /* a pattern for the binding's function */
    const char *phrase, *instead;
    const char *remark; /* a sentence to add, or NULL */
} terms[] = {
    {PYOPENCL, "Array.get*", "Pass CL_FALSE", "Use get_async()",
     "Keep the event that it returns until a later wait: pyopencl waits for one that is dropped."},
    {PYOPENCL, "@(Array.set*|to_device)", "CL_FALSE", "async_=True", NULL},
    {PYOPENCL, "*", "CL_FALSE", "is_blocking=False",
     "Keep the copy's event in a list until a later wait: pyopencl waits for one that is dropped."},
    {PYOPENCL, "*", "a clFlush of its queue", "queue.flush()", NULL},
    {PYOPENCL, "*", "clFlush", "queue.flush()", NULL},
    {PYOPENCL, "*", " (clSetKernelArg)", ", such as a numpy.float32", NULL},
    {PYOPENCL, "*", "clEnqueueFillBuffer", "enqueue_fill_buffer", NULL},
    {PYOPENCL, "*", "clEnqueueCopyBufferRect", "enqueue_copy with a region", NULL},
    {PYOPENCL, "*", "clEnqueueReadBufferRect", "enqueue_copy with a region", NULL},
    {PYOPENCL, "*", "clEnqueueWriteBufferRect", "enqueue_copy with a region", NULL},
    {PYOPENCL, "*", "clEnqueueCopyBufferToImage", "enqueue_copy", NULL},
    {PYOPENCL, "*", "clEnqueueCopyBuffer", "enqueue_copy", NULL},
    {PYOPENCL, "*", "CL_MEM_", "mem_flags.", NULL},
    {PYOPENCL, "*", "CL_MAP_", "map_flags.", NULL},
    {BOOST_COMPUTE, "*", "Pass CL_FALSE", "Use the call's _async form", NULL},
    {BOOST_COMPUTE, "*", "CL_FALSE", "the call's _async form", NULL},
    {BOOST_COMPUTE, "*", "a clFlush of its queue", "queue.flush()", NULL},
    {BOOST_COMPUTE, "*", "clFlush", "queue.flush()", NULL},
};

const char *in_terms_of_binding(const struct search *search, const struct edit *edit)
{
    const struct site *site = &search->model->sites.items[edit->site];
    enum binding binding = binding_of(site);
    const char *text = edit->text;
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        if (terms[i].binding != binding || !strstr(text, terms[i].phrase) ||
            !matches(terms[i].called, called_frame(site)->function))
            continue;
        for (const char *at; (at = strstr(text, terms[i].phrase));)
            text = PHRASE(search, "%.*s%s%s", (int)(at - text), text, terms[i].instead,
                          at + strlen(terms[i].phrase));
        text = join_sentences(search->model->pool, text, terms[i].remark);
    }
    if (calls_others_code(site) && !calls_only_binding(site) && site->tally.commands &&
        edit->action != ACTION_KEEP)
        text = PHRASE(search, "%s The call is inside %s; keep whatever else that does.", text,
                      location_text(search->model->pool, called_frame(site)));
    return text;
}
