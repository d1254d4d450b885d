/* The report at a normal exit, when there is no launcher.
 *
 * Scripts rely on finding it once the process has ended, yet the program must be over while it is
 * written. So when `exit` has nothing left to do, the process replaces itself by a small holder.
 * That stops its threads, closes its files and frees its memory and devices. The holder runs
 * `cltap report`, and then exits with the program's status, whatever became of the report.
 *
 * The holder is this library, started by the dynamic linker as if it were a program. It needs only
 * libc, so unlike `cltap` it cannot fail to load and put a status of its own in the program's
 * place.
 */
#ifndef INTERPOSE_TRACE_POST_RUN_H
#define INTERPOSE_TRACE_POST_RUN_H

/* Takes the paths by which this library and the dynamic linker were loaded. */
void post_run_prepare(const char *library, const char *linker);

/* Call from an exit handler. The report follows the remaining handlers. */
void post_run_arrange(const char *trace, int status);

/* For when the report could not be written. */
void say_how_to_report(const char *trace);

/* What the holder is told, in its environment. */
#define HOLDER_STATUS "_CLTAP_STATUS"
#define HOLDER_TRACE "_CLTAP_TRACE"
#define HOLDER_PROGRAM "_CLTAP_PROGRAM"
#define HOLDER_EXECUTABLE "_CLTAP_EXECUTABLE"

/* The library's entry point, which mk/library.mk names. */
__attribute__((noreturn)) void holder_start(void);

#endif
