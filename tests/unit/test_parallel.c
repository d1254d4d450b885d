/* The order that jobs are promised, and paged arrays that outgrow plain memory. */
#include "report/base/memory.h"
#include "report/base/numbers.h"
#include "report/base/paged.h"
#include "report/base/parallel.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { PIECES = 20000, RING = 4, MANY_ITEMS = 1000000 };

struct relay {
    size_t ring[RING];
    size_t wrong;
};

static bool write_number(void *state, size_t piece)
{
    ((struct relay *)state)->ring[piece % RING] = piece;
    return piece + 1 < PIECES;
}

static bool double_number(void *state, size_t piece)
{
    ((struct relay *)state)->ring[piece % RING] *= 2;
    return piece + 1 < PIECES;
}

static bool check_number(void *state, size_t piece)
{
    struct relay *relay = state;
    relay->wrong += relay->ring[piece % RING] != 2 * piece;
    return piece + 1 < PIECES;
}

static void a_ring_is_enough_to_hand_pieces_on(void **state)
{
    (void)state;
    const size_t items[] = {0, MANY_ITEMS};
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        struct relay relay = {0};
        struct job jobs[] = {{write_number, &relay, false},
                             {double_number, &relay, true},
                             {check_number, &relay, true}};
        run_jobs(jobs, COUNT_OF(jobs), RING, items[i]);
        assert_int_equal(relay.wrong, 0);
        assert_int_equal(relay.ring[(PIECES - 1) % RING], 2 * (PIECES - 1));
    }
}

struct counter {
    size_t done, pieces;
};

static bool count_piece(void *state, size_t piece)
{
    struct counter *counter = state;
    counter->done += counter->done == piece;
    return piece + 1 < counter->pieces;
}

static void a_job_that_ends_early_holds_up_no_other(void **state)
{
    (void)state;
    struct counter counters[] = {{0, 1}, {0, PIECES}, {0, 7}, {0, PIECES / 2}};
    struct job jobs[COUNT_OF(counters)];
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        jobs[i] = (struct job){count_piece, &counters[i], i == 1};
    run_jobs(jobs, COUNT_OF(jobs), RING, MANY_ITEMS);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_int_equal(counters[i].done, counters[i].pieces);
}

static void a_paged_array_keeps_its_items_as_it_moves_and_is_trimmed(void **state)
{
    (void)state;
    enum { ITEMS = 100000 };
    struct item {
        size_t number, rest[127];
    };
    ARRAY(struct item) array = {0};
    for (size_t i = 0; i < ITEMS; i++) {
        struct item *item = PAGED_APPEND(array);
        assert_int_equal(item->number, 0);
        item->number = i;
        paged_trim();
    }
    for (size_t i = 0; i < ITEMS; i += 7)
        assert_int_equal(array.items[i].number, i);
    paged_free(array.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_is_enough_to_hand_pieces_on),
        cmocka_unit_test(a_job_that_ends_early_holds_up_no_other),
        cmocka_unit_test(a_paged_array_keeps_its_items_as_it_moves_and_is_trimmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
