/* The applier's one rule: a wait is put off, never dropped.
 *
 * Every change lets a call return before its commands have ended, so the queue then *owes* a wait.
 * The program cannot tell as long as it only adds to that queue, which keeps the order by itself,
 * and none of the commands is exposed. Anything else pays the debt first:
 *
 *     launch on A, clFinish(A)     flushes; A owes
 *     launch on A, clFinish(A)     flushes; A owes for both
 *     launch on B                  waits for A, then launches
 *
 * So at most one queue owes at a time. Paying cannot hang, because nothing is owed while a command
 * may need the host in order to end: whatever could bring that about pays first, and then holds
 * off all changes for as long as it lasts.
 */
#ifndef INTERPOSE_APPLY_DEBT_H
#define INTERPOSE_APPLY_DEBT_H

#include "interpose/apply/queues.h"
#include "interpose/apply/sites.h"

/* CLTAP_MADE if a change may make `queue` owe now, or else the reason why not. `tolerated` is the
 * most that its pending commands may be exposed: HIDDEN, for a change that puts off a wait.
 */
enum cltap_reason debt_may_grow(const struct queue *queue, enum exposure tolerated);

/* Makes the queue owe for all its commands so far. */
void debt_add(struct queue *queue, const struct change *change);

/* The same, in place of a wait of the program's: the device is also told to start. */
void debt_put_off_wait(struct queue *queue, const struct change *change);

/* An event whose failure the program must still hear of. For an unblocked read, also the bytes to
 * hand over when it ends.
 */
struct awaited {
    cl_event event; /* the debt takes over one reference */
    uint64_t number;
    bool is_unblocked;
    bool is_unawaited; /* it did not block, and the program has not waited for it yet */
    void *to;
    const void *from;
    size_t size;
};

bool debt_has_room_for(size_t awaited_count);
void debt_await(struct awaited awaited);

/* Each of these may unlock. */
void debt_pay(enum cltap_reason reason);
void debt_pay_unless_on(const struct queue *queue);
void wait_for_queue(struct queue *queue);
/* Waits for the unblocked transfers, but for the last `spared`. */
void debt_finish_transfers(size_t spared);
/* For a wait that is being put off. Ends the unblocked transfers, except those that the program had
 * not waited for until now: their bytes are left alone until its next wait.
 */
void debt_finish_awaited_transfers(void);
bool debt_has_transfer_into(const void *bytes, size_t size);

/* The program has seen the commands up to `number` end, or the applier has. */
void debt_note_done(struct queue *queue, uint64_t number);

/* An error that came too late for its own call is given to the program's next wait. */
void debt_keep_error(cl_int status);
cl_int debt_report_error(cl_int status);

/* No change is made between these two. The first also pays, and may unlock; the second needs no
 * lock.
 */
void hold_off_changes(void);
void allow_changes(void);

/* Pays, and makes no change ever again: for when commands may go by unseen. May unlock. */
void stop_changes(void);

/* The same, from a signal handler that has interrupted a change. It leaves the accounts alone. */
void debt_pay_in_emergency(void);

#endif
