/* The report at a normal exit. */
#ifndef INTERPOSE_TRACE_POST_RUN_H
#define INTERPOSE_TRACE_POST_RUN_H

/* Finds the cltap that was installed with this library. Call before the folder can change. */
void post_run_locate(void);

/* Runs it on the trace and waits, or else prints the command. Call as the last thing at exit. */
void post_run_report(const char *trace);

#endif
