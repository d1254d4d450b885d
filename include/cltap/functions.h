/* Ids and roles of OpenCL's entry points, made from functions.def. */
#ifndef CLTAP_FUNCTIONS_H
#define CLTAP_FUNCTIONS_H

/* What a function means to the analysis. The commands come last. */
enum cltap_role {
    CLTAP_ROLE_OTHER,
    CLTAP_ROLE_SETUP, /* finds platforms and devices, or makes contexts and queues */
    CLTAP_ROLE_BUILD,
    CLTAP_ROLE_CREATE_MEMORY,
    CLTAP_ROLE_RELEASE_MEMORY,
    CLTAP_ROLE_SET_ARGUMENT,
    CLTAP_ROLE_CREATE_USER_EVENT,
    CLTAP_ROLE_SET_USER_EVENT,
    CLTAP_ROLE_FLUSH,
    CLTAP_ROLE_FINISH,
    CLTAP_ROLE_WAIT,
    CLTAP_ROLE_POLL,
    CLTAP_ROLE_WRITE,
    CLTAP_ROLE_READ,
    CLTAP_ROLE_COPY,
    CLTAP_ROLE_FILL,
    CLTAP_ROLE_MAP,
    CLTAP_ROLE_UNMAP,
    CLTAP_ROLE_MIGRATE,
    CLTAP_ROLE_KERNEL,
    CLTAP_ROLE_MARKER,
    CLTAP_ROLE_BARRIER,
    CLTAP_ROLE_OTHER_COMMAND,
    CLTAP_FIRST_COMMAND_ROLE = CLTAP_ROLE_WRITE,
};

enum cltap_function {
#define CLTAP_FUNCTION(id, name, ...) CLTAP_##name = (id),
#include "cltap/functions.def"
#undef CLTAP_FUNCTION
    CLTAP_FUNCTION_COUNT
};

#endif
