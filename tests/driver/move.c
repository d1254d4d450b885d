/* Really moving the data. */
#include "tests/driver/schedule.h"

struct command transfer(cl_command_type type, enum engine engine, struct move move)
{
    return (struct command){.type = type,
                            .engine = engine,
                            .pageable = true,
                            .bytes = move.region[0] * move.region[1] * move.region[2],
                            .move = move};
}

struct move linear_move(void *to, const void *from, size_t size)
{
    return (struct move){.to.at = to, .from.at = (char *)from, .region = {size, 1, 1}};
}

bool pattern_fits(const void *pattern, size_t pattern_size, uintptr_t offset, size_t size)
{
    return pattern && pattern_size && pattern_size <= MAX_PATTERN &&
           (pattern_size & (pattern_size - 1)) == 0 && (offset | size) % pattern_size == 0;
}

static void fill_row(char *row, size_t size, const char *pattern, size_t pattern_size)
{
    memcpy(row, pattern, pattern_size);
    for (size_t done = pattern_size; done < size; done *= 2)
        memcpy(row + done, row, done < size - done ? done : size - done);
}

/* AddressSanitizer's memmove goes a byte at a time, so it is kept for rows that overlap. */
static void copy_row(char *to, const char *from, size_t size)
{
    if (to < from + size && from < to + size)
        memmove(to, from, size);
    else
        memcpy(to, from, size);
}

static char *row_of(const struct place *place, size_t y, size_t z)
{
    return place->at + y * place->pitch[0] + z * place->pitch[1];
}

void perform_move(const struct move *move)
{
    if (sim.null_mode || move->region[0] == 0)
        return;
    for (size_t z = 0; z < move->region[2]; z++) {
        for (size_t y = 0; y < move->region[1]; y++) {
            char *to = row_of(&move->to, y, z);
            if (move->pattern_size)
                fill_row(to, move->region[0], move->from.at, move->pattern_size);
            else
                copy_row(to, row_of(&move->from, y, z), move->region[0]);
        }
    }
}
