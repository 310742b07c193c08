/* The other names of symbols: imported, unqualified and former ones. */
#ifndef INDEXER_ALIASES_H
#define INDEXER_ALIASES_H

#include "indexer/reading.h"

/* Call it once every symbol has been read. */
void aliases_add(const struct reading *reading);

#endif
