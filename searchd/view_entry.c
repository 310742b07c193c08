/* The pieces that the JSON views have in common. */
#include "searchd/view_entry.h"

#include <stdlib.h>
#include <string.h>

#include "common/buf.h"
#include "common/strlist.h"
#include "common/text.h"

const char *const view_flag_names[] = {
	"no_save", "read_only",  "updates_others", "hidden",   "fixed_length",
	"static",  "deprecated", "computed",       "by_value", NULL,
};

cJSON *
view_data(const struct yadeapi *api, const char *action)
{
	cJSON *data = json_object();

	json_set_string(data, "source", "python_api");
	json_set_string(data, "action", action);
	json_set(data, "entries", json_array());
	json_set_string(json_set(data, "summary", json_object()),
	                "yade_version", yadeapi_meta(api, "yade_version"));
	return data;
}

void
view_set_short(cJSON *object, const char *key, const char *text, size_t limit)
{
	char *line = text ? text_shorten(text, limit) : NULL;

	json_set_string(object, key, line);
	free(line);
}

void
view_set_value(cJSON *object, const struct yadeapi_entry *entry, size_t limit)
{
	view_set_short(object, "type", entry->type, limit);
	if (entry->default_value && strlen(entry->default_value) <= limit)
		json_set_string(object, "default", entry->default_value);
	else
		view_set_short(object, "default", entry->default_value, limit);
	for (unsigned bit = 0; view_flag_names[bit] != NULL; bit++)
		if (entry->flags & 1U << bit)
			json_set_bool(object, view_flag_names[bit], true);
}

void
view_set_signature(cJSON *object, const struct yadeapi_entry *entry,
                   size_t limit)
{
	const char *all = entry->signature;
	bool qualified = entry->kind == YADEAPI_FUNCTION && entry->owner;
	struct strlist lines = { 0 };
	struct buf shown = { 0 };

	if (all == NULL)
		return;
	strlist_split(&lines, all, "\n");
	for (size_t i = 0; i < lines.count; i++) {
		if (i > 0 && shown.length + strlen(lines.items[i]) > limit) {
			buf_puts(&shown, "\n...");
			break;
		}
		char *line = strlen(lines.items[i]) > limit
		                 ? text_shorten(lines.items[i], limit)
		                 : xstrdup(lines.items[i]);
		buf_printf(&shown, "%s%s%s%s", i ? "\n" : "",
		           qualified ? entry->owner : "", qualified ? "." : "",
		           line);
		free(line);
	}
	json_set_string(object, "signature", buf_text(&shown));
	buf_release(&shown);
	strlist_release(&lines);
}

void
view_set_ids(cJSON *object, const char *key, const struct yadeapi_list *list,
             size_t limit)
{
	cJSON *ids = list->count ? json_set(object, key, json_array()) : NULL;

	for (size_t i = 0, size = 0; i < list->count && size < limit; i++) {
		json_push(ids, cJSON_CreateString(list->entries[i]->id));
		size += strlen(list->entries[i]->id) + 3;
	}
}

/* The labels are those of the Python package, whose replies these follow. */
const char *
view_category_label(const struct yadeapi_entry *entry)
{
	static const char *const labels[][2] = {
		{ "body", "bodies" },        { "bound", "bodies" },
		{ "state", "bodies" },       { "engine", "engines" },
		{ "functor", "engines" },    { "igeom", "interactions" },
		{ "iphys", "interactions" }, { "material", "materials" },
		{ "shape", "shapes" },       { "runtime", "omega" },
		{ "modules", "utils" },      { "misc", "utils" },
	};

	if (text_starts(entry->path, "functor.LawFunctor"))
		return "interactions";
	for (size_t i = 0; i < COUNT(labels); i++)
		if (strcmp(entry->category, labels[i][0]) == 0)
			return labels[i][1];
	return entry->category;
}
