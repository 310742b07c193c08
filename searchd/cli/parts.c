/* What the text of a page and its manual page have in common. */
#include "searchd/cli/parts.h"

#include "common/text.h"
#include "searchd/view_entry.h"

static const struct {
	enum yadeapi_kind kind;
	const char *heading;
} kinds[] = {
	{ YADEAPI_ATTRIBUTE, "Attributes" }, { YADEAPI_METHOD, "Methods" },
	{ YADEAPI_CLASS, "Classes" },        { YADEAPI_FUNCTION, "Functions" },
	{ YADEAPI_CONSTANT, "Constants" },
};

static const struct yadeapi_entry *
find_next(const struct yadeapi_list *members, struct member_walk *walk)
{
	for (; walk->kind < COUNT(kinds); walk->kind++, walk->next = 0) {
		while (walk->next < members->count) {
			const struct yadeapi_entry *member =
			    members->entries[walk->next++];

			if (member->kind == kinds[walk->kind].kind &&
			    member->owner != NULL)
				return member;
		}
	}
	return NULL;
}

bool
parts_next_member(const struct yadeapi_page *page, struct member_walk *walk)
{
	const struct yadeapi_entry *before = walk->member;
	const struct yadeapi_entry *member = find_next(&page->members, walk);

	if (member == NULL)
		return false;
	walk->member = member;
	walk->heading = kinds[walk->kind].heading;
	walk->inherited = !text_equal(member->owner, page->entry->id);
	walk->opens_kind = before == NULL || before->kind != member->kind;
	walk->opens_group =
	    walk->opens_kind || !text_equal(before->owner, member->owner);
	return true;
}

void
parts_join_flags(struct buf *list, const struct yadeapi_entry *entry)
{
	size_t start = list->length;

	for (unsigned bit = 0; view_flag_names[bit] != NULL; bit++)
		if (entry->flags & 1U << bit)
			buf_join(list, ", ", view_flag_names[bit]);
	for (size_t i = start; i < list->length; i++)
		if (list->data[i] == '_')
			list->data[i] = ' ';
}
