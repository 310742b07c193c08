/* Files that hold one JSON value. */
#include "common/jsonfile.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"

cJSON *
jsonfile_read(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name);
	struct buf text = { 0 };
	struct error ignored;
	cJSON *value = NULL;

	if (file_read(path, JSONFILE_LIMIT, &text, &ignored) == 0)
		value =
		    json_parse_python(buf_text(&text), text.length, &ignored);
	buf_release(&text);
	free(path);
	return value;
}

int
jsonfile_write(const char *directory, const char *name, const cJSON *value,
               struct error *error)
{
	char *path = xasprintf("%s/%s", directory, name);
	char *text = json_print(value);
	int status = file_write(path, text, strlen(text), 0600, error);

	free(text);
	free(path);
	return status;
}
