/*
 * A page as a JSON reply.
 *
 * A page is a sequence of items: the pieces of its text, its children, then
 * its members. A reply holds those from `offset` on that fit the budget, so
 * that following next_offset gives each item once. Members are described in
 * full when the page then fits one reply, and by their summaries otherwise.
 */
#include <stdlib.h>
#include <string.h>

#include "common/reply.h"
#include "common/strlist.h"
#include "common/utf8.h"
#include "searchd/view.h"
#include "searchd/view_entry.h"
#include "searchd/view_item.h"

/* Even if each byte needs an escape, a piece fits beside the heading. */
#define PIECE_LIMIT 1000
/* For the keys of the lists, and the summary's account of the rest. */
#define RESERVE 520

struct pager {
	struct yadeapi *api;
	const struct yadeapi_page *page;
	size_t offset;
	bool brief;
	cJSON *data;
	cJSON *doc; /* null for the root and for a category */
	struct buf text;
	size_t size;    /* of the reply so far */
	size_t item;    /* the number of the next item */
	size_t stop;    /* the first item that did not fit */
	cJSON *omitted; /* counts by list, once one has not */
};

static void
omit(struct pager *pager, const char *list)
{
	if (pager->omitted == NULL) {
		pager->omitted = json_object();
		pager->stop = pager->item - 1;
	}
	json_set_number(pager->omitted, list,
	                json_number(pager->omitted, list, 0) + 1);
}

/* Moves to the next item; true if it may belong in this reply. */
static bool
next_item(struct pager *pager, const char *list)
{
	if (pager->item++ < pager->offset)
		return false;
	if (pager->omitted != NULL)
		omit(pager, list);
	return pager->omitted == NULL;
}

/* Charges the item to the budget, or frees it and returns false. */
static bool
fits(struct pager *pager, const char *list, cJSON *item)
{
	pager->size += json_size(item) + 1;
	if (pager->size <= REPLY_BUDGET || pager->item == pager->offset + 1)
		return true;
	cJSON_Delete(item);
	omit(pager, list);
	return false;
}

static size_t
piece_length(const char *text)
{
	size_t length = utf8_prefix(text, PIECE_LIMIT);
	const char *newline = memrchr(text, '\n', length);

	if (text[length] == '\0' || newline == NULL)
		return length;
	return (size_t)(newline + 1 - text);
}

static void
add_text(struct pager *pager, const char *text)
{
	for (size_t length; *text != '\0'; text += length) {
		length = piece_length(text);
		if (!next_item(pager, "text_pieces"))
			continue;
		char *piece = xstrndup(text, length);
		cJSON *item = xcheck(cJSON_CreateString(piece));
		if (fits(pager, "text_pieces", item)) {
			buf_puts(&pager->text, piece);
			cJSON_Delete(item);
		}
		free(piece);
	}
	json_set_string(pager->doc, "description", buf_text(&pager->text));
	buf_release(&pager->text);
}

static const char *
line_type(const struct yadeapi_entry *child)
{
	if (view_is_branch(child))
		return "tree_node";
	return child->kind >= YADEAPI_SECTION ? yadeapi_kind_name(child->kind)
	                                      : "class";
}

static void
add_children(struct pager *pager)
{
	const struct yadeapi_page *page = pager->page;

	for (size_t i = 0; i < page->children.count; i++) {
		const struct yadeapi_entry *child = page->children.entries[i];

		if (!next_item(pager, "children"))
			continue;
		cJSON *line = page->entry == NULL
		                  ? view_category(pager->api, child)
		                  : view_line(child, line_type(child));
		if (fits(pager, "children", line))
			json_push(json_get(pager->data, "entries"), line);
	}
}

static void
add_members(struct pager *pager, enum yadeapi_kind kind, const char *list)
{
	const struct yadeapi_page *page = pager->page;

	for (size_t i = 0; i < page->members.count; i++) {
		const struct yadeapi_entry *member = page->members.entries[i];

		if (member->kind != kind || !next_item(pager, list))
			continue;
		cJSON *item = view_member(member, page->entry, pager->brief);
		if (!fits(pager, list, item))
			continue;
		if (json_get(pager->doc, list) == NULL)
			json_set(pager->doc, list, json_array());
		json_push(json_get(pager->doc, list), item);
	}
}

/* What every reply about an entry begins with. */
static cJSON *
heading(const struct yadeapi_page *page, bool first)
{
	const struct yadeapi_entry *entry = page->entry;
	cJSON *doc = json_object();

	json_set_string(doc, "name", entry->name);
	json_set_string(doc, "id", entry->id);
	json_set_string(doc, "kind", yadeapi_kind_name(entry->kind));
	json_set_string(doc, "category", view_category_label(entry));
	if (entry->kind == YADEAPI_CLASS)
		json_set_string(doc, "parent",
		                entry->parent ? entry->parent : "");
	json_set_string(doc, "declared_in", entry->owner);
	json_set_string(doc, "description", "");
	if (entry->kind == YADEAPI_CLASS)
		json_set(doc, "attributes", json_array());
	if (!first)
		return doc;
	view_set_signature(doc, entry, 2500);
	view_set_value(doc, entry, 1000);
	if (entry->kind == YADEAPI_METHOD)
		view_set_arguments(doc, entry);
	view_set_guidance(doc, page);
	view_set_ids(doc, "see_also", &page->see_also, 800);
	if (page->children.count == 0)
		view_set_ids(doc, "subclasses", &page->subclasses, 1000);
	return doc;
}

