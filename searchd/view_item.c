/* The items that a page's JSON lists. */
#include "searchd/view_item.h"

#include <stdlib.h>
#include <string.h>

#include "common/strlist.h"
#include "common/text.h"
#include "searchd/signature.h"
#include "searchd/view_entry.h"

#define LINE_DESCRIPTION_LIMIT 120
/* Past this, a member's text is left to its own page. */
#define MEMBER_TEXT_LIMIT 2000
#define MOST_ARGUMENTS 24
#define NOTE_LIMIT 1000
#define MOST_PITFALLS 8
#define MOST_KEYWORDS 4

bool
view_is_branch(const struct yadeapi_entry *entry)
{
	return entry->descendant_count > 0;
}

cJSON *
view_line(const struct yadeapi_entry *entry, const char *entry_type)
{
	cJSON *line = json_object();

	json_set_string(line, "entry_type", entry_type);
	json_set_string(line, "name", entry->name);
	json_set_string(line, "path", entry->path);
	view_set_short(line, "description", entry->summary,
	               LINE_DESCRIPTION_LIMIT);
	json_set_bool(line, "has_docs", entry->kind != YADEAPI_CATEGORY);
	json_set_string(line, "parent", entry->parent);
	if (entry->kind == YADEAPI_CLASS) {
		json_set_number(line, "attribute_count",
		                entry->attribute_count);
		json_set_number(line, "method_count", entry->method_count);
	} else {
		json_set_string(line, "kind", yadeapi_kind_name(entry->kind));
	}
	if (view_is_branch(entry))
		json_set_number(line, "descendant_count",
		                entry->descendant_count);
	return line;
}

void
view_set_names(cJSON *object, const char *key, const struct yadeapi_list *list,
               bool branches)
{
	cJSON *names = NULL;

	for (size_t i = 0; i < list->count; i++) {
		if (view_is_branch(list->entries[i]) != branches)
			continue;
		if (names == NULL)
			names = json_set(object, key, json_array());
		json_push(names, cJSON_CreateString(list->entries[i]->name));
	}
}

cJSON *
view_category(struct yadeapi *api, const struct yadeapi_entry *category)
{
	cJSON *line = json_object();
	struct yadeapi_page *page;
	struct yadeapi_error error;
	int leaves = 0;

	json_set_string(line, "entry_type", "category");
	json_set_string(line, "name", category->name);
	json_set_string(line, "path", category->path);
	json_set_string(line, "description", category->summary);
	json_set_number(line, "class_count", category->descendant_count);
	if (yadeapi_browse(api, category->path, &page, &error) == 0)
		view_set_names(line, "top_level_nodes", &page->children, true);
	for (size_t i = 0; i < page->children.count; i++)
		leaves += !view_is_branch(page->children.entries[i]);
	if (leaves > 0)
		json_set_number(line, "direct_leaves", leaves);
	yadeapi_page_free(page);
	return line;
}

void
view_set_arguments(cJSON *object, const struct yadeapi_entry *entry)
{
	cJSON *args = json_set(object, "args", json_array());
	struct signature signature;

	signature_parse(entry->signature ? entry->signature : "", &signature);
	for (size_t i = 0; i < signature.count && i < MOST_ARGUMENTS; i++) {
		const struct parameter *parameter = &signature.parameters[i];
		cJSON *arg = json_push(args, json_object());

		json_set_string(arg, "name", parameter->name);
		json_set_string(arg, "type",
		                parameter->type ? parameter->type : "object");
		view_set_short(arg, "default", parameter->default_value, 60);
	}
	json_set_string(object, "returns",
	                signature.returns ? signature.returns : "object");
	signature_release(&signature);
}

static void
set_pieces(cJSON *object, const char *key, const char *text,
           const char *separators, size_t most)
{
	struct strlist pieces = { 0 };

	strlist_split(&pieces, text ? text : "", separators);
	for (size_t i = 0; i < pieces.count; i++)
		text_trim(pieces.items[i]);
	if (pieces.count > 0)
		json_set_strings(object, key, pieces.items,
		                 pieces.count < most ? pieces.count : most);
	strlist_release(&pieces);
}

void
view_set_guidance(cJSON *doc, const struct yadeapi_page *page)
{
	cJSON *manual =
	    page->sections.count ? json_set(doc, "manual", json_array()) : NULL;
	cJSON *examples = page->examples.count
	                      ? json_set(doc, "examples", json_array())
	                      : NULL;

	view_set_short(doc, "note", page->entry->note, NOTE_LIMIT);
	set_pieces(doc, "pitfalls", page->entry->pitfalls, "\n", MOST_PITFALLS);
	set_pieces(doc, "search_keywords", page->entry->keywords, ";",
	           MOST_KEYWORDS);
	for (size_t i = 0; i < page->sections.count; i++) {
		cJSON *section = json_push(manual, json_object());

		view_set_short(section, "name", page->sections.entries[i]->name,
		               LINE_DESCRIPTION_LIMIT);
		json_set_string(section, "path",
		                page->sections.entries[i]->path);
	}
	for (size_t i = 0; i < page->examples.count; i++) {
		const struct yadeapi_entry *example = page->examples.entries[i];
		char *line = xasprintf("%s  # %s:%d", example->line_text,
		                       example->path, example->line);

		json_push(examples, cJSON_CreateString(line));
		free(line);
	}
}

cJSON *
view_member(const struct yadeapi_entry *member,
            const struct yadeapi_entry *owner, bool brief)
{
	bool whole = member->doc[0] != '\0' && !brief &&
	             strlen(member->doc) <= MEMBER_TEXT_LIMIT;
	cJSON *object = json_object();

	json_set_string(object, "name", member->name);
	if (member->kind == YADEAPI_ATTRIBUTE) {
		json_set_string(object, "type", "object");
		json_set_string(object, "default", "");
	}
	view_set_value(object, member, 120);
	if (member->kind == YADEAPI_METHOD)
		view_set_arguments(object, member);
	/* For a method with one overload, `args` has said it all. */
	if (member->kind != YADEAPI_METHOD ||
	    (member->signature && strchr(member->signature, '\n')))
		view_set_signature(object, member, brief ? 300 : 1000);
	json_set_string(object, "description",
	                whole ? member->doc : member->summary);
	if (!brief)
		view_set_short(object, "note", member->note, NOTE_LIMIT);
	if (member->kind == YADEAPI_FUNCTION)
		set_pieces(object, "search_keywords", member->keywords, ";", 2);
	set_pieces(object, "pitfalls", member->pitfalls, "\n", MOST_PITFALLS);
	if (!text_equal(member->owner, owner->id))
		json_set_string(object, "inherited_from", member->owner);
	return object;
}
