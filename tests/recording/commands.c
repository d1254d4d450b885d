/* Makes every kind of command, and prints beside each what dump must find in the trace.
 * Queue 1, kernel 1 and memories 1 and 2 are the lane's.
 */
#include "tests/recording/scenario.h"

#define NO_EVENTS 0, NULL, NULL
#define XYZ(...) ((size_t[3]){__VA_ARGS__})
#define RECORDED(function, arguments, facts)                                                       \
    (CHECK(function arguments), puts(#function " queue=1" facts " timed"))

static cl_mem new_buffer(cl_mem_flags flags, size_t size, void *host)
{
    return MADE(clCreateBuffer(device.context, flags, size, host, &status));
}

static void buffers(void)
{
    cl_command_queue q = lane.queue;
    RECORDED(clEnqueueWriteBuffer, (q, lane.input, CL_TRUE, 8, 100, lane.source + 4, NO_EVENTS),
             " h2d memory=1 offset=8 bytes=100 host=64n+4 blocking");
    RECORDED(clEnqueueCopyBuffer, (q, lane.input, lane.output, 16, 32, 200, NO_EVENTS),
             " d2d memory=2 offset=32 bytes=200 source=1+16");
    RECORDED(clEnqueueReadBuffer, (q, lane.output, CL_FALSE, 24, 300, lane.destination, NO_EVENTS),
             " d2h memory=2 offset=24 bytes=300");
    RECORDED(clEnqueueFillBuffer, (q, lane.input, "abcd", 4, 40, 400, NO_EVENTS),
             " memory=1 offset=40 bytes=400");
    RECORDED(clEnqueueWriteBufferRect,
             (q, lane.input, CL_FALSE, XYZ(2, 1, 1), XYZ(1), XYZ(8, 3, 2), 32, 128, 0, 0,
              lane.source, NO_EVENTS),
             " h2d memory=1 offset=162 bytes=48 host=64n+1 region");
    RECORDED(clEnqueueReadBufferRect,
             (q, lane.input, CL_TRUE, XYZ(0, 2), XYZ(0), XYZ(10, 5, 1), 0, 0, 64, 0,
              lane.destination, NO_EVENTS),
             " d2h memory=1 offset=20 bytes=50 blocking region");
    RECORDED(clEnqueueCopyBufferRect,
             (q, lane.input, lane.output, XYZ(0, 1), XYZ(4), XYZ(6, 2, 2), 16, 0, 0, 0, NO_EVENTS),
             " d2d memory=2 offset=4 bytes=24 source=1+16 region");
    RECORDED(clEnqueueMigrateMemObjects,
             (q, 2, (cl_mem[]){lane.output, lane.input}, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS),
             " d2h memory=2 offset=0 bytes=8192");
    CHECK(clFinish(q));
}

static void memories(void)
{
    cl_command_queue q = lane.queue;
    cl_mem copied = new_buffer(CL_MEM_COPY_HOST_PTR, 2048, lane.source);
    puts("memory 3 buffer bytes=2048 flags=0x20");
    new_buffer(CL_MEM_USE_HOST_PTR, 1024, lane.source);
    puts("memory 4 buffer bytes=1024 flags=0x8");
    cl_mem part = MADE(clCreateSubBuffer(lane.input, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION,
                                         &(cl_buffer_region){1024, 512}, &status));
    puts("memory 5 sub-buffer bytes=512 flags=0x4 parent=1+1024");
    RECORDED(clEnqueueReadBuffer, (q, part, CL_TRUE, 4, 8, lane.destination, NO_EVENTS),
             " d2h memory=5 offset=4 bytes=8 blocking");
    CHECK(clRetainMemObject(copied));
    CHECK(clReleaseMemObject(copied));
    CHECK(clReleaseMemObject(copied));
    puts("clReleaseMemObject destroys 3");

    /* Likely at the handle that was just released. */
    cl_mem staging = new_buffer(CL_MEM_ALLOC_HOST_PTR, 2048, NULL);
    puts("memory 6 buffer bytes=2048 flags=0x10");
    char *pinned =
        MADE(clEnqueueMapBuffer(q, staging, CL_TRUE, CL_MAP_WRITE, 128, 1000, NO_EVENTS, &status));
    puts("clEnqueueMapBuffer queue=1 memory=6 offset=128 bytes=1000 blocking write timed");
    RECORDED(clEnqueueWriteBuffer, (q, lane.input, CL_FALSE, 0, 10, pinned + 64, NO_EVENTS),
             " h2d memory=1 offset=0 bytes=10 pinned");
    RECORDED(clEnqueueUnmapMemObject, (q, staging, pinned, NO_EVENTS),
             " memory=6 offset=128 bytes=1000 write");
    CHECK(clFinish(q));
    CHECK(clReleaseCommandQueue(q));
    puts("clReleaseCommandQueue destroys 1");
}

static cl_mem new_image(cl_mem_object_type type, size_t depth)
{
    cl_image_desc shape = {type, .image_width = 16, .image_height = 8, .image_depth = depth};
    return MADE(clCreateImage(device.context, CL_MEM_READ_WRITE,
                              &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, NULL,
                              &status));
}

static void images(void)
{
    cl_command_queue q = lane.queue;
    cl_mem flat = new_image(CL_MEM_OBJECT_IMAGE2D, 0), deep = new_image(CL_MEM_OBJECT_IMAGE3D, 4);
    puts("memory 3 image bytes=512 flags=0x1\nmemory 4 image bytes=2048 flags=0x1");
    RECORDED(clEnqueueWriteImage,
             (q, flat, CL_FALSE, XYZ(1, 2), XYZ(5, 3, 1), 128, 0, lane.source, NO_EVENTS),
             " h2d memory=3 offset=132 bytes=60 region");
    RECORDED(clEnqueueReadImage,
             (q, deep, CL_TRUE, XYZ(0, 0, 1), XYZ(4, 4, 2), 0, 0, lane.destination, NO_EVENTS),
             " d2h memory=4 offset=512 bytes=128 blocking region");
    RECORDED(clEnqueueCopyImage, (q, flat, deep, XYZ(2), XYZ(0, 1), XYZ(3, 3, 1), NO_EVENTS),
             " d2d memory=4 offset=64 bytes=36 source=3+8 region");
    RECORDED(clEnqueueCopyImageToBuffer, (q, flat, lane.input, XYZ(0), XYZ(2, 2, 1), 12, NO_EVENTS),
             " d2d memory=1 offset=12 bytes=16 source=3+0 region");
    RECORDED(clEnqueueCopyBufferToImage, (q, lane.input, flat, 20, XYZ(1), XYZ(7, 1, 1), NO_EVENTS),
             " d2d memory=3 offset=4 bytes=28 source=1+20 region");
    RECORDED(clEnqueueFillImage, (q, flat, (cl_uint[4]){0}, XYZ(0), XYZ(16, 8, 1), NO_EVENTS),
             " memory=3 offset=0 bytes=512 region");
    size_t pitch;
    void *pixels = MADE(clEnqueueMapImage(q, flat, CL_TRUE, CL_MAP_READ, XYZ(0, 1), XYZ(16, 2, 1),
                                          &pitch, NULL, NO_EVENTS, &status));
    puts("clEnqueueMapImage queue=1 memory=3 offset=64 bytes=128 blocking region read timed");
    RECORDED(clEnqueueUnmapMemObject, (q, flat, pixels, NO_EVENTS),
             " memory=3 offset=64 bytes=128 region read");
    CHECK(clFinish(q));
}

static void kernels(void)
{
    cl_command_queue q = lane.queue;
    const char *source = "kernel void set(global uint *data, uint value, local uint *room) {}";
    cl_program program = MADE(clCreateProgramWithSource(device.context, 1, &source, NULL, &status));
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel;
    CHECK(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &lane.output));
    puts("argument kernel=2 index=0 size=8 memory=2");
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_uint), &(cl_uint){77}));
    puts("argument kernel=2 index=1 size=4 value=77");
    CHECK(clSetKernelArg(kernel, 2, 256, NULL));
    puts("argument kernel=2 index=2 size=256");
    RECORDED(clEnqueueNDRangeKernel, (q, kernel, 2, XYZ(5, 6), XYZ(8, 4), XYZ(2, 1), NO_EVENTS),
             " kernel=2 8x4 2x1 5x6");
    RECORDED(clEnqueueTask, (q, lane.kernel, NO_EVENTS), " kernel=1 1 1");
    CHECK(clReleaseKernel(kernel));
    puts("clReleaseKernel destroys 2");
    CHECK(clFinish(q));
}

