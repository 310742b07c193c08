/* The identifiers in a Python script, outside its comments and strings. */
#ifndef INDEXER_MENTIONS_H
#define INDEXER_MENTIONS_H

#include <stdbool.h>
#include <stddef.h>

struct mention {
	char *name;
	int line;    /* from 1 */
	bool dotted; /* it follows a dot */
	bool called;
	/* These point into the same list, or are -1. */
	int receiver; /* what stands before the dot, subscripts aside */
	int callee;   /* the call that it is a keyword of */
};

struct mentions {
	struct mention *items;
	size_t count;
};

void mentions_read(const char *script, struct mentions *mentions);
void mentions_release(struct mentions *mentions);

#endif
