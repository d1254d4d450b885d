/* Turns recorded calls into placed ones. Each block goes through three stages:
 *
 *   clocks.c    judges the driver's stamps, and moves the sound ones to the host's clock
 *   linking.c   makes the graph, and finds the wait that completes each command
 *   placing.c   estimates the times of untimed commands, and finds what each call waited for last
 *
 * Placing lags behind the other two, as a command cannot be placed until its wait has been read.
 */
#ifndef REPORT_TIMELINE_BUILDING_H
#define REPORT_TIMELINE_BUILDING_H

#include "report/timeline/recorded.h"

/* The model has all its objects, and will get at most so many calls, with so many items in their
 * wait lists and buffers among their arguments.
 */
struct timeline *timeline_open(struct model *model, size_t most_calls, size_t most_listed);

/* Each block goes to one and then the other. The two may work on different blocks at once. */
void timeline_set_on_clock(struct timeline *timeline, struct recorded_block *block);
void timeline_place(struct timeline *timeline, const struct recorded_block *block);

/* Also learns the devices' costs from the finished timeline. */
void timeline_close(struct timeline *timeline);

#endif
