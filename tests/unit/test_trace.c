#include "report/trace/input_limits.h"
#include "report/trace/records.h"
#include "report/trace/time_window.h"
#include "report/trace/trace.h"
#include "tests/unit/support/scratch.h"
#include "tests/unit/support/trace_builder.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define FILE_NAME "test-7.cltrace"
enum {
    MANY = 80000,
    FIRST_TRANSFER = CLTAP_BLOCK_SIZE + sizeof(struct cltap_chunk) + sizeof(struct cltap_thread),
    SHORT_SIZE = offsetof(struct cltap_short_call, changed),
};

/* The first of the writes is whole, and the others are short. */
static size_t end_of_writes(size_t count)
{
    return FIRST_TRANSFER + sizeof(struct cltap_transfer) + (count - 1) * SHORT_SIZE;
}

static void add_writes(struct trace_builder *builder, int count)
{
    struct built_command write = {.call = {CLTAP_clEnqueueWriteBuffer, .host_ns = 500}};
    for (int i = 0; i < count; i++)
        build_transfer(builder, write, CLTAP_DIRECTION_TO_DEVICE, 0, 64);
}

static void write_process(uint32_t pid, int writes)
{
    struct trace_builder builder = builder_begin(".", pid);
    builder.header.start_unix_ns -= pid;
    add_writes(&builder, writes);
    builder_end(&builder);
}

static int count_transfers(struct record_walk walk)
{
    int count = 0;
    for (const struct cltap_record *record; (record = next_record(&walk));)
        count += record->kind == CLTAP_RECORD_TRANSFER;
    return count;
}

static void expect_transfers(int least, int most, bool damaged)
{
    struct trace *trace = trace_open(FILE_NAME);
    assert_non_null(trace);
    assert_in_range(count_transfers(walk_file(trace->files.items)), least, most);
    assert_int_equal(trace->files.items->damaged, damaged);
    trace_close(trace);
}

static void expect_refusal(const char *path, const char *words)
{
    begin_capture();
    struct trace *trace = trace_open(path);
    const char *message = end_capture();
    assert_null(trace);
    if (!strstr(message, words))
        fail_msg("'%s' is not in: %s", words, message);
}

static void reads_every_record(void **state)
{
    (void)state;
    write_process(7, MANY);
    expect_transfers(MANY, MANY, false);
}

static void walks_between_two_offsets(void **state)
{
    (void)state;
    write_process(7, 10);
    struct trace *trace = trace_open(".");
    struct trace_file *file = trace->files.items;
    assert_int_equal(count_transfers(walk_between(file, FIRST_TRANSFER, end_of_writes(3))), 3);
    assert_int_equal(count_transfers(walk_between(file, end_of_writes(3), end_of_writes(8))), 5);
    assert_false(trace->files.items->damaged);
    trace_close(trace);
}

static void finds_wait_lists(void **state)
{
    (void)state;
    static const uint32_t waits[] = {11, 12, 13};
    struct built_command command = {.wait_count = 3, .waits = waits};
    struct trace_builder builder = builder_begin(".", 7);
    build_command(&builder, command);
    build_transfer(&builder, command, CLTAP_DIRECTION_TO_HOST, 0, 1);
    build_launch(&builder, command, 1024);
    builder_end(&builder);
    struct trace *trace = trace_open(".");
    struct record_walk walk = walk_file(trace->files.items);
    next_record(&walk);
    for (int i = 0; i < 3; i++)
        assert_memory_equal(command_wait_list((const void *)next_record(&walk)), waits,
                            sizeof waits);
    trace_close(trace);
}

static void opens_more_processes_than_descriptors(void **state)
{
    (void)state;
    for (int pid = 1; pid <= 600; pid++)
        write_process(pid, 1);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, limit.rlim_max});
    struct trace *trace = trace_open(".");
    setrlimit(RLIMIT_NOFILE, &limit);
    assert_int_equal(trace->files.count, 600);
    assert_int_equal(trace->files.items[0].header.pid, 600);
    trace_close(trace);
}

