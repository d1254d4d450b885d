#include "report/trace/columns.h"
#include "report/trace/container.h"
#include "report/trace/files.h"
#include "report/trace/input_limits.h"
#include "report/trace/pack_format.h"
#include "tests/unit/support/sample_run.h"
#include "tests/unit/support/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <cmocka.h>

#define MANIFEST(schema, processes)                                                                \
    "{\"format\": \"cltap-pack\", \"schema\": " #schema ", \"processes\": " #processes "}"

static FILE *out;
static struct container_writer *writer;

static void begin_pack(const char *manifest)
{
    static const struct packed_process process = {.header = {CLTAP_MAGIC, .version = 1}};
    out = fopen("pack", "we");
    writer = container_create(out);
    container_add(writer, PACK_MANIFEST, manifest, strlen(manifest));
    container_add(writer, "processes/1/header", &process, sizeof process);
}

static void end_pack(void)
{
    container_finish(writer, 0);
    fclose(out);
}

static void take_padding_off(void)
{
    static char packed[1 << 20];
    FILE *in = fopen("pack", "re");
    size_t size = fread(packed, 1, sizeof packed, in);
    fclose(in);
    assert_int_equal(truncate("pack", ZSTD_findFrameCompressedSize(packed, size)), 0);
}

static void expect_refusal(const char *words)
{
    begin_capture();
    struct trace *trace = trace_open("pack");
    const char *message = end_capture();
    assert_null(trace);
    if (!strstr(message, words))
        fail_msg("'%s' is not in: %s", words, message);
}

static void refuses_manifests_that_do_not_fit(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[]", "not a pack"},
        {MANIFEST(2, 1), "use a newer cltap"},
        {MANIFEST(1, 2), "corrupt"},
        {MANIFEST(1, 32769), "limit of 32768 processes"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        begin_pack(cases[i][0]);
        end_pack();
        expect_refusal(cases[i][1]);
    }
}

static void skips_members_of_later_versions(void **state)
{
    (void)state;
    begin_pack(MANIFEST(1, 1));
    container_add(writer, "news.txt", "hello", 5);
    end_pack();
    struct trace *trace = trace_open("pack");
    assert_non_null(trace);
    assert_int_not_equal(access("news.txt", F_OK), 0);
    trace_close(trace);
}

static void refuses_paths_that_lead_outside(void **state)
{
    (void)state;
    char absolute[4200], *here = get_current_dir_name();
    snprintf(absolute, sizeof absolute, "%.80s/escaped", here);
    free(here);
    const char *const names[] = {"processes/../escaped", absolute};
    for (size_t i = 0; i < 2; i++) {
        begin_pack(MANIFEST(1, 1));
        container_add(writer, names[i], "x", 1);
        end_pack();
        expect_refusal("leads outside");
        assert_int_not_equal(access("escaped", F_OK), 0);
    }
}

static void refuses_bombs(void **state)
{
    (void)state;
    char *zeros = NEW_ARRAY(char, PACK_ALLOWANCE_BYTES);
    begin_pack(MANIFEST(1, 1));
    container_add(writer, PACK_CALIBRATION, zeros, MAX_CALIBRATION_BYTES + 1);
    end_pack();
    expect_refusal("over the limit for its kind");

    begin_pack(MANIFEST(1, 1));
    for (int i = 0; i < 2; i++)
        container_add(writer, "filler", zeros, PACK_ALLOWANCE_BYTES);
    end_pack();
    take_padding_off();
    expect_refusal("unfolds");
    free(zeros);
}

static void refuses_a_bomb_inside_the_columns(void **state)
{
    (void)state;
    enum { BLANK_SIZE = 128 };
    union record_buffer blank = {.record = {BLANK_SIZE, CLTAP_RECORD_KERNEL, 0}};
    struct column_encoder *encoder = encoder_create();
    for (size_t i = 0; i < MEBIBYTE / BLANK_SIZE; i++)
        encoder_add(encoder, &blank.record);
    size_t size;
    unsigned char *segment = encoder_take_segment(encoder, &size);
    begin_pack(MANIFEST(1, 1));
    for (int i = 0; i < 16; i++)
        container_add(writer, "processes/1/1.columns", segment, size);
    end_pack();
    expect_refusal("unfolds");
    free(segment);
    encoder_destroy(encoder);
}

static size_t pack_a_sample(void)
{
    write_sample(".", (struct sample){.pid = 1, .rounds = 20});
    struct trace *trace = trace_open(".");
    assert_true(pack_trace(trace, "pack", NULL));
    trace_close(trace);
    struct stat status;
    assert_int_equal(stat("pack", &status), 0);
    return status.st_size;
}

static void notices_every_cut(void **state)
{
    (void)state;
    for (size_t size = pack_a_sample() - 1; size >= 8; size -= size % 7 + 1) {
        assert_int_equal(truncate("pack", size), 0);
        expect_refusal("cut off");
    }
}

static void notices_changed_bytes(void **state)
{
    (void)state;
    enum { FRAME_HEADER_SIZE = 6 };
    size_t size = pack_a_sample();
    struct pool *pool = pool_create();
    const char *problem, *whole = read_text_file(pool, "pack", size, &problem);
    for (size_t place = size - 1; place > FRAME_HEADER_SIZE + 11; place -= 11) {
        patch_file("pack", place, &(char){~whole[place]}, 1);
        expect_refusal("cannot read pack");
        patch_file("pack", place, &whole[place], 1);
    }
    pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(refuses_manifests_that_do_not_fit),
        SCRATCH_TEST(skips_members_of_later_versions),
        SCRATCH_TEST(refuses_paths_that_lead_outside),
        SCRATCH_TEST(refuses_bombs),
        SCRATCH_TEST(refuses_a_bomb_inside_the_columns),
        SCRATCH_TEST(notices_every_cut),
        SCRATCH_TEST(notices_changed_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
