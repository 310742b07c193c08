/* Text as words. One splitter serves the index and the queries. */
#ifndef SEARCHD_WORDS_H
#define SEARCHD_WORDS_H

#include "common/strlist.h"

/* Longer runs of letters are data, not words, and are passed over. */
#define WORD_MAX 64

/*
 * Finds the next word and moves `*text` to it; returns its length, 0 at the
 * end. Words are ASCII letters or digits. Names come apart at changes of case:
 * VTKRecorder is VTK Recorder, and ScGeom6D is Sc Geom 6D.
 */
size_t words_next(const char **text);

/* Adds the words in lower case, with the accents of Latin letters dropped. */
void words_split(const char *text, struct strlist *words);

/* The words run together, as names are compared. The caller owns the result. */
char *words_fold(const char *text);

/* Whether a word in lower case only holds a sentence together. */
bool words_is_filler(const char *word);

/* One thread at a time may use a stemmer. */
struct sb_stemmer;
struct sb_stemmer *stemmer_new(void);
void stemmer_free(struct sb_stemmer *stemmer);

/* The stem of a word in lower case. The caller owns the result. */
char *words_stem(struct sb_stemmer *stemmer, const char *word);

/*
 * The stems of the words of `text` that are not fillers, apart by spaces: what
 * entry_fts holds. The caller owns the result.
 */
char *words_stems(struct sb_stemmer *stemmer, const char *text);

#endif
