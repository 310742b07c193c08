/* What a fallible function reports when it returns -1. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include "common/alloc.h"

struct error {
	const char *code;   /* a string constant for programs: "not_found" */
	char message[1024]; /* what failed, on what, and what to do next */
};

/* The arguments may point into error->message. */
void error_format(struct error *error, const char *code, const char *format,
                  ...) PRINTF_LIKE(3, 4);

/* Fills the error and yields -1, for `return error_set(...)`. */
#define error_set(...) (error_format(__VA_ARGS__), error_status())

static inline int
error_status(void)
{
	return -1;
}

#endif