static void names_cause_and_fix(void **state)
{
    (void)state;
    expect_refusal(".", "no OpenCL calls were seen");
    expect_refusal("absent\033", "absent\\x1b: No such file");
    expect_refusal("/dev/null", "device");
    mkfifo("pipe", 0600);
    expect_refusal("pipe", "pipe, not a file");
    write_whole_file("notes", "hello", 5);
    expect_refusal("notes", "not a cltap trace");
    write_process(7, 1);
    assert_int_equal(truncate(FILE_NAME, MAX_TRACE_FILE_BYTES + 1), 0);
    expect_refusal(FILE_NAME, "limit of 64 GiB");
    patch_file(FILE_NAME, offsetof(struct cltap_header, version), &(uint32_t){99}, 4);
    expect_refusal(".", "use a newer cltap");
    assert_int_equal(truncate(FILE_NAME, 20), 0);
    expect_refusal(FILE_NAME, "cut off");
    assert_int_equal(truncate(FILE_NAME, 0), 0);
    expect_refusal(FILE_NAME, "empty");
}

static void a_bad_file_in_a_folder_is_a_loss(void **state)
{
    (void)state;
    write_process(7, 1);
    mkfifo("pipe.cltrace", 0600);
    write_whole_file("text.cltrace", "hello", 5);
    write_whole_file("._test-7.cltrace", "hello", 5);
    write_whole_file("calibration.json", "{}", 2);
    struct trace *trace = trace_open(".");
    assert_int_equal(trace->files.count, 1);
    assert_int_equal(trace->losses.count, 2);
    assert_string_equal(trace->calibration, "{}");
    trace_close(trace);
}

static void a_cut_file_gives_what_is_left(void **state)
{
    (void)state;
    write_process(7, MANY);
    assert_int_equal(truncate(FILE_NAME, end_of_writes(5) + 9), 0);
    expect_transfers(5, 5, true);
    assert_int_equal(truncate(FILE_NAME, CLTAP_BLOCK_SIZE), 0);
    expect_transfers(0, 0, true);
}

static void damage_costs_one_chunk(void **state)
{
    (void)state;
    static const size_t places[] = {CLTAP_BLOCK_SIZE, CLTAP_BLOCK_SIZE + 4, FIRST_TRANSFER,
                                    FIRST_TRANSFER + offsetof(struct cltap_command, wait_count)};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        write_process(7, MANY);
        patch_file(FILE_NAME, places[i], &(uint16_t){7777}, 2);
        expect_transfers(MANY * 3 / 4, MANY - 1, true);
    }
}

static void unknown_kinds_and_blank_space_are_no_damage(void **state)
{
    (void)state;
    write_process(7, 10);
    patch_file(FILE_NAME, end_of_writes(1) + offsetof(struct cltap_record, kind), &(uint8_t){200},
               1);
    assert_int_equal(truncate(FILE_NAME, MEBIBYTE), 0);
    expect_transfers(9, 9, false);
}

static void zeros_that_cost_a_record_are_noticed(void **state)
{
    (void)state;
    static const char zeros[CLTAP_BLOCK_SIZE];
    enum { WRITES = 1000 };
    size_t end = end_of_writes(WRITES);
    for (size_t page = CLTAP_BLOCK_SIZE; page < end; page += sizeof zeros) {
        write_process(7, WRITES);
        patch_file(FILE_NAME, page, zeros, sizeof zeros);
        expect_transfers(0, WRITES - 1, true);
    }
    for (size_t tail = 0; tail <= (size_t)3 * SHORT_SIZE; tail++) {
        write_process(7, WRITES);
        patch_file(FILE_NAME, end - tail, zeros, tail + sizeof(uint32_t));
        expect_transfers(WRITES - 3, WRITES, true);
    }
}

static void a_second_copy_is_counted_once(void **state)
{
    (void)state;
    write_process(7, 10);
    write_process(8, 10);
    assert_int_equal(system("cp " FILE_NAME " 'a (1).cltrace' && "
                            "head -c 4200 " FILE_NAME " >b.cltrace"),
                     0);
    struct trace *trace = trace_open(".");
    assert_int_equal(trace->files.count, 2);
    assert_int_equal(trace->notes.count, 2);
    assert_int_equal(trace->losses.count, 0);
    EACH (file, trace->files)
        assert_int_equal(count_transfers(walk_file(file)), 10);
    trace_close(trace);
}

/* Mostly small steps from the last value, as in a loop, and now and then any value at all. */
static uint64_t wander(uint64_t value, unsigned *seed)
{
    int choice = rand_r(seed) % 16;
    uint64_t step = (uint64_t)rand_r(seed) << 33 ^ (uint64_t)rand_r(seed) << 2;
    return choice < 9 ? value : value + (choice < 15 ? step % 700 : step >> rand_r(seed) % 64);
}

