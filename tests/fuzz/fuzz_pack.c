/* Packs. Most changes are made to one member and packed again, so that the checksum holds. */
#include "report/pack/listing.h"
#include "report/trace/container.h"
#include "report/trace/input_limits.h"
#include "tests/fuzz/harness.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_MEMBERS = 32, MAX_MEMBER_SIZE = 1 << 16 };

struct member {
    const char *name;
    uint8_t *bytes;
    size_t size;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = scratch_path("input.cltap");
    replace_file(path, data, size);
    struct report_options options = DEFAULT_REPORT_OPTIONS;
    json_t *report = checked_report(path, &options);
    if (report && size % 4 == 0) {
        struct trace *trace = trace_open(path);
        FILE *out = fopen("/dev/null", "we");
        list_contents(trace, out);
        fclose(out);
        trace_close(trace);
    }
    if (report && size % 4 != 0)
        run_another_command(path, size);
    json_decref(report);
    free(path);
    return 0;
}

static size_t read_members(struct pool *pool, const uint8_t *data, size_t size,
                           struct member *members)
{
    int descriptor = memfd_create("pack", 0);
    REQUIRE(write(descriptor, data, size) == (ssize_t)size);
    struct container_reader *reader = container_open(descriptor, MEBIBYTE);
    size_t count = 0;
    for (const char *name; count < MAX_MEMBERS - 1 && (name = container_next(reader)); count++) {
        struct member *member = &members[count];
        member->name = pool_printf(pool, "%s", name);
        char *bytes = container_read(reader, MAX_MEMBER_SIZE, &member->size);
        if (!bytes)
            break;
        member->bytes = memcpy(pool_zeroed(pool, 1, MAX_MEMBER_SIZE), bytes, member->size);
        free(bytes);
    }
    container_close(reader);
    close(descriptor);
    return count;
}

static size_t change_members(struct member *members, size_t count, unsigned *seed)
{
    struct member *member = &members[rand_r(seed) % count];
    struct member other = members[rand_r(seed) % count];
    switch (rand_r(seed) % 16) {
    case 0:
        *member = other;
        return count;
    case 1:
        members[count] = other;
        return count + 1;
    case 2:
        memmove(member, member + 1, (members + count - 1 - member) * sizeof *member);
        return count - 1;
    default:
        /* A segment that changes its size is nearly always refused. */
        if (strstr(member->name, ".columns") && member->size && rand_r(seed) % 4)
            member->bytes[rand_r(seed) % member->size] ^= 1 + rand_r(seed) % 0x7f;
        else
            member->size = mutate_text(member->bytes, member->size, MAX_MEMBER_SIZE, seed);
        return count;
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    struct pool *pool = pool_create();
    struct member members[MAX_MEMBERS];
    size_t count = rand_r(&seed) % 8 ? read_members(pool, data, size, members) : 0;
    if (count) {
        count = change_members(members, count, &seed);
        char *packed;
        FILE *out = open_memstream(&packed, &size);
        struct container_writer *writer = container_create(out);
        for (size_t i = 0; i < count; i++)
            container_add(writer, members[i].name, members[i].bytes, members[i].size);
        container_finish(writer, 0);
        fclose(out);
        size = MIN(size, max_size);
        memcpy(data, packed, size);
        free(packed);
    } else {
        size = LLVMFuzzerMutate(data, size, max_size);
    }
    pool_destroy(pool);
    return size;
}
