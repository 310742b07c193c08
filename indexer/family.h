/*
 * Families: members of several classes that have one name and nearly the same
 * text, such as those of the four flow engines. A search shows one of each.
 */
#ifndef INDEXER_FAMILY_H
#define INDEXER_FAMILY_H

#include "indexer/graph.h"

void family_assign(struct graph *graph);

#endif
