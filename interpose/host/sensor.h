/* Senses a touch of one transfer's host bytes, in the ways that suit them.
 *
 * - A read of up to 24 bytes has watchpoints.
 * - A larger one has the marks of its pages. A page at either end is usually shared with other
 *   data, so a use of it is only perhaps a touch; a watchpoint on the first bytes often settles it.
 * - A write's source is compared with what it was. The marks of its whole pages also show one that
 *   was changed and changed back, though they cannot tell that from one that was only read.
 *
 * Call all of these under LOCK_WATCH.
 */
#ifndef INTERPOSE_HOST_SENSOR_H
#define INTERPOSE_HOST_SENSOR_H

#include "interpose/host/page_marks.h"
#include "interpose/state/thread.h"

enum sensed {
    SENSED_NOTHING,
    SENSED_TOUCH,
    SENSED_PERHAPS_TOUCH,
    SENSED_BLINDNESS, /* it can no longer tell */
};

struct sensor {
    const char *start;
    size_t size;
    bool is_source;

    enum cltap_watch_obstacle obstacle;
    bool is_partial;
    bool points_cover_all;
    bool has_lost_an_end; /* another sensor cleared an end page's mark before we had read it */
    unsigned points;
    struct pages inside, ends[2];
    size_t cleared; /* of `inside` */
    uint64_t fingerprint;
};

/* Whether watchpoints alone could cover it. */
bool sensor_suits_points(const struct sensor *sensor);

/* The caller sets `start`, `size` and `is_source`. False, with `obstacle` set, if there is no way
 * to sense a touch. The marks of the two end pages are left to sensor_clear_ends.
 */
bool sensor_start(struct sensor *sensor, const struct thread *thread, bool may_use_pages,
                  bool is_drivers_memory);
void sensor_clear_ends(const struct sensor *sensor);
bool sensors_share_an_end(const struct sensor *a, const struct sensor *b);

/* Both tell of all the time since the start. The first costs nothing, but sees only what
 * watchpoints do. The second also reads marks, and may miss a touch that another thread makes
 * meanwhile.
 */
enum sensed sensor_check_points(struct sensor *sensor);
enum sensed sensor_look(struct sensor *sensor);

void sensor_drop_points(struct sensor *sensor);

#endif
