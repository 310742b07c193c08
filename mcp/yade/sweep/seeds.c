/* Repeating rows with other seeds, and their mean and spread. */
#include "mcp/yade/sweep/seeds.h"

#include <math.h>

#include "mcp/yade/sweep/ledger.h"
#include "mcp/yade/sweep/table.h"

#define SEED "seed"

static int
check(const cJSON *rows, int seeds, const cJSON *kinds, struct error *error)
{
	if (kinds != NULL && !json_get(kinds, SEED) && !json_get(kinds, "**"))
		return error_set(
		    error, "invalid_arguments",
		    "seeds needs a script with the parameter seed; add seed=1 "
		    "to its readParamsFromTable(), and give table.seed to "
		    "whatever is random, such as makeCloud()");
	if (json_get(json_get(rows->child, "cells"), SEED) != NULL)
		return error_set(error, "invalid_arguments",
		                 "seeds chooses the values of seed, so the "
		                 "rows cannot have that parameter too");
	if ((double)cJSON_GetArraySize(rows) * seeds > TABLE_MOST_ROWS)
		return error_set(error, "invalid_arguments",
		                 "with %d seeds there are more than %d rows, "
		                 "which is the limit; split the sweep",
		                 seeds, TABLE_MOST_ROWS);
	return 0;
}

cJSON *
seeds_repeat(cJSON *rows, int seeds, size_t earlier, const cJSON *kinds,
             struct error *error)
{
	cJSON *all =
	    check(rows, seeds, kinds, error) == 0 ? json_array() : NULL;
	size_t group = earlier / (size_t)seeds;

	for (const cJSON *row = rows->child; all && row; row = row->next) {
		group++;
		for (int seed = 1; seed <= seeds; seed++) {
			cJSON *copy =
			    json_push(all, cJSON_Duplicate(row, true));

			json_set_number(copy, "group", (double)group);
			json_set_number(json_get(copy, "parameters"), SEED,
			                seed);
			json_set_format(json_get(copy, "cells"), SEED, "%d",
			                seed);
			json_set_format(copy, DESCRIPTION, "%s,seed=%d",
			                json_string(row, DESCRIPTION), seed);
		}
	}
	cJSON_Delete(rows);
	return all;
}

/* The spread is the sample's standard deviation, which needs two runs. */
static void
set_statistics(cJSON *summary, const cJSON *first, const cJSON *end,
               const char *key)
{
	double mean = 0, squares = 0, count = 0;

	for (const cJSON *line = first; line != end; line = line->next) {
		if (!ledger_is_sound(line))
			continue;
		const cJSON *value = ledger_result(line, key);
		if (!cJSON_IsNumber(value))
			return;
		double step = value->valuedouble - mean;
		mean += step / ++count;
		squares += step * (value->valuedouble - mean);
	}
	json_set_number(json_get(summary, "mean"), key, mean);
	if (count > 1)
		json_set_number(json_get(summary, "std"), key,
		                sqrt(squares / (count - 1)));
}

static void
tell_versions(cJSON *summary, const cJSON *first, const cJSON *end)
{
	double oldest = INFINITY, newest = 0;

	for (const cJSON *line = first; line != end; line = line->next) {
		if (!ledger_is_sound(line))
			continue;
		oldest = fmin(oldest, json_number(line, "script_version", 1));
		newest = fmax(newest, json_number(line, "script_version", 1));
	}
	if (oldest < newest)
		json_set_format(summary, "note",
		                "These runs mix versions %.0f to %.0f of the "
		                "script or its inputs.",
		                oldest, newest);
}

static cJSON *
summarise(const cJSON *first, const cJSON *end)
{
	cJSON *summary = json_object();
	const cJSON *sound = NULL, *last = first, *member;
	double runs = 0;

	for (const cJSON *line = first; line != end; line = line->next) {
		last = line;
		runs += ledger_is_sound(line);
		sound = ledger_is_sound(line) ? line : sound;
	}
	json_set_format(summary, "rows", "%.0f-%.0f",
	                json_number(first, "row", 0),
	                json_number(last, "row", 0));
	json_copy(summary, first, DESCRIPTION);
	json_copy(summary, sound ? sound : first, "parameters");
	cJSON_DeleteItemFromObjectCaseSensitive(json_get(summary, "parameters"),
	                                        SEED);
	json_set_number(summary, "runs", runs);
	tell_versions(summary, first, end);
	json_set(summary, "mean", json_object());
	json_set(summary, "std", json_object());
	const cJSON *result = json_get(sound, "result");
	if (cJSON_IsNumber(result))
		set_statistics(summary, first, end, "result");
	else if (cJSON_IsObject(result))
		cJSON_ArrayForEach(member, result)
			set_statistics(summary, first, end, member->string);
	return summary;
}

cJSON *
seeds_summarise(const cJSON *lines)
{
	cJSON *summaries = json_array();

	for (const cJSON *first = lines->child, *end; first; first = end) {
		double group = json_number(first, "group", 0);

		for (end = first->next;
		     end != NULL && json_number(end, "group", 0) == group;)
			end = end->next;
		json_push(summaries, summarise(first, end));
	}
	return summaries;
}
