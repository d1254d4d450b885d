/* Messages for the user, on stderr. Each names the cause and, where there is one, the fix. */
#ifndef REPORT_BASE_ERRORS_H
#define REPORT_BASE_ERRORS_H

enum exit_status { STATUS_OK = 0, STATUS_GATE_FAILED = 1, STATUS_BAD_INPUT = 2 };

/* Prints "cltap: ", the message and a newline. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Complains and exits. For verbs; readers complain and return, so that they can be fuzzed. */
__attribute__((format(printf, 1, 2), noreturn)) void fail(const char *format, ...);

/* Sets the status that `fail` exits with, which is STATUS_BAD_INPUT until then. */
void set_failure_status(int status);

#endif
