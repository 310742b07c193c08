/*
 * Scoring entries by the words of a query. Each word counts once, by its best
 * variant. Beside BM25F, an entry gains for having more of the words, for
 * having two of them side by side, and for a name that has no other words.
 */
#include <math.h>
#include <stdlib.h>

#include "common/alloc.h"
#include "searchd/bm25f.h"
#include "searchd/catalog.h"
#include "searchd/rank.h"

#define COVERAGE_SHARE 0.3
#define PAIR_WEIGHT 0.15
#define WHOLE_NAME_WEIGHT 0.17

struct tally {
	float text;    /* rarity times strength, over the words and pairs */
	float covered; /* rarity of the words that it has */
	float best_text, best_covered; /* the same for the current word */
	uint32_t name_words;
};

struct scorer {
	struct yadeapi *api;
	const struct terms *terms;
	size_t entry_count;
	struct postings *postings; /* of each variant */
	double rarities[TERMS_MAX];
	struct tally *tallies;
};

static bool
stands_for(const struct variant *variant, size_t word)
{
	return word >= variant->first && word < variant->first + variant->span;
}

/* The rarity of the word itself, else of its commonest variant; else 0. */
static double
word_rarity(const struct scorer *scorer, size_t word)
{
	size_t found = 0;

	for (size_t v = 0; v < scorer->terms->variant_count; v++) {
		const struct variant *variant = &scorer->terms->variants[v];
		size_t count = scorer->postings[v].count;

		if (!stands_for(variant, word) || count == 0)
			continue;
		if (variant->primary)
			return bm25f_rarity(count, scorer->entry_count);
		if (count > found)
			found = count;
	}
	return found ? bm25f_rarity(found, scorer->entry_count) : 0;
}

static void
tally_variant(struct scorer *scorer, size_t v, size_t word)
{
	const struct postings *postings = &scorer->postings[v];
	/* A rare variant must not outweigh the common word that was typed. */
	float weight =
	    (float)(scorer->terms->variants[v].weight *
	            fmin(scorer->rarities[word],
	                 bm25f_rarity(postings->count, scorer->entry_count)));

	for (size_t i = 0; i < postings->count; i++) {
		const struct posting *posting = &postings->items[i];
		struct tally *tally = &scorer->tallies[posting->n];

		if (weight * posting->strength > tally->best_text)
			tally->best_text = weight * posting->strength;
		if (weight > tally->best_covered)
			tally->best_covered = weight;
		tally->name_words |= posting->name_words;
	}
}

static void
settle_variant(struct scorer *scorer, size_t v)
{
	const struct postings *postings = &scorer->postings[v];

	for (size_t i = 0; i < postings->count; i++) {
		struct tally *tally = &scorer->tallies[postings->items[i].n];

		tally->text += tally->best_text;
		tally->covered += tally->best_covered;
		tally->best_text = tally->best_covered = 0;
	}
}

static void
tally_word(struct scorer *scorer, size_t word)
{
	const struct terms *terms = scorer->terms;

	scorer->rarities[word] = word_rarity(scorer, word);
	for (size_t v = 0; v < terms->variant_count; v++)
		if (stands_for(&terms->variants[v], word))
			tally_variant(scorer, v, word);
	for (size_t v = 0; v < terms->variant_count; v++)
		if (stands_for(&terms->variants[v], word))
			settle_variant(scorer, v);
}

/* The word and the one before it, as a phrase. */
static void
tally_pair(struct scorer *scorer, size_t word)
{
	char *const *stems = scorer->terms->stems.items;
	char *phrase = xasprintf("%s %s", stems[word - 1], stems[word]);
	struct postings postings = bm25f_find(scorer->api, phrase, false);
	double weight = PAIR_WEIGHT *
	                (scorer->rarities[word - 1] + scorer->rarities[word]) /
	                2;

	for (size_t i = 0; i < postings.count; i++)
		scorer->tallies[postings.items[i].n].text +=
		    (float)weight * postings.items[i].strength;
	free(postings.items);
	free(phrase);
}

static double
combine(const struct tally *tally, const struct card *card, double total)
{
	double coverage = tally->covered / total;
	double named = __builtin_popcount(tally->name_words) /
	               fmax(card->lengths[FIELD_NAME], 1);

	return tally->text / total *
	       (1 - COVERAGE_SHARE + COVERAGE_SHARE * coverage) *
	       (1 + WHOLE_NAME_WEIGHT * named * named);
}

void
rank_words(struct yadeapi *api, const struct terms *terms, float *scores)
{
	const struct catalog *catalog = catalog_get(api);
	struct scorer scorer = {
		.api = api,
		.terms = terms,
		.entry_count = catalog->card_count,
		.postings =
		    xcalloc(terms->variant_count, sizeof(struct postings)),
		.tallies = xcalloc(catalog->card_count, sizeof(struct tally)),
	};
	double total = 0;

	for (size_t v = 0; v < terms->variant_count; v++)
		scorer.postings[v] = bm25f_find(api, terms->variants[v].phrase,
		                                terms->variants[v].in_name);
	for (size_t word = 0; word < terms->stems.count; word++) {
		tally_word(&scorer, word);
		if (word > 0)
			tally_pair(&scorer, word);
		total += scorer.rarities[word];
	}
	for (size_t n = 0; total > 0 && n < catalog->card_count; n++)
		if (scorer.tallies[n].text > 0)
			scores[n] += (float)combine(&scorer.tallies[n],
			                            &catalog->cards[n], total);
	for (size_t v = 0; v < terms->variant_count; v++)
		free(scorer.postings[v].items);
	free(scorer.postings);
	free(scorer.tallies);
}
