#include "report/export/lanes.h"

uint32_t lanes_place(struct lanes *lanes, int64_t start, int64_t end)
{
    /* Slices that only touch are kept apart too, or an arrow could point at either. */
    while (lanes->busy.count && lanes->busy.items[0].time < start) {
        uint32_t lane = heap_pop(&lanes->busy).index;
        heap_push(&lanes->idle, (struct heap_entry){lane, lane});
    }
    uint32_t lane = lanes->idle.count ? heap_pop(&lanes->idle).index : lanes->tracks.count;
    if (lane == lanes->tracks.count)
        (void)APPEND(lanes->tracks);
    heap_push(&lanes->busy, (struct heap_entry){end, lane});
    return lane;
}

void lanes_free(struct lanes *lanes)
{
    FREE_ALL(lanes->busy.items, lanes->idle.items, lanes->tracks.items);
}
