/* Reading a query into the phrases to look for. */
#include "searchd/terms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/buf.h"
#include "common/text.h"
#include "searchd/bm25f.h"
#include "searchd/catalog.h"
#include "searchd/spell.h"
#include "searchd/words.h"

#define MENDED_WEIGHT 0.9
#define NEAR_WEIGHT 0.5
#define COMPLETED_WEIGHT 0.6
#define ABBREVIATED_WEIGHT 0.8
#define MOST_GUESSES 4

struct reader {
	struct yadeapi *api;
	const struct catalog *catalog;
	struct terms *terms;
	size_t at; /* the word being read */
};

/* Adds `words` as a way to write the word being read. */
static struct variant *
add_variant(struct reader *reader, const char *words, double weight)
{
	struct terms *terms = reader->terms;
	struct variant *variant = PUSH(terms->variants, terms->variant_count);

	*variant = (struct variant){
		.phrase = words_stems(reader->api->stemmer, words),
		.first = reader->at,
		.span = 1,
		.weight = weight,
	};
	return variant;
}

static bool
is_indexed(struct reader *reader, const char *words)
{
	char *phrase = words_stems(reader->api->stemmer, words);
	struct postings postings = bm25f_find(reader->api, phrase, false);

	free(postings.items);
	free(phrase);
	return postings.count > 0;
}

/* "timestep" as "time step", where the index has that; else null. */
static char *
come_apart(struct reader *reader, const char *word)
{
	size_t length = strlen(word);

	for (size_t cut = 2; cut + 2 <= length; cut++) {
		char *head = xstrndup(word, cut), *pair = NULL;

		if (catalog_word(reader->catalog, head) &&
		    catalog_word(reader->catalog, word + cut))
			pair = xasprintf("%s %s", head, word + cut);
		free(head);
		if (pair != NULL && is_indexed(reader, pair))
			return pair;
		free(pair);
	}
	return NULL;
}

struct guess {
	const struct word *word;
	double merit;
};

/* Keeps the MOST_GUESSES best, best first. */
static void
consider(struct guess *guesses, const struct word *word, double merit)
{
	struct guess guess = { word, merit };

	for (int i = 0; i < MOST_GUESSES && guess.word != NULL; i++) {
		if (guesses[i].word == NULL || guess.merit > guesses[i].merit) {
			struct guess displaced = guesses[i];

			guesses[i] = guess;
			guess = displaced;
		}
	}
}

/* Fewer slips come first, then the words that the index uses more. */
static void
guess_spellings(const struct catalog *catalog, const char *typed,
                struct guess *guesses)
{
	int limit = spell_tolerance(strlen(typed));

	for (size_t i = 0; limit > 0 && i < catalog->word_count; i++) {
		const struct word *word = &catalog->words[i];
		/* People seldom get the first letter wrong as well. */
		int allowed = word->text[0] == typed[0] ? limit : 1;
		int slips = spell_distance(typed, word->text, allowed);

		if (slips <= allowed)
			consider(guesses, word,
			         log(word->uses + 1) + 2 * word->in_names -
			             6 * slips +
			             2 * (word->text[0] == typed[0]));
	}
}

static void
add_completions(struct reader *reader, const char *start)
{
	const struct catalog *catalog = reader->catalog;
	struct guess guesses[MOST_GUESSES] = { 0 };

	for (size_t i = catalog_seek(catalog, start);
	     i < catalog->word_count &&
	     text_starts(catalog->words[i].text, start);
	     i++)
		consider(guesses, &catalog->words[i], catalog->words[i].uses);
	for (int i = 0; i < MOST_GUESSES && guesses[i].word != NULL; i++)
		add_variant(reader, guesses[i].word->text, COMPLETED_WEIGHT);
}

/* Adds what an unknown word may mean; returns the likeliest, or null. */
static const char *
add_spellings(struct reader *reader, const char *typed)
{
	struct guess guesses[MOST_GUESSES] = { 0 };

	guess_spellings(reader->catalog, typed, guesses);
	for (int i = 0; i < MOST_GUESSES && guesses[i].word != NULL; i++)
		add_variant(reader, guesses[i].word->text,
		            i == 0 ? MENDED_WEIGHT : NEAR_WEIGHT)
		    ->primary = i == 0;
	if (strlen(typed) >= 3)
		add_completions(reader, typed);
	return guesses[0].word ? guesses[0].word->text : NULL;
}

