/* Reading a query into the phrases to look for, and finding them. */
#include "searchd/terms.h"

#include <stdlib.h>
#include <string.h>

#include "common/buf.h"
#include "common/text.h"
#include "searchd/catalog.h"
#include "searchd/guess.h"
#include "searchd/words.h"

#define MENDED_WEIGHT 0.72
#define MISSPELT_WEIGHT 0.5
#define COMPLETED_WEIGHT 0.6
#define ABBREVIATED_WEIGHT 0.5
#define SAME_WEIGHT 0.7
#define NEAR_WEIGHT 0.75
/* A longer query has enough words of its own, and would be slow. */
#define MOST_VARIANTS 160

struct reader {
	struct yadeapi *api;
	const struct catalog *catalog;
	struct terms *terms;
	size_t at; /* the word being read */
};

/* Adds a way to write the word being read; null if the index lacks it. */
static struct variant *
add_phrase(struct reader *reader, const char *stems, double weight,
           bool in_name)
{
	struct terms *terms = reader->terms;

	if (weight < 1 && terms->variant_count >= MOST_VARIANTS)
		return NULL;
	struct postings postings = bm25f_find(reader->api, stems, in_name);
	if (postings.count == 0)
		return NULL;
	struct variant *variant = PUSH(terms->variants, terms->variant_count);
	*variant = (struct variant){ postings, reader->at, 1, weight, false };
	return variant;
}

static struct variant *
add_words(struct reader *reader, const char *words, double weight, bool in_name)
{
	char *stems = words_stems(reader->api->stemmer, words);
	struct variant *variant = add_phrase(reader, stems, weight, in_name);

	free(stems);
	return variant;
}

static bool
is_in_api(const struct reader *reader, const struct variant *variant)
{
	return variant != NULL && (size_t)variant->postings.items[0].n <
	                              reader->catalog->scopes[YADEAPI_API].end;
}

/* `stems` is the word being read, or for a `span` of 2 the one before too. */
static bool
add_synonyms(struct reader *reader, const char *stems, size_t span)
{
	sqlite3_stmt *row = db_query(
	    reader->api, "SELECT meant, near FROM synonym WHERE typed = ?", "s",
	    stems);
	bool known = false;

	while (db_next(reader->api, row)) {
		struct variant *variant = add_phrase(
		    reader, db_text(row, 0),
		    sqlite3_column_int(row, 1) ? NEAR_WEIGHT : SAME_WEIGHT,
		    false);

		if (variant != NULL) {
			variant->first -= span - 1;
			variant->span = span;
		}
		known = true;
	}
	return known;
}

/* "timestep" as "time step". */
static struct variant *
add_halves(struct reader *reader, const char *word)
{
	struct variant *variant = NULL;

	for (size_t cut = 2; variant == NULL && cut + 2 <= strlen(word);
	     cut++) {
		char *head = xstrndup(word, cut);
		char *pair = xasprintf("%s %s", head, word + cut);

		if (catalog_word(reader->catalog, head) &&
		    catalog_word(reader->catalog, word + cut))
			variant = add_words(reader, pair, 1, false);
		free(pair);
		free(head);
	}
	return variant;
}

/* Adds what an unknown word may mean; returns the likeliest, or null. */
static const char *
add_guesses(struct reader *reader, const char *typed)
{
	struct guesses spellings = guess_spellings(reader->catalog, typed);
	struct guesses endings = guess_completions(reader->catalog, typed);

	for (size_t i = 0; i < spellings.count; i++) {
		struct variant *variant =
		    add_words(reader, spellings.words[i],
		              i == 0 ? MENDED_WEIGHT : MISSPELT_WEIGHT, false);

		if (variant != NULL)
			variant->primary = i == 0;
	}
	for (size_t i = 0; i < endings.count; i++)
		add_words(reader, endings.words[i], COMPLETED_WEIGHT, false);
	return spellings.count ? spellings.words[0] : NULL;
}

/* Names clip their words: "angular velocity" is angVel. */
static void
add_abbreviations(struct reader *reader, const char *word)
{
	for (size_t cut = 3; cut + 1 < strlen(word) && cut < 7; cut++) {
		char *start = xstrndup(word, cut);
		const struct word *known = catalog_word(reader->catalog, start);

		if (known != NULL && known->in_names)
			add_words(reader, start, ABBREVIATED_WEIGHT, true);
		free(start);
	}
}

/* Adds the variants of a word; returns the word as it is understood. */
static const char *
read_word(struct reader *reader, const char *word)
{
	char *stem = words_stem(reader->api->stemmer, word);
	struct variant *variant = add_phrase(reader, stem, 1, false);
	bool known = is_in_api(reader, variant) || is_digit(word[0]);
	const char *mended = NULL;

	if (variant != NULL)
		variant->primary = true;
	if ((variant = add_halves(reader, word)) != NULL)
		variant->primary = !known;
	known |= is_in_api(reader, variant);
	known |= add_synonyms(reader, stem, 1);
	if (!known)
		mended = add_guesses(reader, word);
	add_abbreviations(reader, word);
	free(stem);
	return mended ? mended : word;
}

/* The word being read together with the one before it. */
static void
read_pair(struct reader *reader, const char *before, const char *word)
{
	char *const *stems = reader->terms->stems.items + reader->at;
	char *phrase = xasprintf("%s %s", stems[-1], stems[0]);
	char *joined = xasprintf("%s%s", before, word);
	struct variant *compound = catalog_word(reader->catalog, joined)
	                               ? add_words(reader, joined, 1, false)
	                               : NULL;

	if (compound != NULL) {
		compound->first--;
		compound->span = 2;
	}
	reader->terms->pairs[reader->at] =
	    bm25f_find(reader->api, phrase, false);
	add_synonyms(reader, phrase, 2);
	free(joined);
	free(phrase);
}

/* Removes a last word that only names a kind: "sphere radius attribute". */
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
	const char *before = NULL;
	bool mended = false;

	*terms = (struct terms){ 0 };
	words_split(text, &words);
	terms->kind = take_kind(&words);
	for (size_t i = 0; i < words.count && reader.at < TERMS_MAX; i++) {
		const char *word = words.items[i];

		if (!words_is_filler(word)) {
			word = read_word(&reader, word);
			mended |= word != words.items[i];
			strlist_take(&terms->stems,
			             words_stem(api->stemmer, word));
			if (before != NULL)
				read_pair(&reader, before, word);
			before = word;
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
		free(terms->variants[i].postings.items);
	for (size_t i = 0; i < TERMS_MAX; i++)
		free(terms->pairs[i].items);
	free(terms->variants);
	free(terms->corrected);
	strlist_release(&terms->stems);
	*terms = (struct terms){ 0 };
}
