/* Images, stored as rows of pixels, and their commands. */
#include "tests/driver/schedule.h"

static const struct {
    cl_uint name;
    size_t size;
} orders[] = {{CL_R, 1}, {CL_A, 1}, {CL_RG, 2}, {CL_RGBA, 4}, {CL_BGRA, 4}},
  types[] = {{CL_UNORM_INT8, 1},   {CL_UNSIGNED_INT8, 1},  {CL_SIGNED_INT8, 1},
             {CL_UNORM_INT16, 2},  {CL_UNSIGNED_INT16, 2}, {CL_SIGNED_INT16, 2},
             {CL_SIGNED_INT32, 4}, {CL_UNSIGNED_INT32, 4}, {CL_FLOAT, 4}};

enum { TYPE_COUNT = sizeof types / sizeof *types };
enum { FORMAT_COUNT = TYPE_COUNT * (sizeof orders / sizeof *orders) };

static cl_image_format format_at(int index)
{
    return (cl_image_format){orders[index / TYPE_COUNT].name, types[index % TYPE_COUNT].name};
}

static size_t pixel_size_of(const cl_image_format *format)
{
    for (int i = 0; format && i < FORMAT_COUNT; i++)
        if (format_at(i).image_channel_order == format->image_channel_order &&
            format_at(i).image_channel_data_type == format->image_channel_data_type)
            return orders[i / TYPE_COUNT].size * types[i % TYPE_COUNT].size;
    return 0;
}

