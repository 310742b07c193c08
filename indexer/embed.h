/* The embedded interpreter, with YADE loaded into it. */
#ifndef INDEXER_EMBED_H
#define INDEXER_EMBED_H

#include "indexer/py.h"

#include "common/launcher.h"
#include "indexer/model.h"

/* Fails unless the launcher's Python is the version that we link. */
int embed_check(const struct launcher *launcher, struct error *error);

/*
 * Imports YADE and records its version and features. It changes the process's
 * environment and directory for good. The message of a failure is a predicate.
 */
int embed_start(const struct launcher *launcher, struct model *model,
                struct error *error);

/*
 * Imports a compiled module, "_log" or "qt._GLViewer", once a child process
 * has survived doing so. The __init__.py of its package is not run.
 */
PyObject *embed_import(const char *directory, const char *name,
                       struct error *error);

#endif
