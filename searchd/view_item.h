/* The items that a page's JSON lists. The caller owns the results. */
#ifndef SEARCHD_VIEW_ITEM_H
#define SEARCHD_VIEW_ITEM_H

#include "common/json.h"
#include "searchd/yadeapi.h"

/* Whether the entry has others below it in the tree. */
bool view_is_branch(const struct yadeapi_entry *entry);

/* A line of a listing, with the given entry_type. */
cJSON *view_line(const struct yadeapi_entry *entry, const char *entry_type);

/* A line of the root's listing. */
cJSON *view_category(struct yadeapi *api, const struct yadeapi_entry *category);

/* A member of `owner`, with its whole text or, if `brief`, its summary. */
cJSON *view_member(const struct yadeapi_entry *member,
                   const struct yadeapi_entry *owner, bool brief);

/* Sets what the corpus, the manual and the examples add to a page. */
void view_set_guidance(cJSON *doc, const struct yadeapi_page *page);

/* Sets `args` and `returns` from the first overload. */
void view_set_arguments(cJSON *object, const struct yadeapi_entry *entry);

/* Sets the names of the branches among the entries, or of the leaves. */
void view_set_names(cJSON *object, const char *key,
                    const struct yadeapi_list *list, bool branches);

#endif
