/* Which words of the index an unknown word may stand for. */
#ifndef SEARCHD_GUESS_H
#define SEARCHD_GUESS_H

#include "searchd/catalog.h"

#define GUESSES_MAX 4

/* The likeliest first. The words are borrowed from the catalog. */
struct guesses {
	const char *words[GUESSES_MAX];
	double merits[GUESSES_MAX];
	size_t count;
};

struct guesses guess_spellings(const struct catalog *catalog,
                               const char *typed);
struct guesses guess_completions(const struct catalog *catalog,
                                 const char *start);

#endif
