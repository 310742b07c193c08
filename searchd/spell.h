/* How near one spelling is to another. */
#ifndef SEARCHD_SPELL_H
#define SEARCHD_SPELL_H

#include <stddef.h>

/* How many slips a word or name of this length may have and still be meant. */
int spell_tolerance(size_t length);

/*
 * The insertions, deletions, replacements and swaps of neighbours that turn
 * `a` into `b`; `limit` + 1 if there are more than `limit`.
 */
int spell_distance(const char *a, const char *b, int limit);

/*
 * How likely it is that `typed` means `name`, both folded: 1 if they are
 * equal, above SPELL_SLIP for a typo, less if one is a part of the other, and
 * 0 otherwise.
 */
double spell_likeness(const char *typed, const char *name);

#define SPELL_SLIP 0.6

#endif
