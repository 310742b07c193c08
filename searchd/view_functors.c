/* The functors of a simulation as a JSON reply. */
#include "common/reply.h"
#include "searchd/view.h"

/* For the envelope and for `omitted`. */
#define RESERVE 200

static void
set_pairs(cJSON *data, const char *key, const struct yadeapi_pairs *list)
{
	cJSON *array = json_set(data, key, json_array());

	for (size_t i = 0; i < list->count; i++) {
		const struct yadeapi_pair *pair = list->pairs[i];
		cJSON *item = json_push(array, json_object());

		json_set_strings(item, "classes", pair->classes,
		                 pair->classes[1] ? 2 : 1);
		json_set_string(item, "functor", pair->functor);
		json_set_string(item, "makes", pair->makes);
		json_set_string(item, "reason", pair->reason);
	}
}

/* Shortens the longest list until the reply fits. The code stays whole. */
static void
fit(cJSON *data)
{
	static const char *const keys[] = {
		"bo1",         "ig2",        "ip2",        "law2",
		"unsupported", "not_needed", "other_laws", "warnings",
	};
	size_t sizes[COUNT(keys)], total = json_size(data);
	cJSON *omitted = NULL;

	for (size_t i = 0; i < COUNT(keys); i++)
		sizes[i] = json_size(json_get(data, keys[i]));
	while (total > REPLY_BUDGET - RESERVE) {
		size_t longest = 0;

		for (size_t i = 1; i < COUNT(keys); i++)
			if (sizes[i] > sizes[longest])
				longest = i;

		const char *key = keys[longest];
		cJSON *list = json_get(data, key);
		int last = cJSON_GetArraySize(list) - 1;
		if (last < 0)
			break;

		size_t saved =
		    json_size(cJSON_GetArrayItem(list, last)) + (last > 0);
		cJSON_DeleteItemFromArray(list, last);
		sizes[longest] -= saved;
		total -= saved;
		if (omitted == NULL)
			omitted = json_set(data, "omitted", json_object());
		json_set_number(omitted, key, json_number(omitted, key, 0) + 1);
	}
}

cJSON *
view_functors(struct yadeapi *api, const struct yadeapi_functor_query *query)
{
	struct yadeapi_functors *found;
	struct yadeapi_error error;

	if (yadeapi_functors(api, query, &found, &error) != 0)
		return reply_error(error.code, error.message);

	cJSON *data = json_object();
	json_set_string(data, "code", found->code);
	json_set_string(data, "law", found->law);
	set_pairs(data, "unsupported", &found->unsupported);
	json_set_strings(data, "warnings", found->warnings,
	                 found->warning_count);
	set_pairs(data, "bo1", &found->bo1);
	set_pairs(data, "ig2", &found->ig2);
	set_pairs(data, "ip2", &found->ip2);
	set_pairs(data, "law2", &found->law2);
	set_pairs(data, "not_needed", &found->not_needed);
	json_set_strings(data, "other_laws", found->other_laws,
	                 found->other_law_count);
	yadeapi_functors_free(found);
	fit(data);
	return reply_ok(data);
}
