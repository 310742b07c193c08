/* Which symbols the example scripts use, and the prior that follows. */
#ifndef INDEXER_USAGE_H
#define INDEXER_USAGE_H

#include "indexer/graph.h"

/* The first place where a script uses a symbol. */
struct use {
	int n;
	int line;
	bool certain; /* it is not just a name that the symbol has too */
};

struct uses {
	struct use *items;
	size_t count;
};

/* The caller frees the items. */
struct uses usage_find(const struct graph *graph, const char *script);

/* Sets the `prior` of every node from its `uses`. */
void usage_weigh(struct graph *graph, size_t example_count);

#endif
