/* The example scripts that come with YADE, as one symbol each. */
#ifndef INDEXER_EXAMPLES_H
#define INDEXER_EXAMPLES_H

#include "indexer/model.h"

/*
 * Adds the scripts in and below a directory, and a category for each
 * subdirectory; returns how many scripts. Unreadable ones are passed over.
 */
size_t examples_read(const char *directory, struct model *model);

/* What a script's opening comments say of it. The caller owns the result. */
char *examples_describe(const char *script);

#endif
