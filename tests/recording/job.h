/* A small whole program, for each way of finding OpenCL. The includer defines CL(name). */
#ifndef TESTS_RECORDING_JOB_H
#define TESTS_RECORDING_JOB_H

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>

/* Writes five times and reads once. */
static inline void run_job(void)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 1;
    cl_uint word = 0;
    CL(clGetPlatformIDs)(1, &platform, NULL);
    CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_mem buffer = CL(clCreateBuffer)(context, 0, sizeof word, NULL, NULL);
    for (cl_uint i = 1; i <= 5; i++)
        CL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, 0, sizeof i, &i, 0, NULL, NULL);
    CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL);
    CL(clGetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    CL(clReleaseMemObject)(buffer);
    CL(clReleaseCommandQueue)(queue);
    CL(clReleaseContext)(context);
    printf("read %u, properties %u\n", word, (unsigned)properties);
}

#endif
