/* Reading a query: its words, and the other ways in which each is written. */
#ifndef SEARCHD_TERMS_H
#define SEARCHD_TERMS_H

#include "searchd/db.h"

/* Words past this many add nothing to a query, and are ignored. */
#define TERMS_MAX 48

/* A phrase to look for, which stands for one word of the query or several. */
struct variant {
	char *phrase; /* stems, apart by spaces */
	size_t first; /* the words that it stands for */
	size_t span;
	double weight; /* 1 for the word itself */
	bool in_name;  /* counts only in an entry's name */
	bool primary;  /* its rarity is taken as the word's */
};

struct terms {
	struct strlist stems; /* of the words, fillers aside, typos mended */
	struct variant *variants;
	size_t variant_count;
	enum yadeapi_kind kind; /* what the query says that it is after */
	char *corrected; /* the words as they were read, if any had a typo */
};

void terms_read(struct yadeapi *api, const char *text, struct terms *terms);
void terms_release(struct terms *terms);

#endif
