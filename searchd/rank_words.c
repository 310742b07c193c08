/*
 * Scoring entries by the words of a query. Each word counts once, by its best
 * variant. Beside BM25F, an entry gains for having more of the words, for
 * having two of them side by side, for a name that has no other words, and for
 * one of its keyword phrases that says the same as the query. A member also
 * gets a share of what its class has of the words that it lacks itself.
 */
#include <math.h>
#include <stdlib.h>

#include "common/alloc.h"
#include "searchd/catalog.h"
#include "searchd/rank.h"

#define COVERAGE_SHARE 0.38
#define PAIR_WEIGHT 0.15
#define WHOLE_NAME_WEIGHT 0.17
#define WHOLE_TITLE_WEIGHT 0.6
#define PHRASE_WEIGHT 0.5
#define PHRASE_POWER 2.4
#define OWNER_SHARE 0.48

/* How well an entry has one word of the query. */
struct match {
	float text;             /* rarity times strength */
	float covered;          /* rarity alone */
	uint64_t keyword_words; /* where it is among the keywords */
};

struct scorer {
	const struct catalog *catalog;
	const struct terms *terms;
	const struct scope *scope;
	double rarities[TERMS_MAX];
	double total; /* of the rarities */
	/* Only the entries that have a word get a row; row 0 is empty. */
	uint32_t *rows;
	size_t row_count;
	struct match *matches; /* by row, then by word */
	uint32_t *name_words;  /* by row */
	float *pairs;          /* by row */
};

/* The part of some postings that is in the scope. */
static struct postings
within(const struct scorer *scorer, struct postings postings)
{
	while (postings.count > 0 &&
	       (size_t)postings.items[postings.count - 1].n >=
	           scorer->scope->end)
		postings.count--;
	while (postings.count > 0 &&
	       (size_t)postings.items[0].n < scorer->scope->first) {
		postings.items++;
		postings.count--;
	}
	return postings;
}

static double
rarity(const struct scorer *scorer, size_t found)
{
	return bm25f_rarity(found, scorer->scope->end - scorer->scope->first);
}

/* The rarity of the word itself, else of its commonest variant; else 0. */
static double
word_rarity(const struct scorer *scorer, size_t word)
{
	size_t found = 0;

	for (size_t v = 0; v < scorer->terms->variant_count; v++) {
		const struct variant *variant = &scorer->terms->variants[v];

		if (word < variant->first ||
		    word >= variant->first + variant->span)
			continue;
		size_t count = within(scorer, variant->postings).count;
		if (variant->primary && count > 0)
			return rarity(scorer, count);
		if (count > found)
			found = count;
	}
	return found ? rarity(scorer, found) : 0;
}

static void
assign_rows(struct scorer *scorer)
{
	scorer->rows = xcalloc(scorer->catalog->card_count, sizeof(uint32_t));
	scorer->row_count = 1;
	for (size_t v = 0; v < scorer->terms->variant_count; v++) {
		struct postings postings =
		    within(scorer, scorer->terms->variants[v].postings);

		for (size_t i = 0; i < postings.count; i++)
			if (scorer->rows[postings.items[i].n] == 0)
				scorer->rows[postings.items[i].n] =
				    (uint32_t)scorer->row_count++;
	}
	scorer->matches =
	    xcalloc(scorer->row_count * scorer->terms->stems.count,
	            sizeof(struct match));
	scorer->name_words = xcalloc(scorer->row_count, sizeof(uint32_t));
	scorer->pairs = xcalloc(scorer->row_count, sizeof(float));
}

static struct match *
matches_of(const struct scorer *scorer, size_t n)
{
	size_t row = n < scorer->catalog->card_count ? scorer->rows[n] : 0;

	return &scorer->matches[row * scorer->terms->stems.count];
}