static void waits(void)
{
    cl_command_queue q = lane.queue;
    cl_event events[3] = {MADE(clCreateUserEvent(device.context, &status))};
    RECORDED(clEnqueueMarkerWithWaitList, (q, 1, events, &events[1]), " event after=1");
    RECORDED(clEnqueueMarker, (q, &events[2]), " event");
    RECORDED(clEnqueueBarrierWithWaitList, (q, 3, events, NULL), " after=1,2,3");
    CHECK(clFlush(q));
    CHECK(clSetUserEventStatus(events[0], CL_COMPLETE));
    CHECK(clWaitForEvents(3, events));
    CHECK(clFinish(q));
}

/* These take no event, and so cannot be timed. */
static void untimed(void)
{
    cl_event event;
    RECORDED(clEnqueueMarker, (lane.queue, &event), " event");
    CHECK(clEnqueueBarrier(lane.queue));
    puts("clEnqueueBarrier queue=1 untimed");
    CHECK(clEnqueueWaitForEvents(lane.queue, 1, &event));
    puts("clEnqueueWaitForEvents queue=1 after=1 untimed");
    CHECK(clFinish(lane.queue));
}

static void svm(void)
{
    cl_command_queue q = lane.queue;
    char *a = clSVMAlloc(device.context, CL_MEM_READ_WRITE, 1024, 64);
    char *b = clSVMAlloc(device.context, CL_MEM_READ_WRITE, 512, 64);
    puts("memory 3 svm bytes=1024 flags=0x1\nmemory 4 svm bytes=512 flags=0x1");
    RECORDED(clEnqueueSVMMemcpy, (q, CL_TRUE, a + 64, lane.source, 100, NO_EVENTS),
             " h2d memory=3 offset=64 bytes=100 blocking");
    RECORDED(clEnqueueSVMMemcpy, (q, CL_FALSE, b, a + 8, 200, NO_EVENTS),
             " d2d memory=4 offset=0 bytes=200 source=3+8");
    RECORDED(clEnqueueSVMMemcpy, (q, CL_FALSE, lane.destination, b + 4, 300, NO_EVENTS),
             " d2h memory=4 offset=4 bytes=300");
    RECORDED(clEnqueueSVMMemFill, (q, a + 16, "x", 1, 400, NO_EVENTS),
             " memory=3 offset=16 bytes=400");
    RECORDED(clEnqueueSVMMap, (q, CL_TRUE, CL_MAP_READ, a + 128, 500, NO_EVENTS),
             " memory=3 offset=128 bytes=500 blocking read");
    RECORDED(clEnqueueSVMUnmap, (q, a + 128, NO_EVENTS), " memory=3 offset=128 bytes=500 read");
    RECORDED(clEnqueueSVMMigrateMem, (q, 2, (const void *[]){a, b}, NULL, 0, NO_EVENTS),
             " h2d memory=3 offset=0 bytes=1536");
    CHECK(clSetKernelArgSVMPointer(lane.kernel, 0, b + 64));
    puts("argument kernel=1 index=0 size=8 memory=4");
    RECORDED(clEnqueueSVMFree, (q, 1, (void *[]){b}, NULL, NULL, NO_EVENTS), "");
    CHECK(clFinish(q));
    clSVMFree(device.context, a);
    puts("clSVMFree destroys 3");
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own */
#define RECORDED_EXTENSION(function, arguments, facts)                                             \
    (CHECK(EXTENSION(function) arguments), puts(#function " queue=1" facts " timed"))
/* NOLINTEND(bugprone-macro-parentheses) */

static void usm(void)
{
    cl_command_queue q = lane.queue;
    cl_context context = device.context;
    char *host = MADE(EXTENSION(clHostMemAllocINTEL)(context, NULL, 256, 64, &status));
    char *own = MADE(EXTENSION(clDeviceMemAllocINTEL)(context, device.id, NULL, 512, 64, &status));
    char *both = MADE(EXTENSION(clSharedMemAllocINTEL)(context, device.id, NULL, 768, 64, &status));
    puts("memory 3 usm-host bytes=256 flags=0\nmemory 4 usm-device bytes=512 flags=0\n"
         "memory 5 usm-shared bytes=768 flags=0");
    RECORDED_EXTENSION(clEnqueueMemcpyINTEL, (q, CL_FALSE, own + 8, host, 100, NO_EVENTS),
                       " h2d memory=4 offset=8 bytes=100 pinned");
    RECORDED_EXTENSION(clEnqueueMemcpyINTEL, (q, CL_TRUE, lane.destination, own, 200, NO_EVENTS),
                       " d2h memory=4 offset=0 bytes=200 blocking");
    RECORDED_EXTENSION(clEnqueueMemFillINTEL, (q, both, "x", 1, 300, NO_EVENTS),
                       " memory=5 offset=0 bytes=300");
    RECORDED_EXTENSION(clEnqueueMemsetINTEL, (q, own, 0, 400, NO_EVENTS),
                       " memory=4 offset=0 bytes=400");
    RECORDED_EXTENSION(clEnqueueMigrateMemINTEL, (q, both, 500, 0, NO_EVENTS),
                       " h2d memory=5 offset=0 bytes=500");
    RECORDED_EXTENSION(clEnqueueMemAdviseINTEL, (q, both, 500, 0, NO_EVENTS), "");
    CHECK(EXTENSION(clSetKernelArgMemPointerINTEL)(lane.kernel, 0, own));
    puts("argument kernel=1 index=0 size=8 memory=4");
    CHECK(clFinish(q));
    CHECK(EXTENSION(clMemFreeINTEL)(context, own));
    puts("clMemFreeINTEL destroys 4");
    CHECK(EXTENSION(clMemBlockingFreeINTEL)(context, both));
    puts("clMemBlockingFreeINTEL destroys 5");
}

static void command_buffer(void)
{
    cl_command_queue q = lane.queue;
    cl_command_buffer_khr buffer = MADE(EXTENSION(clCreateCommandBufferKHR)(1, &q, NULL, &status));
    CHECK(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    RECORDED_EXTENSION(clEnqueueCommandBufferKHR, (0, NULL, buffer, NO_EVENTS), "");
    CHECK(clFinish(q));
    RECORDED_EXTENSION(clEnqueueCommandBufferKHR, (1, &q, buffer, NO_EVENTS), "");
    CHECK(clFinish(q));
}

/* Older headers lack these extensions. */
static void sharing(void)
{
    typedef cl_int on_objects(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *,
                              cl_event *);
    typedef cl_int on_semaphores(cl_command_queue, cl_uint, const void *, const void *, cl_uint,
                                 const cl_event *, cl_event *);
    static const char *const names[] = {"clEnqueueAcquireExternalMemObjectsKHR",
                                        "clEnqueueReleaseExternalMemObjectsKHR",
                                        "clEnqueueAcquireVA_APIMediaSurfacesINTEL",
                                        "clEnqueueReleaseVA_APIMediaSurfacesINTEL",
                                        "clEnqueueSignalSemaphoresKHR",
                                        "clEnqueueWaitSemaphoresKHR"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        void *enqueue = extension_address(names[i]);
        CHECK(strstr(names[i], "Semaphores")
                  ? ((on_semaphores *)enqueue)(lane.queue, 0, NULL, NULL, NO_EVENTS)
                  : ((on_objects *)enqueue)(lane.queue, 1, &lane.input, NO_EVENTS));
        printf("%s queue=1 timed\n", names[i]);
    }
    CHECK(clFinish(lane.queue));
}

/* Under --hash. A queued read is hashed when it is waited for, before the program frees it. */
static void hashes(void)
{
    cl_command_queue q = lane.queue;
    cl_event done;
    char *briefly = aligned_alloc(64, 64);
    RECORDED(clEnqueueWriteBuffer, (q, lane.input, CL_FALSE, 0, 64, lane.source, NO_EVENTS),
             " h2d memory=1 offset=0 bytes=64 hashed");
    RECORDED(clEnqueueReadBuffer, (q, lane.input, CL_FALSE, 0, 64, briefly, 0, NULL, &done),
             " d2h memory=1 offset=0 bytes=64 event hashed");
    RECORDED(clEnqueueWriteBuffer, (q, lane.output, CL_FALSE, 0, 64, briefly, NO_EVENTS),
             " h2d memory=2 offset=0 bytes=64");
    CHECK(clFinish(q));
    free(briefly);
    RECORDED(clEnqueueReadBufferRect,
             (q, lane.input, CL_TRUE, XYZ(0), XYZ(0), XYZ(8, 2, 1), 0, 0, 64, 0, lane.destination,
              NO_EVENTS),
             " d2h memory=1 offset=0 bytes=16 blocking region hashed");
}

const struct scenario scenarios[] = {
    {"buffers", buffers}, {"memories", memories},
    {"images", images},   {"kernels", kernels},
    {"waits", waits},     {"untimed", untimed},
    {"svm", svm},         {"usm", usm},
    {"sharing", sharing}, {"command-buffer", command_buffer},
    {"hashes", hashes},   {0},
};
