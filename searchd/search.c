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
#define RELATED_SECTIONS 3
#define RELATED_EXAMPLES 2
/* How many of the best symbols raise the documents that are about them. */
#define LENDERS 3
#define LENT_SCORE 0.2
#define PRIOR_WEIGHT 0.78
/* The weights of the kinds, against an attribute's. */
#define CLASS_WEIGHT 1.1
#define FUNCTION_WEIGHT 1.1
#define METHOD_WEIGHT 1.2
#define MINOR_WEIGHT 0.96
#define HINT_WEIGHT 1.3 /* of a kind that the query names */
/* Each hit lowers the later ones of the same name by this factor. */
#define NAMESAKE_FACTOR 0.9F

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

struct search {
	struct yadeapi *api;
	const struct catalog *catalog;
	struct terms terms;
	float *scores; /* by entry number */
};

/* Applies the priors; returns the entries that can be hits. */
static struct numbers
weigh(struct search *search, enum yadeapi_scope scope, enum yadeapi_kind kind)
{
	const struct scope *range = &search->catalog->scopes[scope];
	struct numbers candidates = { 0 };

	for (size_t n = range->first; n < range->end; n++) {
		const struct card *card = &search->catalog->cards[n];

		if (search->scores[n] <= 0 || card->name == NULL ||
		    (kind != YADEAPI_ANY && card->kind != kind))
			continue;
		search->scores[n] *=
		    (float)(kind_weight(card->kind) *
		            (card->kind == search->terms.kind ? HINT_WEIGHT
		                                              : 1) *

		            (1 + PRIOR_WEIGHT * sqrtf(card->prior)));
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

/* Appends up to `limit` hits of a scope; returns their numbers. */
static struct numbers
choose(struct search *search, enum yadeapi_scope scope, enum yadeapi_kind kind,
       size_t limit, struct yadeapi_list *list)
{
	struct numbers candidates = weigh(search, scope, kind), chosen = { 0 };

	for (int n; chosen.count < limit &&
	            (n = best_of(&candidates, search->scores));) {
		struct yadeapi_entry *hit = entry_append(search->api, list, n);

		if (hit == NULL)
			break;
		hit->score = search->scores[n];
		make_room(search->api, &candidates, n, hit, search->scores);
		*PUSH(chosen.items, chosen.count) = n;
	}
	free(candidates.items);
	return chosen;
}

/* A document gains for explaining or using the symbols that match best. */
static void
lend_scores(struct search *search, const struct numbers *symbols,
            const char *link)
{
	for (size_t i = 0; i < symbols->count && i < LENDERS; i++) {
		struct numbers documents =
		    db_numbers(search->api,
		               db_query(search->api,
		                        "SELECT target FROM link WHERE source "
		                        "= ? AND kind = ? ORDER BY position",
		                        "is", symbols->items[i], link));

		for (size_t j = 0; j < documents.count; j++)
			if (documents.items[j] > 0 &&
			    (size_t)documents.items[j] <
			        search->catalog->card_count)
				search->scores[documents.items[j]] +=
				    (float)(LENT_SCORE / (double)(i + 1) /
				            sqrt((double)j + 1));
		free(documents.items);
	}
}

static void
choose_documents(struct search *search, const struct numbers *symbols,
                 enum yadeapi_scope scope, size_t limit,
                 struct yadeapi_list *list)
{
	rank_words(search->api, &search->terms, scope, search->scores);
	lend_scores(search, symbols,
	            scope == YADEAPI_MANUAL ? "explained_in" : "used_in");
	free(choose(search, scope, YADEAPI_ANY, limit, list).items);
}

void
search_run(struct yadeapi *api, const struct yadeapi_query *query,
           struct yadeapi_hits *hits)
{
	struct search search = { .api = api, .catalog = catalog_get(api) };
	size_t limit = query->limit ? query->limit : DEFAULT_LIMIT;
	struct yadeapi_list unwanted = { 0 };
	struct numbers symbols;

	search.scores = xcalloc(search.catalog->card_count, sizeof(float));
	terms_read(api, query->text, &search.terms);
	rank_words(api, &search.terms, YADEAPI_API, search.scores);
	rank_names(api, query->text, search.scores);
	if (query->scope == YADEAPI_API) {
		symbols = choose(&search, YADEAPI_API, query->kind, limit,
		                 &hits->list);
		choose_documents(&search, &symbols, YADEAPI_MANUAL,
		                 RELATED_SECTIONS, &hits->related);
		choose_documents(&search, &symbols, YADEAPI_EXAMPLES,
		                 RELATED_EXAMPLES, &hits->related);
	} else {
		symbols = choose(&search, YADEAPI_API, YADEAPI_ANY, LENDERS,
		                 &unwanted);
		choose_documents(&search, &symbols, query->scope, limit,
		                 &hits->list);
	}
	if (search.terms.corrected != NULL)
		hits->corrected = xstrdup(search.terms.corrected);
	entry_list_release(&unwanted);
	free(symbols.items);
	terms_release(&search.terms);
	free(search.scores);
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
		                "a search gives at most %d hits, with those "
		                "that an offset skips; ask for fewer",
		                YADEAPI_MAX_HITS);
	if ((unsigned)query->scope >= SCOPE_COUNT ||
	    (query->scope != YADEAPI_API && query->kind != YADEAPI_ANY))
		return db_error(error, "invalid_arguments",
		                "a kind goes only with the scope api; leave "
		                "one of them out");
	if (query->scope != YADEAPI_API &&
	    !yadeapi_meta(api, query->scope == YADEAPI_MANUAL ? "sections"
	                                                      : "examples"))
		return db_error(
		    error, "not_indexed",
		    "this index was built without the %s; install %s and run "
		    "yade-api-index again",
		    query->scope == YADEAPI_MANUAL ? "manual" : "examples",
		    query->scope == YADEAPI_MANUAL ? "yade-doc" : "them");
	struct yadeapi_hits *found = xcalloc(1, sizeof(*found));

	db_begin(api);
	search_run(api, query, found);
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
	entry_list_release(&hits->related);
	free(hits->corrected);
	free(hits);
}