/* Sets where in the tree a path is. */
static void
set_place(cJSON *object, const struct yadeapi_entry *entry)
{
	struct strlist parts = { 0 };

	strlist_split(&parts, entry->path,
	              strchr(entry->path, '/') ? "/#" : ".");
	json_set_string(object, "category", entry->category);
	if (parts.count > 0)
		json_set_strings(object, "tree_path", parts.items + 1,
		                 parts.count - 1);
	strlist_release(&parts);
}

static void
summarise_listing(cJSON *summary, const struct yadeapi_page *page)
{
	size_t branches = 0;

	for (size_t i = 0; i < page->children.count; i++)
		branches += view_is_branch(page->children.entries[i]);
	set_place(summary, page->entry);
	json_set_number(summary, "sub_node_count", (double)branches);
	json_set_number(summary, "leaf_count",
	                (double)(page->children.count - branches));
}

static void
begin(struct pager *pager)
{
	const struct yadeapi_page *page = pager->page;
	const struct yadeapi_entry *entry = page->entry;
	cJSON *summary = json_get(pager->data, "summary");

	if (entry == NULL)
		return;
	json_set_string(summary, "display_path", entry->path);
	if (page->children.count > 0)
		summarise_listing(summary, page);
	if (entry->kind == YADEAPI_CATEGORY)
		return;

	bool owns =
	    entry->kind == YADEAPI_CLASS || entry->kind == YADEAPI_MODULE;
	cJSON *self =
	    view_is_branch(entry) ? view_line(entry, "self") : json_object();
	if (!view_is_branch(entry)) {
		json_set_string(self, "entry_type",
		                owns ? "class_doc"
		                : entry->kind >= YADEAPI_SECTION
		                    ? "text"
		                    : "member_doc");
		json_set_string(self, "path", entry->path);
	}
	pager->doc = json_set(self, "doc", heading(page, pager->offset == 0));
	json_push(json_get(pager->data, "entries"), self);
	json_set_string(summary, "class", owns ? entry->name : entry->owner);
}

static void
finish(struct pager *pager)
{
	cJSON *summary = json_get(pager->data, "summary");
	struct buf hint = { 0 };

	json_set_number(summary, "count",
	                cJSON_GetArraySize(json_get(pager->data, "entries")));
	if (pager->omitted != NULL) {
		json_set(summary, "omitted", pager->omitted);
		json_set_number(summary, "next_offset", (double)pager->stop);
		buf_printf(&hint, "For the rest, browse again with offset=%zu.",
		           pager->stop);
	} else if (pager->offset > 0 && pager->offset >= pager->item) {
		buf_printf(&hint,
		           "The page has only %zu items; lower the offset.",
		           pager->item);
	}
	if (pager->brief && pager->page->members.count > 0)
		buf_join(&hint, " ",
		         "Members are summarised; add .NAME to the path for "
		         "one in full.");
	if (pager->page->children.count > 0)
		buf_join(&hint, " ", "Browse an entry's path to open it.");
	json_set_string(summary, "hint", hint.data);
	buf_release(&hint);
}

static cJSON *
page_data(struct yadeapi *api, const struct yadeapi_page *page, size_t offset,
          bool brief)
{
	struct pager pager = {
		.api = api,
		.page = page,
		.offset = offset,
		.brief = brief,
		.data = view_data(api, "browse"),
	};

	begin(&pager);
	pager.size = json_size(pager.data) + RESERVE;
	if (pager.doc != NULL)
		add_text(&pager, page->entry->doc[0] ? page->entry->doc
		                                     : page->entry->summary);
	add_children(&pager);
	add_members(&pager, YADEAPI_ATTRIBUTE, "attributes");
	add_members(&pager, YADEAPI_METHOD, "methods");
	add_members(&pager, YADEAPI_CLASS, "classes");
	add_members(&pager, YADEAPI_FUNCTION, "functions");
	add_members(&pager, YADEAPI_CONSTANT, "constants");
	finish(&pager);
	return pager.data;
}

static void
describe_miss(cJSON *details, const struct yadeapi_page *page)
{
	cJSON *paths = json_set(details, "suggestions", json_array());

	for (size_t i = 0; i < page->suggestions.count; i++)
		json_push(paths, cJSON_CreateString(
		                     page->suggestions.entries[i]->path));
	if (page->entry == NULL) {
		view_set_names(details, "available", &page->children, true);
		return;
	}
	set_place(details, page->entry);
	view_set_names(details, "available_children", &page->children, true);
	view_set_names(details, "available_classes", &page->children, false);
}

cJSON *
view_browse(struct yadeapi *api, const char *path, size_t offset)
{
	struct yadeapi_error error;
	struct yadeapi_page *page;
	cJSON *reply;

	if (yadeapi_browse(api, path, &page, &error) != 0) {
		reply = reply_error(error.code, error.message);
		if (strcmp(error.code, "invalid_path") == 0)
			describe_miss(reply_details(reply), page);
	} else {
		cJSON *data = page_data(api, page, offset, offset > 0);

		if (offset == 0 &&
		    json_get(json_get(data, "summary"), "omitted")) {
			cJSON_Delete(data);
			data = page_data(api, page, 0, true);
		}
		reply = reply_ok(data);
	}
	yadeapi_page_free(page);
	return reply;
}
