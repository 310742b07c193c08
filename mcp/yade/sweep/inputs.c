/* The input files of a sweep's rows. */
#include "mcp/yade/sweep/inputs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/path.h"
#include "mcp/yade/mirror.h"

/* A larger file is linked, unless the script names it and so may write it. */
#define LARGEST_COPY (256 << 10)

/* The copy's directories above the script's that hold nothing else are skipped.
 */
static size_t
empty_depth(const char *place, size_t root_length)
{
	size_t length = root_length;

	while (place[length] != '\0') {
		char *directory = xstrndup(place, length);
		struct strlist names = { 0 };

		file_list(directory, &names);
		size_t count = names.count;
		strlist_release(&names);
		free(directory);
		if (count > 1)
			break;
		length += 1 + strcspn(place + length + 1, "/");
	}
	return length;
}

int
inputs_take(const char *directory, const char *script, const char *names,
            cJSON *settings, struct error *error)
{
	const char *path = json_string(settings, "script_path");
	char *named = path_directory(path), *source = realpath(named, NULL);
	char *root = xasprintf("%s/inputs", directory),
	     *text = xasprintf("%s\n%s", script, names);
	struct mirror mirror = { .root = root };

	file_remove_tree(root);
	char *place = mirror_copy(&mirror, source ? source : named, text);
	char *copy = xasprintf("%s%s", place, strrchr(path, '/'));
	int status = file_make_directory(place, 0700, error) == 0
	                 ? file_write(copy, script, strlen(script), 0600, error)
	                 : -1;
	size_t top = empty_depth(place, strlen(root));

	/* Relative, so that the history can be moved. */
	json_set_format(settings, "inputs", "%.*s",
	                (int)(top - strlen(directory) - 1),
	                place + strlen(directory) + 1);
	json_set_string(settings, "script", copy + top + 1);
	json_set_number(settings, "left_out", (double)mirror.left_out);
	free(copy);
	free(place);
	free(text);
	free(root);
	free(source);
	free(named);
	return status;
}

typedef void visitor(const char *from, const char *to,
                     const struct stat *status, const char *script);

static void
walk(const char *from, const char *to, const char *script, visitor *visit)
{
	struct strlist names = { 0 };
	struct stat status;

	file_list(from, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *source = xasprintf("%s/%s", from, names.items[i]);
		char *target = xasprintf("%s/%s", to, names.items[i]);

		if (lstat(source, &status) == 0)
			visit(source, target, &status, script);
		free(target);
		free(source);
	}
	strlist_release(&names);
}

/* A copy keeps the time of its original, by which a change to it shows. */
static void
lay_out(const char *from, const char *to, const struct stat *status,
        const char *script)
{
	if (S_ISDIR(status->st_mode)) {
		inputs_lay_out(from, to, script);
	} else if (status->st_size > LARGEST_COPY &&
	           strstr(script, strrchr(from, '/') + 1) == NULL) {
		if (symlink(from, to) != 0)
			file_copy(from, to, status->st_mode);
	} else if (file_copy(from, to, status->st_mode)) {
		utimensat(
		    AT_FDCWD, to,
		    (struct timespec[]){ status->st_atim, status->st_mtim }, 0);
	}
}

void
inputs_lay_out(const char *from, const char *to, const char *script)
{
	mkdir(to, 0700);
	walk(from, to, script, lay_out);
}

static void
clear(const char *from, const char *to, const struct stat *status,
      const char *script)
{
	struct stat now;

	if (lstat(to, &now) != 0)
		return;
	if (S_ISDIR(status->st_mode) && S_ISDIR(now.st_mode)) {
		walk(from, to, script, clear);
		rmdir(to);
	} else if (S_ISLNK(now.st_mode) ||
	           (now.st_size == status->st_size &&
	            now.st_mtim.tv_sec == status->st_mtim.tv_sec &&
	            now.st_mtim.tv_nsec == status->st_mtim.tv_nsec)) {
		unlink(to);
	}
}

void
inputs_clear(const char *from, const char *to)
{
	walk(from, to, NULL, clear);
}