static void next_random_record(union record_buffer *buffer, unsigned *seed)
{
    static const struct cltap_record heads[] = {
        {sizeof(struct cltap_call), CLTAP_RECORD_CALL, 0},
        {sizeof(struct cltap_argument), CLTAP_RECORD_ARGUMENT, 0},
        {sizeof(struct cltap_stamps), CLTAP_RECORD_STAMPS, 0},
        {sizeof(struct cltap_transfer), CLTAP_RECORD_TRANSFER, 0},
        {CLTAP_MAX_SHORTENED_SIZE, CLTAP_RECORD_TRANSFER, 0},
        {CLTAP_MAX_SHORTENED_SIZE + 8, CLTAP_RECORD_TRANSFER, 0},
    };
    for (size_t i = 1; i <= CLTAP_MAX_SHORTENED_SIZE / sizeof(uint64_t); i++)
        buffer->words[i] = wander(buffer->words[i], seed);
    buffer->record = heads[rand_r(seed) % (sizeof heads / sizeof *heads)];
    buffer->record.detail = rand_r(seed) % 8 == 0;
    buffer->call.site = rand_r(seed) % 3;
    buffer->call.end_ns = wander(buffer->call.start_ns, seed);
    buffer->call.function = buffer->call.result = 0;
    buffer->command.wait_count = 0;
}

static void short_forms_lose_nothing(void **state)
{
    (void)state;
    enum { RECORDS = 30000 };
    union record_buffer buffer = {0};
    unsigned seed = 1;
    size_t whole_size = 0;
    struct trace_builder builder = builder_begin(".", 7);
    for (int i = 0; i < RECORDS; i++) {
        next_random_record(&buffer, &seed);
        build_record(&builder, &buffer, buffer.record.size);
        whole_size += buffer.record.size;
    }
    builder_end(&builder);
    struct trace *trace = trace_open(".");
    assert_in_range(trace->files.items->size, 0, whole_size * 97 / 100);
    struct record_walk walk = walk_file(trace->files.items);
    buffer = (union record_buffer){0};
    seed = 1;
    for (int i = 0; i < RECORDS; i++) {
        const struct cltap_record *record = next_record(&walk);
        if (record->kind == CLTAP_RECORD_THREAD)
            record = next_record(&walk);
        next_random_record(&buffer, &seed);
        assert_memory_equal(record, &buffer, buffer.record.size);
    }
    assert_null(next_record(&walk));
    assert_false(trace->files.items->damaged);
    trace_close(trace);
}

static void a_window_numbers_wrapped_ids_afresh(void **state)
{
    (void)state;
    enum { WRITES = 300, LEFT_OUT = 100, WRITE_NS = 500 };
    struct trace_builder builder = builder_begin(".", 7);
    builder.last_object = builder.last_site = 3000000000;
    builder.last_event = UINT32_MAX - 2 * LEFT_OUT;
    uint32_t device = build_device(&builder, "GPU"), previous = 0;
    build_buffer(&builder, device, 0, 1);
    struct built_command write = {.call = {CLTAP_clEnqueueWriteBuffer, .host_ns = WRITE_NS},
                                  .queue = build_queue(&builder, device, 0),
                                  .object = build_buffer(&builder, device, 0, 64),
                                  .wait_count = 1,
                                  .waits = &previous};
    for (int i = 0; i < WRITES; i++) {
        builder.last_event += builder.last_event == UINT32_MAX;
        previous = build_transfer(&builder, write, CLTAP_DIRECTION_TO_DEVICE, 0, 64);
        build_stamps(&builder, previous, i, i, i, i);
    }
    builder_end(&builder);

    struct trace *trace = trace_open(".");
    assert_true(cut_trace(trace, (struct time_window){.from_ns = LEFT_OUT * WRITE_NS + 1}));
    assert_true(trace->files.items->is_partial);
    bool is_seen[WRITES - LEFT_OUT + 1] = {0};
    size_t counts[UINT8_MAX + 1] = {0};
    previous = 0;
    struct record_walk walk = walk_file(trace->files.items);
    for (const struct cltap_record *record; (record = next_record(&walk));) {
        const struct cltap_command *command = (const void *)record;
        counts[record->kind]++;
        if (record->kind == CLTAP_RECORD_STAMPS)
            assert_int_equal(cltap_subject_of(record), previous);
        if (record->kind != CLTAP_RECORD_TRANSFER)
            continue;
        assert_in_range(command->event, 1, WRITES - LEFT_OUT);
        assert_false(is_seen[command->event]);
        assert_int_equal(command_wait_list(command)[0], previous);
        assert_in_range(command->object, 1, 3);
        is_seen[previous = command->event] = true;
    }
    assert_int_equal(counts[CLTAP_RECORD_TRANSFER], WRITES - LEFT_OUT);
    assert_int_equal(counts[CLTAP_RECORD_STAMPS], WRITES - LEFT_OUT);
    assert_int_equal(counts[CLTAP_RECORD_MEMORY], 1);
    trace_close(trace);
}

