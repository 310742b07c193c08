/* Reading a query: its words, and the other ways in which each is written. */
#ifndef SEARCHD_TERMS_H
#define SEARCHD_TERMS_H

#include "searchd/bm25f.h"

/* Words past this many add nothing to a query, and are ignored. */
#define TERMS_MAX 48

/* A phrase of the index that stands for one word of the query, or for two. */
struct variant {
	struct postings postings;
	size_t first; /* the words that it stands for */
	size_t span;
	double weight; /* 1 for the word itself */
	bool primary;  /* its rarity is taken as the word's */
};

struct terms {
	struct strlist stems; /* of the words, fillers aside, typos mended */
	struct variant *variants;
	size_t variant_count;
	/* Where each word comes straight after the one before it. */
	struct postings pairs[TERMS_MAX];
	enum yadeapi_kind kind; /* what the query says that it is after */
	char *corrected; /* the words as they were read, if any had a typo */
};

void terms_read(struct yadeapi *api, const char *text, struct terms *terms);
void terms_release(struct terms *terms);

#endif
