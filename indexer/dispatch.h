/* What choosing functors needs beyond the classes that each one takes. */
#ifndef INDEXER_DISPATCH_H
#define INDEXER_DISPATCH_H

#include "indexer/corpus.h"
#include "indexer/graph.h"
#include "indexer/writer.h"

/* The fields of corpus/functors.txt; ends with null. */
extern const char *const dispatch_fields[];

/* Records of classes that this YADE lacks are skipped. */
void store_dispatch(struct writer *writer, const struct graph *graph,
                    const struct records *records);

#endif
