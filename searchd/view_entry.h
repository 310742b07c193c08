/* The pieces that the JSON views have in common. */
#ifndef SEARCHD_VIEW_ENTRY_H
#define SEARCHD_VIEW_ENTRY_H

#include "common/json.h"
#include "searchd/yadeapi.h"

/* {source, action, entries: [], summary: {yade_version}} */
cJSON *view_data(const struct yadeapi *api, const char *action);

/* Sets text, if not null, as one line of at most `limit` bytes. */
void view_set_short(cJSON *object, const char *key, const char *text,
                    size_t limit);

/* Sets the entry's type and default, within `limit` bytes, and its flags. */
void view_set_value(cJSON *object, const struct yadeapi_entry *entry,
                    size_t limit);

/* Sets the signature's first lines, within about `limit` bytes. */
void view_set_signature(cJSON *object, const struct yadeapi_entry *entry,
                        size_t limit);

/* Sets the ids of the first entries, within about `limit` bytes, if any. */
void view_set_ids(cJSON *object, const char *key,
                  const struct yadeapi_list *list, size_t limit);

/* The `category` of a hit or a page: engines, materials. */
const char *view_category_label(const struct yadeapi_entry *entry);

/* The names of the flags in a reply, by bit; ends with null. */
extern const char *const view_flag_names[];

#endif
