/* What the programs' command lines have in common. */
#ifndef COMMON_CLI_H
#define COMMON_CLI_H

#include "common/json.h"

/* The exit status for an error, as grep has it. */
#define CLI_TROUBLE 2
#define CLI_INTERRUPTED 130

/* Prints "PROGRAM: MESSAGE" on standard error, safely for a terminal. */
void cli_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same, then points to --help and exits. */
_Noreturn void cli_misuse(const char *format, ...) PRINTF_LIKE(1, 2);

/* Ends the program for 'h', 'v', or an option that getopt has complained of. */
_Noreturn void cli_common_option(int option, const char *usage);

/* The value of an option, which must be an integer in the range. */
long cli_integer(const char *option, const char *text, long min, long max);

/* Prints the value as one line. */
void cli_print_json(const cJSON *value);

/*
 * Prints an envelope as JSON, or else its data as indented lines and its error
 * as a message. Returns the exit status.
 */
int cli_print_reply(const cJSON *reply, bool json);

/*
 * From now on SIGINT, SIGTERM and SIGHUP do not end the process, but make the
 * returned descriptor readable, so that there is time to clean up.
 */
int cli_catch_interrupt(void);
bool cli_interrupted(int fd);

/* Lets SIGHUP end the process again. */
void cli_release_hangup(void);

/* Flushes standard output; returns `status`, or CLI_TROUBLE if that failed. */
int cli_finish(int status);

#endif
