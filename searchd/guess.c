/* Mending and completing a word. */
#include "searchd/guess.h"

#include <math.h>
#include <string.h>

#include "common/text.h"
#include "searchd/spell.h"

static void
consider(struct guesses *guesses, const char *word, double merit)
{
	size_t at = guesses->count;

	if (at == GUESSES_MAX && merit <= guesses->merits[--at])
		return;
	guesses->count = at + 1;
	for (; at > 0 && merit > guesses->merits[at - 1]; at--) {
		guesses->words[at] = guesses->words[at - 1];
		guesses->merits[at] = guesses->merits[at - 1];
	}
	guesses->words[at] = word;
	guesses->merits[at] = merit;
}

/* Fewer slips come first, then the words that the index uses more. */
struct guesses
guess_spellings(const struct catalog *catalog, const char *typed)
{
	int limit = spell_tolerance(strlen(typed));
	struct guesses guesses = { 0 };

	for (size_t i = 0; limit > 0 && i < catalog->word_count; i++) {
		const struct word *word = &catalog->words[i];
		/* People seldom get the first letter wrong as well. */
		bool same_start = word->text[0] == typed[0];
		int allowed = same_start ? limit : 1;
		int slips = spell_distance(typed, word->text, allowed);

		if (slips <= allowed)
			consider(&guesses, word->text,
			         log(word->uses + 1) + 2 * word->in_names +
			             2 * same_start - 6 * slips);
	}
	return guesses;
}

struct guesses
guess_completions(const struct catalog *catalog, const char *start)
{
	struct guesses guesses = { 0 };

	if (strlen(start) < 3)
		return guesses;
	for (size_t i = catalog_seek(catalog, start);
	     i < catalog->word_count &&
	     text_starts(catalog->words[i].text, start);
	     i++)
		consider(&guesses, catalog->words[i].text,
		         catalog->words[i].uses);
	return guesses;
}