static bool is_image_type(cl_mem_object_type type)
{
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint room, cl_image_format *formats, cl_uint *count)
{
    (void)flags;
    if (!is(context, KIND_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (!is_image_type(type) || (formats && !room))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; formats && i < room && i < FORMAT_COUNT; i++)
        formats[i] = format_at(i);
    if (count)
        *count = FORMAT_COUNT;
    return CL_SUCCESS;
}

static size_t height_of(const cl_image_desc *shape)
{
    if (shape->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        return shape->image_array_size;
    return shape->image_type <= CL_MEM_OBJECT_IMAGE2D_ARRAY ? shape->image_height : 1;
}

static size_t depth_of(const cl_image_desc *shape)
{
    if (shape->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        return shape->image_array_size;
    return shape->image_type == CL_MEM_OBJECT_IMAGE3D ? shape->image_depth : 1;
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *host, cl_int *status)
{
    size_t pixel_size = pixel_size_of(format);
    if (!pixel_size)
        return outcome(NULL, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, status);
    if (!shape || !is_image_type(shape->image_type))
        return outcome(NULL, CL_INVALID_IMAGE_DESCRIPTOR, status);
    size_t row = shape->image_row_pitch ? shape->image_row_pitch : shape->image_width * pixel_size;
    size_t slice = shape->image_slice_pitch ? shape->image_slice_pitch : row * height_of(shape);
    size_t size = slice * depth_of(shape);
    if (!size || row < shape->image_width * pixel_size || slice < row * height_of(shape) ||
        (shape->buffer && !(is(shape->buffer, KIND_MEMORY) && size <= shape->buffer->size)))
        return outcome(NULL, CL_INVALID_IMAGE_DESCRIPTOR, status);
    cl_mem image = shape->buffer ? outcome(new_view(shape->buffer, flags, 0, size), 0, status)
                                 : new_memory(context, flags, size, host, status);
    if (image) {
        image->type = shape->image_type;
        image->image =
            (typeof(image->image)){*format,
                                   pixel_size,
                                   {shape->image_width, height_of(shape), depth_of(shape)},
                                   {row, slice}};
    }
    return image;
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *shape, void *host, cl_int *status)
{
    if (properties && *properties)
        return outcome(NULL, CL_INVALID_PROPERTY, status);
    return clCreateImage(context, flags, format, shape, host, status);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t row_pitch, void *host, cl_int *status)
{
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    return clCreateImage(context, flags, format, &shape, host, status);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t row_pitch,
                       size_t slice_pitch, void *host, cl_int *status)
{
    cl_image_desc shape = {
        CL_MEM_OBJECT_IMAGE3D,           width, height, depth, .image_row_pitch = row_pitch,
        .image_slice_pitch = slice_pitch};
    return clCreateImage(context, flags, format, &shape, host, status);
}

static bool is_image(cl_mem memory)
{
    return is(memory, KIND_MEMORY) && is_image_type(memory->type);
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t size, void *value, size_t *size_out)
{
    if (!is_image(image))
        return CL_INVALID_MEM_OBJECT;
    const size_t *extent = image->image.extent;
    switch (name) {
    case CL_IMAGE_FORMAT:
        return ANSWER(cl_image_format, image->image.format);
    case CL_IMAGE_ELEMENT_SIZE:
        return ANSWER(size_t, image->image.pixel_size);
    case CL_IMAGE_ROW_PITCH:
        return ANSWER(size_t, image->image.pitch[0]);
    case CL_IMAGE_SLICE_PITCH:
        return ANSWER(size_t, extent[2] > 1 ? image->image.pitch[1] : 0);
    case CL_IMAGE_WIDTH:
        return ANSWER(size_t, extent[0]);
    case CL_IMAGE_HEIGHT:
        return ANSWER(size_t, image->type <= CL_MEM_OBJECT_IMAGE2D_ARRAY ? extent[1] : 0);
    case CL_IMAGE_DEPTH:
        return ANSWER(size_t, image->type == CL_MEM_OBJECT_IMAGE3D ? extent[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return ANSWER(size_t, image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY   ? extent[1]
                              : image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? extent[2]
                                                                           : 0);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int locate_pixels(cl_mem image, const size_t *origin, const size_t *region, struct place *place)
{
    if (!is_image(image))
        return CL_INVALID_MEM_OBJECT;
    if (!origin || !region)
        return CL_INVALID_VALUE;
    const size_t *extent = image->image.extent, *pitch = image->image.pitch;
    for (int i = 0; i < 3; i++)
        if (!region[i] || region[i] > extent[i] || origin[i] > extent[i] - region[i])
            return CL_INVALID_VALUE;
    size_t first =
        origin[0] * image->image.pixel_size + origin[1] * pitch[0] + origin[2] * pitch[1];
    *place = (struct place){image->data + first, {pitch[0], pitch[1]}};
    return CL_SUCCESS;
}

/* A move between an image and plain bytes, which may lie in a buffer. */
struct exchange {
    cl_command_type type;
    bool into_image;
    cl_bool blocking;
    cl_mem buffer;
    size_t offset;
    struct place plain;
    size_t pattern_size;
};

static cl_int exchange(cl_command_queue queue, cl_mem image, const size_t *origin,
                       const size_t *region, struct exchange with, EVENT_PARAMETERS)
{
    struct place pixels, plain = with.plain;
    cl_int error = locate_pixels(image, origin, region, &pixels);
    if (error)
        return error;
    size_t row = region[0] * image->image.pixel_size;
    plain.pitch[0] = plain.pitch[0] ? plain.pitch[0] : row;
    plain.pitch[1] = plain.pitch[1] ? plain.pitch[1] : plain.pitch[0] * region[1];
    if (with.buffer && buffer_holds(with.buffer, with.offset, plain.pitch[1] * region[2]))
        plain.at = with.buffer->data + with.offset;
    struct move move = {.to = with.into_image ? pixels : plain,
                        .from = with.into_image ? plain : pixels,
                        .region = {row, region[1], region[2]},
                        .pattern_size = with.pattern_size};
    return enqueue_move(queue, with.type, with.blocking, with.into_image ? image : with.buffer,
                        with.into_image ? with.buffer : image, move, EVENT_ARGUMENTS);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *host, EVENT_PARAMETERS)
{
    struct exchange with = {CL_COMMAND_READ_IMAGE, false, blocking,
                            .plain = {host, {row_pitch, slice_pitch}}};
    return exchange(queue, image, origin, region, with, EVENT_ARGUMENTS);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                           const size_t *origin, const size_t *region, size_t row_pitch,
                           size_t slice_pitch, const void *host, EVENT_PARAMETERS)
{
    struct exchange with = {CL_COMMAND_WRITE_IMAGE, true, blocking,
                            .plain = {(char *)host, {row_pitch, slice_pitch}}};
    return exchange(queue, image, origin, region, with, EVENT_ARGUMENTS);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  EVENT_PARAMETERS)
{
    if (!is(buffer, KIND_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    struct exchange with = {CL_COMMAND_COPY_IMAGE_TO_BUFFER, false, .buffer = buffer,
                            .offset = offset};
    return exchange(queue, image, origin, region, with, EVENT_ARGUMENTS);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  EVENT_PARAMETERS)
{
    if (!is(buffer, KIND_MEMORY))
        return CL_INVALID_MEM_OBJECT;
    struct exchange with = {CL_COMMAND_COPY_BUFFER_TO_IMAGE, true, .buffer = buffer,
                            .offset = offset};
    return exchange(queue, image, origin, region, with, EVENT_ARGUMENTS);
}

/* The colour is not converted: each pixel gets its first bytes, which is right for 32-bit types. */
cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *colour,
                          const size_t *origin, const size_t *region, EVENT_PARAMETERS)
{
    if (!is_image(image))
        return CL_INVALID_MEM_OBJECT;
    struct exchange with = {CL_COMMAND_FILL_IMAGE, true, .plain.at = (char *)colour,
                            .pattern_size = image->image.pixel_size};
    return exchange(queue, image, origin, region, with, EVENT_ARGUMENTS);
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                          const size_t *to_origin, const size_t *region, EVENT_PARAMETERS)
{
    struct move move = {0};
    cl_int error = locate_pixels(from, from_origin, region, &move.from);
    error = error ? error : locate_pixels(to, to_origin, region, &move.to);
    if (error)
        return error;
    if (from->image.pixel_size != to->image.pixel_size)
        return CL_IMAGE_FORMAT_MISMATCH;
    memcpy(move.region, region, sizeof move.region);
    move.region[0] *= to->image.pixel_size;
    return enqueue_move(queue, CL_COMMAND_COPY_IMAGE, CL_FALSE, to, from, move, EVENT_ARGUMENTS);
}
