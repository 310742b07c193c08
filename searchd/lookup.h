/*
 * Looking a name up as Python would: in the right case, and with no guess.
 * These lock the handle. The caller frees an entry with entry_free(); null
 * means that there is none.
 */
#ifndef SEARCHD_LOOKUP_H
#define SEARCHD_LOOKUP_H

#include "searchd/entry.h"

/* By id or alias. `renamed` tells whether the name is a former one. */
struct yadeapi_entry *lookup_name(struct yadeapi *api, const char *name,
                                  bool *renamed);

/* A member that the class declares or inherits. */
struct yadeapi_entry *lookup_member(struct yadeapi *api, const char *class,
                                    const char *name);

/*
 * A member of some subclass. Of its type and flags, only what all the members
 * of that name agree on is kept; if there are several, it has no signature.
 */
struct yadeapi_entry *lookup_below(struct yadeapi *api, const char *class,
                                   const char *name);

/* Whether the class is `ancestor` or derives from it. */
bool lookup_derives(struct yadeapi *api, const char *class,
                    const char *ancestor);

#endif
