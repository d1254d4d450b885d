/* All of OpenCL's types, and the signatures in functions.def spelled as C. */
#ifndef INTERPOSE_BASE_OPENCL_H
#define INTERPOSE_BASE_OPENCL_H

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl_icd.h>

#include "cltap/functions.h"

typedef void (*context_notifier)(const char *, const void *, size_t, void *);
typedef void (*context_callback)(cl_context, void *);
typedef void (*program_callback)(cl_program, void *);
typedef void (*memory_callback)(cl_mem, void *);
typedef void (*event_callback)(cl_event, cl_int, void *);
typedef void (*svm_free_callback)(cl_command_queue, cl_uint, void **, void *);
typedef void (*native_kernel)(void *);

/* Each takes a row's argument types, which are numbered from the end so that the last is always a1.
 * PARAMETERS(cl_mem, size_t) is `cl_mem a2, size_t a1`, and ARGUMENTS of the same is `a2, a1`.
 */
#define PARAMETERS(...) EACH_TYPE(AS_PARAMETER, __VA_ARGS__)
#define ARGUMENTS(...) EACH_TYPE(AS_ARGUMENT, __VA_ARGS__)
#define AND_PARAMETERS(...) __VA_OPT__(, ) PARAMETERS(__VA_ARGS__)
#define AND_ARGUMENTS(...) __VA_OPT__(, ) ARGUMENTS(__VA_ARGS__)

#define AS_PARAMETER(type, name) type name
#define AS_ARGUMENT(type, name) name
#define EACH_TYPE(as, ...)                                                                         \
    __VA_OPT__(FIFTEENTH(__VA_ARGS__, TYPES_14, TYPES_13, TYPES_12, TYPES_11, TYPES_10, TYPES_9,   \
                         TYPES_8, TYPES_7, TYPES_6, TYPES_5, TYPES_4, TYPES_3, TYPES_2,            \
                         TYPES_1, )(as, __VA_ARGS__))
#define FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, chosen, ...) chosen
#define TYPES_1(as, type) as(type, a1)
#define TYPES_2(as, type, ...) as(type, a2), TYPES_1(as, __VA_ARGS__)
#define TYPES_3(as, type, ...) as(type, a3), TYPES_2(as, __VA_ARGS__)
#define TYPES_4(as, type, ...) as(type, a4), TYPES_3(as, __VA_ARGS__)
#define TYPES_5(as, type, ...) as(type, a5), TYPES_4(as, __VA_ARGS__)
#define TYPES_6(as, type, ...) as(type, a6), TYPES_5(as, __VA_ARGS__)
#define TYPES_7(as, type, ...) as(type, a7), TYPES_6(as, __VA_ARGS__)
#define TYPES_8(as, type, ...) as(type, a8), TYPES_7(as, __VA_ARGS__)
#define TYPES_9(as, type, ...) as(type, a9), TYPES_8(as, __VA_ARGS__)
#define TYPES_10(as, type, ...) as(type, a10), TYPES_9(as, __VA_ARGS__)
#define TYPES_11(as, type, ...) as(type, a11), TYPES_10(as, __VA_ARGS__)
#define TYPES_12(as, type, ...) as(type, a12), TYPES_11(as, __VA_ARGS__)
#define TYPES_13(as, type, ...) as(type, a13), TYPES_12(as, __VA_ARGS__)
#define TYPES_14(as, type, ...) as(type, a14), TYPES_13(as, __VA_ARGS__)

#define CLTAP_FUNCTION(id, name, role, origin, wrapper, outcome, type, ...)                        \
    typedef type name##_function(PARAMETERS(__VA_ARGS__));
#include "cltap/functions.def"
#undef CLTAP_FUNCTION

#endif
