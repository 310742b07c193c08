/* A search: weighing the evidence, and choosing the hits. */
#include "searchd/search.h"

#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"
#include "searchd/catalog.h"
#include "searchd/entry.h"
#include "searchd/rank.h"

#define DEFAULT_LIMIT 10
#define PRIOR_WEIGHT 0.8
/* Each hit lowers the later ones of the same name by this factor. */
#define NAMESAKE_FACTOR 0.8F

static double
kind_weight(enum yadeapi_kind kind)
{
	switch (kind) {
	case YADEAPI_CLASS:
	case YADEAPI_FUNCTION:
		return 1.1;
	case YADEAPI_MODULE:
	case YADEAPI_CONSTANT:
		return 0.8;
	default:
		return 1;
	}
}

/* Applies the priors; returns the entries that can be hits. */
static struct numbers
weigh(const struct catalog *catalog, enum yadeapi_kind kind, float *scores)
{
	struct numbers candidates = { 0 };

	for (size_t n = 0; n < catalog->card_count; n++) {
		const struct card *card = &catalog->cards[n];

		if (scores[n] <= 0 || card->name == NULL ||
		    (kind != YADEAPI_ANY && card->kind != kind))
			continue;
		scores[n] *= (float)(kind_weight(card->kind) *
		                     (1 + PRIOR_WEIGHT * card->prior));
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
		*PUSH(hit->also_in, hit->also_in_count) = xstrdup(db_text(row, 0));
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

		if (scores[n] <= 0 || cards[n].name[0] != cards[chosen].name[0] ||
		    strcmp(cards[n].name, cards[chosen].name) != 0)
			continue;
		scores[n] *= NAMESAKE_FACTOR;
		if (cards[n].family != 0 && cards[n].family == cards[chosen].family) {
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

	struct numbers candidates = weigh(catalog, query->kind, scores);
	for (int n; list->count < limit && (n = best_of(&candidates, scores));) {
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
               struct yadeapi_hits **out, struct yadeapi_error *error)
{
	*out = NULL;
	if (db_check_length("query", query->text, error) != 0)
		return -1;
	if (query->limit > YADEAPI_MAX_HITS)
		return db_error(error, "invalid_arguments",
		                "a search gives at most %d hits; ask for fewer",
		                YADEAPI_MAX_HITS);
	struct yadeapi_hits *hits = xcalloc(1, sizeof(*hits));

	db_begin(api);
	hits->corrected = search_run(api, query, &hits->list);
	if (db_end(api, 0, error) != 0) {
		yadeapi_hits_free(hits);
		return -1;
	}
	*out = hits;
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
