/* The two getters of extension functions, which hand out our entry points for those we know. */
#include "interpose/api/taps.h"
#include "interpose/entry/entries.h"

static void *got_address(struct call *call, const char *name, void *real)
{
    call_returned(call, CL_SUCCESS);
    enum cltap_function function = real && name ? function_named(name) : 0;
    const struct route *route = NULL;
    if (function && function_is_extension(function))
        route = route_for_extension(call->route, function, real);
    else if (function && real == PEEK(call->route->real[function]))
        route = call->route;
    return route ? entry_point(route, function) : real;
}

void *tap_clGetExtensionFunctionAddress(struct call *call, const char *name)
{
    call_start_plain(call);
    return got_address(call, name, REAL(call, clGetExtensionFunctionAddress)(name));
}

void *tap_clGetExtensionFunctionAddressForPlatform(struct call *call, cl_platform_id platform,
                                                   const char *name)
{
    call_start_plain(call);
    return got_address(call, name,
                       REAL(call, clGetExtensionFunctionAddressForPlatform)(platform, name));
}
