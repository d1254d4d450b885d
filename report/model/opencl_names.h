/* What OpenCL's functions and errors are called. */
#ifndef REPORT_MODEL_OPENCL_NAMES_H
#define REPORT_MODEL_OPENCL_NAMES_H

#include "cltap/functions.h"

#include <stdbool.h>

/* For ids below CLTAP_FUNCTION_COUNT. Id 0 stands for functions that a newer cltap recorded. */
const char *function_name(enum cltap_function function);
enum cltap_role function_role(enum cltap_function function);

/* Programs probe for devices and features by trying these, so their failures are often expected. */
bool is_query(enum cltap_function function);

/* A write, read, copy, fill, map, unmap or migration. */
bool is_transfer_function(enum cltap_function function);

/* "write", "kernel", "finish"... */
const char *role_name(enum cltap_role role);

/* NULL for a code that OpenCL does not name. */
const char *error_name(int code);

#endif
