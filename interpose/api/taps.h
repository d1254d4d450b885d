/* A tap records one call and passes it on. Each TAPPED row of functions.def has one. */
#ifndef INTERPOSE_API_TAPS_H
#define INTERPOSE_API_TAPS_H

#include "interpose/api/call.h"

#define DECLARE_PLAIN(...)
#define DECLARE_TAPPED(name, type, ...)                                                            \
    INTERNAL type tap_##name(struct call *call AND_PARAMETERS(__VA_ARGS__));
#define CLTAP_FUNCTION(id, name, role, origin, wrapper, outcome, ...)                              \
    DECLARE_##wrapper(name, __VA_ARGS__)
#include "cltap/functions.def"
#undef CLTAP_FUNCTION

#endif
