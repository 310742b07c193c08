/* The example scripts that come with YADE. */
#ifndef INDEXER_EXAMPLES_H
#define INDEXER_EXAMPLES_H

#include "indexer/model.h"

struct example {
	char *name; /* its path below the directory of examples */
	char *text; /* valid UTF-8 */
};

struct examples {
	struct example *items;
	size_t count;
};

/*
 * The directory `name` among the documents installed with this YADE, or null.
 * The caller owns the result.
 */
char *examples_find_documents(const struct model *model, const char *name);

/* Reads the scripts in and below a directory; passes over unreadable ones. */
void examples_read(const char *directory, struct examples *examples);
void examples_release(struct examples *examples);

#endif