/* Names clip their words: "angular velocity" is angVel. */
static void
add_abbreviations(struct reader *reader, const char *word)
{
	for (size_t cut = 3; cut + 1 < strlen(word) && cut < 7; cut++) {
		char *start = xstrndup(word, cut);
		const struct word *known = catalog_word(reader->catalog, start);

		if (known != NULL && known->in_names)
			add_variant(reader, start, ABBREVIATED_WEIGHT)
			    ->in_name = true;
		free(start);
	}
}

/* "time step" as "timestep". */
static void
add_compound(struct reader *reader, const char *word, const char *next)
{
	char *joined = xasprintf("%s%s", word, next);

	if (catalog_word(reader->catalog, joined) != NULL)
		add_variant(reader, joined, 1)->span = 2;
	free(joined);
}

/* Adds the variants of a word; returns the word as it is understood. */
static const char *
read_word(struct reader *reader, const char *word)
{
	bool known = catalog_word(reader->catalog, word) || is_digit(word[0]) ||
	             is_indexed(reader, word);
	char *apart = come_apart(reader, word);
	const char *mended = NULL;

	if (known)
		add_variant(reader, word, 1)->primary = true;
	if (apart != NULL)
		add_variant(reader, apart, 1)->primary = !known;
	if (!known && apart == NULL)
		mended = add_spellings(reader, word);
	free(apart);
	add_abbreviations(reader, word);
	return mended ? mended : word;
}

/* "radius attribute": a last word that only says what kind of thing is meant.
 */
static enum yadeapi_kind
take_kind(struct strlist *words)
{
	static const struct {
		const char *word;
		enum yadeapi_kind kind;
	} hints[] = {
		{ "class", YADEAPI_CLASS },
		{ "module", YADEAPI_MODULE },
		{ "attribute", YADEAPI_ATTRIBUTE },
		{ "property", YADEAPI_ATTRIBUTE },
		{ "parameter", YADEAPI_ATTRIBUTE },
		{ "option", YADEAPI_ATTRIBUTE },
		{ "flag", YADEAPI_ATTRIBUTE },
		{ "method", YADEAPI_METHOD },
		{ "function", YADEAPI_FUNCTION },
	};

	for (size_t i = 0; words->count > 2 && i < COUNT(hints); i++) {
		if (strcmp(words->items[words->count - 1], hints[i].word) ==
		    0) {
			free(words->items[--words->count]);
			return hints[i].kind;
		}
	}
	return YADEAPI_ANY;
}

void
terms_read(struct yadeapi *api, const char *text, struct terms *terms)
{
	struct reader reader = { api, catalog_get(api), terms, 0 };
	struct strlist words = { 0 };
	struct buf understood = { 0 };
	bool mended = false;

	*terms = (struct terms){ 0 };
	words_split(text, &words);
	terms->kind = take_kind(&words);
	for (size_t i = 0; i < words.count && reader.at < TERMS_MAX; i++) {
		const char *word = words.items[i];

		if (!words_is_filler(word)) {
			const char *next =
			    i + 1 < words.count ? words.items[i + 1] : "a";

			if (!words_is_filler(next) && reader.at + 1 < TERMS_MAX)
				add_compound(&reader, word, next);
			word = read_word(&reader, word);
			mended |= word != words.items[i];
			strlist_take(&terms->stems,
			             words_stem(api->stemmer, word));
			reader.at++;
		}
		buf_join(&understood, " ", word);
	}
	if (mended)
		terms->corrected = buf_detach(&understood);
	buf_release(&understood);
	strlist_release(&words);
}

void
terms_release(struct terms *terms)
{
	for (size_t i = 0; i < terms->variant_count; i++)
		free(terms->variants[i].phrase);
	free(terms->variants);
	free(terms->corrected);
	strlist_release(&terms->stems);
	*terms = (struct terms){ 0 };
}
