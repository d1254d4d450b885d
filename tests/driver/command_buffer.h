/* cl_khr_command_buffer, with the signatures of its version 0.9.0. Later versions changed those of
 * the recording functions, so these have names of their own, whichever headers are installed.
 */
#ifndef TESTS_DRIVER_COMMAND_BUFFER_H
#define TESTS_DRIVER_COMMAND_BUFFER_H

#include "tests/driver/objects.h"

#define SYNC_PARAMETERS                                                                            \
    cl_uint sync_count, const cl_sync_point_khr *sync_list, cl_sync_point_khr *sync_point,         \
        const cl_mutable_command_khr *mutable_handle

cl_int record_copy(cl_command_buffer_khr buffer, cl_command_queue queue, cl_mem from, cl_mem to,
                   size_t from_offset, size_t to_offset, size_t size, SYNC_PARAMETERS);
cl_int record_fill(cl_command_buffer_khr buffer, cl_command_queue queue, cl_mem target,
                   const void *pattern, size_t pattern_size, size_t offset, size_t size,
                   SYNC_PARAMETERS);
cl_int record_launch(cl_command_buffer_khr buffer, cl_command_queue queue,
                     const cl_properties *properties, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     SYNC_PARAMETERS);
cl_int record_barrier(cl_command_buffer_khr buffer, cl_command_queue queue, SYNC_PARAMETERS);

#endif
