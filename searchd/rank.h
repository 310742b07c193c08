/*
 * The two kinds of evidence for an entry: the query as words and the query as
 * a name. Each adds to `scores`, which has a place for every entry number.
 */
#ifndef SEARCHD_RANK_H
#define SEARCHD_RANK_H

#include "searchd/terms.h"

/* Adds up to about 1.5, for an entry that has all the words in its name. */
void rank_words(struct yadeapi *api, const struct terms *terms, float *scores);

/* Adds enough, for the entry that the text names, to put it first. */
void rank_names(struct yadeapi *api, const char *text, float *scores);

#endif
