/* YADE's HTML manual, as one symbol for each section. */
#ifndef INDEXER_MANUAL_H
#define INDEXER_MANUAL_H

#include "indexer/model.h"

/* Returns how many sections it added. Unreadable pages are passed over. */
size_t manual_read(const char *directory, struct model *model);

#endif
