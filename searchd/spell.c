/* Edit distance and the likeness of names. */
#include "searchd/spell.h"

#include <stdlib.h>
#include <string.h>

/* Longer strings only match exactly. */
#define LONGEST 127

int
spell_tolerance(size_t length)
{
	return length < 4 ? 0 : length < 7 ? 1 : length < 16 ? 2 : 3;
}

static int
least(int a, int b)
{
	return a < b ? a : b;
}

static unsigned long long
letters_of(const char *text)
{
	unsigned long long letters = 0;

	while (*text != '\0')
		letters |= 1ULL << (*text++ & 63);
	return letters;
}

/* Optimal string alignment, given up once a whole row is past the limit. */
int
spell_distance(const char *a, const char *b, int limit)
{
	size_t a_length = strlen(a), b_length = strlen(b);
	int rows[3][LONGEST + 1];

	if (a_length > LONGEST || b_length > LONGEST)
		return strcmp(a, b) == 0 ? 0 : limit + 1;
	/* A slip changes the length by 1 at most, the set of letters by 2. */
	if (abs((int)a_length - (int)b_length) > limit ||
	    __builtin_popcountll(letters_of(a) ^ letters_of(b)) > 2 * limit)
		return limit + 1;
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = (int)j;
	for (size_t i = 1; i <= a_length; i++) {
		int *row = rows[i % 3], best = (int)i;
		const int *up = rows[(i + 2) % 3], *up2 = rows[(i + 1) % 3];

		row[0] = (int)i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = least(least(up[j], row[j - 1]) + 1,
			               up[j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] &&
			    a[i - 2] == b[j - 1])
				row[j] = least(row[j], up2[j - 2] + 1);
			best = least(best, row[j]);
		}
		if (best > limit)
			return limit + 1;
	}
	return least(rows[a_length % 3][b_length], limit + 1);
}

double
spell_likeness(const char *typed, const char *name)
{
	size_t length = strlen(typed), full = strlen(name);
	int limit = spell_tolerance(length);
	int slips = spell_distance(typed, name, limit);

	if (slips == 0)
		return length > 0;
	if (slips <= limit)
		return 0.9 - (double)slips / (double)length;
	if (length >= 4 && length < full) {
		const char *part = strstr(name, typed);
		double share = (double)length / (double)full;

		if (part != NULL)
			return (part == name ? 0.3 : 0.2) + 0.3 * share;
	}
	if (full >= 3 && full < length && strncmp(typed, name, full) == 0)
		return 0.55 * (double)full / (double)length;
	return 0;
}
