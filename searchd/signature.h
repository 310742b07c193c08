/* Taking apart one line of a signature: f(a: int = 1, b) -> float. */
#ifndef SEARCHD_SIGNATURE_H
#define SEARCHD_SIGNATURE_H

#include <stddef.h>

struct parameter {
	char *name;          /* with its stars: *args, **kw */
	char *type;          /* or null */
	char *default_value; /* or null */
};

struct signature {
	struct parameter *parameters;
	size_t count;
	char *returns; /* or null */
};

/* Reads up to the end of the line. */
void signature_parse(const char *line, struct signature *signature);
void signature_release(struct signature *signature);

#endif