static void
tally_variant(struct scorer *scorer, const struct variant *variant, size_t word)
{
	struct postings postings = within(scorer, variant->postings);
	/* A rare variant must not outweigh the common word that was typed. */
	float weight =
	    (float)(variant->weight * fmin(scorer->rarities[word],
	                                   rarity(scorer, postings.count)));

	for (size_t i = 0; i < postings.count; i++) {
		const struct posting *posting = &postings.items[i];
		struct match *match =
		    &matches_of(scorer, (size_t)posting->n)[word];

		if (weight * posting->strength > match->text)
			match->text = weight * posting->strength;
		if (weight > match->covered)
			match->covered = weight;
		match->keyword_words |= posting->keyword_words;
		scorer->name_words[scorer->rows[posting->n]] |=
		    posting->name_words;
	}
}

static void
tally_pair(struct scorer *scorer, size_t word)
{
	struct postings postings = within(scorer, scorer->terms->pairs[word]);
	double weight = PAIR_WEIGHT *
	                (scorer->rarities[word - 1] + scorer->rarities[word]) /
	                2;

	for (size_t i = 0; i < postings.count; i++)
		scorer->pairs[scorer->rows[postings.items[i].n]] +=
		    (float)weight * postings.items[i].strength;
}

/* 1 for a phrase that has every word of the query, and no other. */
static double
best_phrase(const struct scorer *scorer, const struct match *matches,
            uint64_t ends)
{
	double best = 0;

	for (uint64_t before = 0; ends != 0; ends &= ends - 1) {
		uint64_t phrase = (ends ^ (ends - 1)) & ~before, found = 0;
		double covered = 0;

		for (size_t word = 0; word < scorer->terms->stems.count;
		     word++) {
			found |= matches[word].keyword_words & phrase;
			if (matches[word].keyword_words & phrase)
				covered += matches[word].covered;
		}
		if (found != 0)
			best = fmax(
			    best, covered / scorer->total *
			              sqrt((double)__builtin_popcountll(found) /
			                   __builtin_popcountll(phrase)));
		before |= phrase;
	}
	return best > 0 ? pow(best, PHRASE_POWER) : 0;
}

static double
combine(const struct scorer *scorer, size_t n)
{
	const struct card *card = &scorer->catalog->cards[n];
	const struct match *own = matches_of(scorer, n);
	const struct match *owner = matches_of(scorer, (size_t)card->owner);
	double text = scorer->pairs[scorer->rows[n]], covered = 0;
	uint64_t keyword_words = 0;

	for (size_t word = 0; word < scorer->terms->stems.count; word++) {
		double lent = OWNER_SHARE * owner[word].text;

		text += own[word].text > lent ? own[word].text : lent;
		covered += own[word].covered;
		keyword_words |= own[word].keyword_words;
	}
	double named =
	    __builtin_popcount(scorer->name_words[scorer->rows[n]]) /
	    (card->lengths[FIELD_NAME] ? card->lengths[FIELD_NAME] : 1.0);
	double score =
	    text / scorer->total *
	    (1 - COVERAGE_SHARE + COVERAGE_SHARE * covered / scorer->total) *
	    (1 + named * named *
	             (card_scope(card) == YADEAPI_API ? WHOLE_NAME_WEIGHT
	                                              : WHOLE_TITLE_WEIGHT));

	return keyword_words
	           ? score + PHRASE_WEIGHT *
	                         best_phrase(scorer, own, card->phrase_ends)
	           : score;
}

void
rank_words(struct yadeapi *api, const struct terms *terms,
           enum yadeapi_scope scope, float *scores)
{
	struct scorer scorer = { .catalog = catalog_get(api), .terms = terms };

	scorer.scope = &scorer.catalog->scopes[scope];
	assign_rows(&scorer);
	for (size_t word = 0; word < terms->stems.count; word++) {
		scorer.total += scorer.rarities[word] =
		    word_rarity(&scorer, word);
		if (word > 0)
			tally_pair(&scorer, word);
	}
	for (size_t v = 0; v < terms->variant_count; v++)
		for (size_t i = 0; i < terms->variants[v].span; i++)
			tally_variant(&scorer, &terms->variants[v],
			              terms->variants[v].first + i);
	for (size_t n = scorer.scope->first;
	     scorer.total > 0 && n < scorer.scope->end; n++)
		if (scorer.rows[n] != 0)
			scores[n] += (float)combine(&scorer, n);
	free(scorer.rows);
	free(scorer.matches);
	free(scorer.name_words);
	free(scorer.pairs);
}
