/*
 * BM25F, as an auxiliary function of FTS5.
 *
 * FTS5's own bm25() normalises by the length of the whole row, so that a long
 * text buries a match in the name. Here each field has its own weight and its
 * own length, and the sum saturates once:
 *
 *	tf       = sum over fields of  weight * hits / (1 - b + b * len / mean)
 *	strength = tf / (K1 + tf)
 *
 * A query runs one phrase at a time, because the caller takes the best of
 * several spellings of each word, which a sum over one OR query cannot do.
 */
#include "searchd/bm25f.h"

#include <math.h>
#include <stdlib.h>

#include "common/alloc.h"
#include "searchd/catalog.h"
#include "searchd/recent.h"

#define K1 2.4
#define POINTER_TYPE "yadeapi_postings"

static const struct {
	double weight;
	double b; /* 0 to 1: how much a field's length dilutes a hit */
} fields[FIELD_COUNT] = {
	[FIELD_NAME] = { 1.6, 0.3 },      [FIELD_OWNER] = { 1.4, 0.3 },
	[FIELD_SUMMARY] = { 1.5, 0.5 },   [FIELD_BODY] = { 0.48, 0.6 },
	[FIELD_MEMBERS] = { 0.3, 0.5 },   [FIELD_NOTE] = { 0.9, 0.5 },
	[FIELD_KEYWORDS] = { 1.5, 0.24 },
};

static double
hit_weight(const struct catalog *catalog, const struct card *card, int field)
{
	double b = fields[field].b;
	double length = card->lengths[field] /
	                catalog->scopes[card_scope(card)].mean_lengths[field];

	return fields[field].weight / (1 - b + b * length);
}

/* bm25f(entry_fts, postings): scores the row and appends it. */
static void
bm25f(const Fts5ExtensionApi *fts, Fts5Context *row, sqlite3_context *result,
      int argc, sqlite3_value **argv)
{
	const struct catalog *catalog =
	    ((struct yadeapi *)fts->xUserData(row))->catalog;
	struct postings *out =
	    argc == 1 ? sqlite3_value_pointer(argv[0], POINTER_TYPE) : NULL;
	sqlite3_int64 n = fts->xRowid(row);
	Fts5PhraseIter hits;
	int field, position;

	if (out == NULL || n < 1 || (size_t)n >= catalog->card_count ||
	    fts->xPhraseFirst(row, 0, &hits, &field, &position) != SQLITE_OK) {
		sqlite3_result_error(result, "a row is out of place", -1);
		return;
	}
	struct posting *posting = PUSH(out->items, out->count);
	uint64_t span = (UINT64_C(1) << (fts->xPhraseSize(row, 0) & 63)) - 1;
	int counts[FIELD_COUNT] = { 0 };
	double tf = 0;

	for (; field >= 0 && field < FIELD_COUNT;
	     fts->xPhraseNext(row, &hits, &field, &position)) {
		uint64_t words =
		    position >= 0 && position < 64 ? span << position : 0;

		counts[field]++;
		if (field == FIELD_NAME)
			posting->name_words |= (uint32_t)words;
		if (field == FIELD_KEYWORDS)
			posting->keyword_words |= words;
	}
	for (field = 0; field < FIELD_COUNT; field++)
		if (counts[field] > 0)
			tf += counts[field] *
			      hit_weight(catalog, &catalog->cards[n], field);
	posting->n = (int)n;
	posting->strength = (float)(tf / (K1 + tf));
	sqlite3_result_double(result, posting->strength);
}

int
bm25f_register(struct yadeapi *api, struct yadeapi_error *error)
{
	sqlite3_stmt *statement;
	fts5_api *fts = NULL;

	if (sqlite3_prepare_v2(api->db, "SELECT fts5(?)", -1, &statement,
	                       NULL) == SQLITE_OK) {
		sqlite3_bind_pointer(statement, 1, &fts, "fts5_api_ptr", NULL);
		sqlite3_step(statement);
		sqlite3_finalize(statement);
	}
	if (fts == NULL ||
	    fts->xCreateFunction(fts, "bm25f", api, bm25f, NULL) != SQLITE_OK)
		return db_error(
		    error, "index_unreadable",
		    "SQLite %s was built without FTS5; install one that has it",
		    sqlite3_libversion());
	return 0;
}

static void
run_match(struct yadeapi *api, const char *match, struct postings *postings)
{
	sqlite3_stmt *statement = db_query(api,
	                                   "SELECT bm25f(entry_fts, ?2) FROM "
	                                   "entry_fts WHERE entry_fts MATCH ?1",
	                                   "s", match);

	if (statement != NULL)
		sqlite3_bind_pointer(statement, 2, postings, POINTER_TYPE,
		                     NULL);
	while (db_next(api, statement))
		continue;
	if (api->failure == NULL)
		recent_put(api->recent, match, postings);
}

struct postings
bm25f_find(struct yadeapi *api, const char *phrase, bool in_name)
{
	/* Stems are letters and digits, so the quotes hold them as text. */
	char *match = xasprintf("%s\"%s\"", in_name ? "name:" : "", phrase);
	struct postings postings = { 0 };

	if (!recent_get(api->recent, match, &postings))
		run_match(api, match, &postings);
	free(match);
	return postings;
}

/* The 1 keeps the weight positive for a phrase that most entries have. */
double
bm25f_rarity(size_t found, size_t total)
{
	return log(1 + ((double)total - (double)found + 0.5) /
	                   ((double)found + 0.5));
}
