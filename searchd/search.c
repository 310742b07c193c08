/* A search: weighing the evidence, and choosing the hits. */
#include "searchd/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"
#include "searchd/catalog.h"
#include "searchd/entry.h"
#include "searchd/rank.h"

#define DEFAULT_LIMIT 10
#define PRIOR_WEIGHT 1.3
#define PRIOR_POWER 0.88
/* The weights of the kinds, against an attribute's. */
#define CLASS_WEIGHT 1.1
#define FUNCTION_WEIGHT 1.1
#define METHOD_WEIGHT 1.0
#define MINOR_WEIGHT 0.48
#define HINT_WEIGHT 1.3 /* of a kind that the query names */
/* Each hit lowers the later ones of the same name by this factor. */
#define NAMESAKE_FACTOR 0.8F

static double
kind_weight(enum yadeapi_kind kind)
{
	switch (kind) {
	/* NOLINTNEXTLINE(bugprone-branch-clone): weights may coincide */
	case YADEAPI_CLASS:
		return CLASS_WEIGHT;
	case YADEAPI_FUNCTION:
		return FUNCTION_WEIGHT;
	case YADEAPI_METHOD:
		return METHOD_WEIGHT;
	case YADEAPI_MODULE:
	case YADEAPI_CONSTANT:
		return MINOR_WEIGHT;
	default:
		return 1;
	}
}

/* Applies the priors; returns the entries that can be hits. */
static struct numbers
weigh(const struct catalog *catalog, enum yadeapi_kind kind,
      enum yadeapi_kind hinted, float *scores)
{
	struct numbers candidates = { 0 };

	for (size_t n = 0; n < catalog->card_count; n++) {
		const struct card *card = &catalog->cards[n];

		if (scores[n] <= 0 || card->name == NULL ||
		    (kind != YADEAPI_ANY && card->kind != kind))
			continue;
		scores[n] *=
		    (float)(kind_weight(card->kind) *
		            (card->kind == hinted ? HINT_WEIGHT : 1) *
		            (1 + PRIOR_WEIGHT * pow(card->prior, PRIOR_POWER)));
		*PUSH(candidates.items, candidates.count) = (int)n;
	}
	return candidates;
}

/* The best candidate that is left, or 0. */
static int
best_of(const struct numbers *candidates, const float *scores)
{
	int best = 0;

	for (size_t i = 0; i < candidates->count; i++)
		if (scores[candidates->items[i]] > scores[best])
			best = candidates->items[i];
	return best;
}

static void
add_also_in(struct yadeapi *api, struct yadeapi_entry *hit, int owner)
{
	sqlite3_stmt *row =
	    db_query(api, "SELECT id FROM entry WHERE n = ?", "i", owner);

	if (db_next(api, row))
		*PUSH(hit->also_in, hit->also_in_count) =
		    xstrdup(db_text(row, 0));
}

/* Folds a hit's near copies into it, and holds back its other namesakes. */
static void
make_room(struct yadeapi *api, const struct numbers *candidates, int chosen,
          struct yadeapi_entry *hit, float *scores)
{
	const struct card *cards = catalog_get(api)->cards;

	scores[chosen] = 0;
	for (size_t i = 0; i < candidates->count; i++) {
		int n = candidates->items[i];

		if (scores[n] <= 0 ||
		    cards[n].name[0] != cards[chosen].name[0] ||
		    strcmp(cards[n].name, cards[chosen].name) != 0)
			continue;
		scores[n] *= NAMESAKE_FACTOR;
		if (cards[n].family != 0 &&
		    cards[n].family == cards[chosen].family) {
			add_also_in(api, hit, cards[n].owner);
			scores[n] = 0;
		}
	}
}

char *
search_run(struct yadeapi *api, const struct yadeapi_query *query,
           struct yadeapi_list *list)
{
	const struct catalog *catalog = catalog_get(api);
	float *scores = xcalloc(catalog->card_count, sizeof(*scores));
	size_t limit = query->limit ? query->limit : DEFAULT_LIMIT;
	struct terms terms;

	terms_read(api, query->text, &terms);
	rank_words(api, &terms, scores);
	rank_names(api, query->text, scores);

	struct numbers candidates =
	    weigh(catalog, query->kind, terms.kind, scores);
	for (int n;
	     list->count < limit && (n = best_of(&candidates, scores));) {
		struct yadeapi_entry *hit = entry_append(api, list, n);

		if (hit == NULL)
			break;
		hit->score = scores[n];
		make_room(api, &candidates, n, hit, scores);
	}
	char *corrected = terms.corrected ? xstrdup(terms.corrected) : NULL;
	free(candidates.items);
	terms_release(&terms);
	free(scores);
	return corrected;
}

int
yadeapi_search(struct yadeapi *api, const struct yadeapi_query *query,
               struct yadeapi_hits **hits, struct yadeapi_error *error)
{
	*hits = NULL;
	if (db_check_length("query", query->text, error) != 0)
		return -1;
	if (query->limit > YADEAPI_MAX_HITS)
		return db_error(error, "invalid_arguments",
		                "a search gives at most %d hits; ask for fewer",
		                YADEAPI_MAX_HITS);
	struct yadeapi_hits *found = xcalloc(1, sizeof(*found));

	db_begin(api);
	found->corrected = search_run(api, query, &found->list);
	if (db_end(api, 0, error) != 0) {
		yadeapi_hits_free(found);
		return -1;
	}
	*hits = found;
	return 0;
}

void
yadeapi_hits_free(struct yadeapi_hits *hits)
{
	if (hits == NULL)
		return;
	entry_list_release(&hits->list);
	free(hits->corrected);
	free(hits);
}