static void survives_a_file_that_shrinks(void **state)
{
    (void)state;
    write_process(7, MANY);
    struct trace *trace = trace_open(FILE_NAME);
    assert_int_equal(truncate(FILE_NAME, CLTAP_BLOCK_SIZE), 0);
    assert_int_equal(count_transfers(walk_file(trace->files.items)), 0);
    assert_true(trace->files.items->damaged);
    trace_close(trace);
}

static uint64_t read_number(const char *command)
{
    char text[64] = "";
    FILE *in = popen(command, "r");
    assert_non_null(fgets(text, sizeof text, in));
    pclose(in);
    return strtoull(text, NULL, 0);
}

static void write_unended_process(pid_t pid, uint64_t later_ticks)
{
    char command[128];
    struct trace_builder builder = builder_begin(".", 7);
    builder.header.pid = pid;
    builder.header.ending = CLTAP_ENDING_NONE;
    snprintf(command, sizeof command, "cut -d' ' -f22 /proc/%d/stat", pid);
    builder.header.start_ticks = read_number(command) + later_ticks;
    for (size_t half = 0; half < 2; half++) {
        snprintf(command, sizeof command,
                 "echo 0x$(tr -d - </proc/sys/kernel/random/boot_id | cut -c%s)",
                 half ? "17-32" : "1-16");
        uint64_t big_endian = __builtin_bswap64(read_number(command));
        memcpy(builder.header.boot_id + 8 * half, &big_endian, 8);
    }
    add_writes(&builder, 3);
    builder_end(&builder);
}

static bool seems_running(void)
{
    struct trace *trace = trace_open(FILE_NAME);
    bool running = trace->files.items->running;
    trace_close(trace);
    return running;
}

static void tells_running_from_dead(void **state)
{
    (void)state;
    write_unended_process(getpid(), 0);
    assert_true(seems_running());
    patch_file(FILE_NAME, offsetof(struct cltap_header, boot_id), "other boot", 10);
    assert_false(seems_running());
    write_unended_process(getpid(), 1);
    assert_false(seems_running());

    pid_t child = fork();
    if (child == 0)
        _exit(0);
    waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT);
    write_unended_process(child, 0);
    assert_false(seems_running());
    waitpid(child, NULL, 0);
    assert_false(seems_running());
}

static void a_running_process_holds_still(void **state)
{
    (void)state;
    write_unended_process(getpid(), 0);
    struct trace *trace = trace_open(FILE_NAME);
    struct cltap_transfer added = {.command.call.record = {sizeof added, CLTAP_RECORD_TRANSFER, 0}};
    patch_file(FILE_NAME, end_of_writes(3), &added, sizeof added);
    patch_file(FILE_NAME, end_of_writes(3) + sizeof added, &(uint32_t){CLTAP_END_MARK}, 4);
    patch_file(FILE_NAME, FIRST_TRANSFER, &added, sizeof added);
    const struct cltap_transfer *first = (const void *)(trace->files.items->bytes + FIRST_TRANSFER);
    assert_int_equal(count_transfers(walk_file(trace->files.items)), 3);
    assert_int_equal(first->bytes, 64);
    trace_close(trace);
    expect_transfers(4, 4, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(reads_every_record),
        SCRATCH_TEST(walks_between_two_offsets),
        SCRATCH_TEST(finds_wait_lists),
        SCRATCH_TEST(opens_more_processes_than_descriptors),
        SCRATCH_TEST(names_cause_and_fix),
        SCRATCH_TEST(a_bad_file_in_a_folder_is_a_loss),
        SCRATCH_TEST(a_cut_file_gives_what_is_left),
        SCRATCH_TEST(damage_costs_one_chunk),
        SCRATCH_TEST(unknown_kinds_and_blank_space_are_no_damage),
        SCRATCH_TEST(zeros_that_cost_a_record_are_noticed),
        SCRATCH_TEST(a_second_copy_is_counted_once),
        SCRATCH_TEST(short_forms_lose_nothing),
        SCRATCH_TEST(a_window_numbers_wrapped_ids_afresh),
        SCRATCH_TEST(survives_a_file_that_shrinks),
        SCRATCH_TEST(tells_running_from_dead),
        SCRATCH_TEST(a_running_process_holds_still),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
