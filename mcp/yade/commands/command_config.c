/* yade-mcp config: the text that registers this program with an MCP client. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "common/launcher.h"
#include "common/path.h"
#include "common/strlist.h"
#include "common/text.h"
#include "common/utf8.h"
#include "mcp/yade/commands/commands.h"
#include "mcp/yade/commands/options.h"
#include "mcp/yade/launch/needs.h"

#define NAME "yade"
#define RUN_IT "Run this in a shell, then restart the client:"
#define WORKSPACE "${workspaceFolder}"

enum form {
	FORM_WORDS,       /* PREFIX PROGRAM OPTIONS */
	FORM_PARTED,      /* PREFIX PROGRAM -- OPTIONS */
	FORM_JSON_WORD,   /* PREFIX '{"name": ...}' */
	FORM_MCP_SERVERS, /* {"mcpServers": ...} */
	FORM_OPENCODE
};

struct client {
	const char *name;
	const char *spellings; /* as fold() leaves them, each between spaces */
	enum form form;
	/* Its command: PREFIX [FLAG NAME=VALUE]... INFIX */
	const char *prefix, *flag, *infix;
	const char *place;
	/* Its name for the open project, if it starts servers elsewhere. */
	const char *project;
};

static const struct client clients[] = {
	{ "claude-code", " claudecode claude ", FORM_WORDS,
	  "claude mcp add -s user " NAME, "-e", " --", RUN_IT, NULL },
	{ "claude-desktop", " claudedesktop ", FORM_MCP_SERVERS, NULL, NULL,
	  NULL,
	  "Merge this into claude_desktop_config.json (Settings, Developer, "
	  "Edit Config), then restart Claude Desktop:",
	  NULL },
	{ "codex", " codex openaicodex ", FORM_WORDS, "codex mcp add " NAME,
	  "--env", " --", RUN_IT, NULL },
	{ "gemini", " gemini googlegemini ", FORM_PARTED, "gemini mcp add",
	  "-e", " -s user " NAME, RUN_IT, NULL },
	{ "copilot", " copilot githubcopilot ", FORM_WORDS,
	  "copilot mcp add " NAME, "--env", " --", RUN_IT, NULL },
	{ "opencode", " opencode ", FORM_OPENCODE, NULL, NULL, NULL,
	  "Merge this into ~/.config/opencode/opencode.json, then restart "
	  "OpenCode:",
	  NULL },
	{ "cursor", " cursor ", FORM_MCP_SERVERS, NULL, NULL, NULL,
	  "Merge this into ~/.cursor/mcp.json, then restart Cursor:",
	  WORKSPACE },
	{ "cline", " cline ", FORM_MCP_SERVERS, NULL, NULL, NULL,
	  "Merge this into cline_mcp_settings.json (MCP Servers, Configure):",
	  NULL },
	{ "vscode", " vscode code visualstudiocode ", FORM_JSON_WORD,
	  "code --add-mcp", NULL, NULL, RUN_IT, WORKSPACE },
};

static int
list_clients(void)
{
	puts("Usage: yade-mcp config CLIENT [SERVER-OPTION]...\n"
	     "Print the command or the JSON that registers this program with a "
	     "client.\n"
	     "Nothing is changed. CLIENT is one of:\n");
	for (size_t i = 0; i < COUNT(clients); i++)
		printf("  %s\n", clients[i].name);
	return cli_finish(0);
}

/* "Gemini-CLI" becomes " gemini ". The caller owns the result. */
static char *
fold(const char *name)
{
	struct buf folded = { 0 };

	buf_putc(&folded, ' ');
	for (; *name != '\0'; name++)
		if (strchr(" -_.", *name) == NULL)
			buf_putc(&folded, to_lower(*name));
	if (text_ends(buf_text(&folded), "cli"))
		buf_truncate(&folded, folded.length - strlen("cli"));
	buf_putc(&folded, ' ');
	return buf_detach(&folded);
}

static const struct client *
find_client(const char *name, struct error *error)
{
	const struct client *found = NULL;
	struct buf names = { 0 };
	char *folded = fold(name);

	for (size_t i = 0; i < COUNT(clients); i++) {
		if (strstr(clients[i].spellings, folded) != NULL)
			found = &clients[i];
		buf_join(&names, ", ", clients[i].name);
	}
	if (found == NULL)
		error_format(error, "invalid_arguments",
		             "\"%.100s\" is not a client; begin with one of %s",
		             name, buf_text(&names));
	buf_release(&names);
	free(folded);
	return found;
}

/*
 * The option that `word` spells or abbreviates, if its value is a file.
 * `value` is null unless the word holds that too.
 */
static const char *
file_option(const char *word, const char **value)
{
	static const char *const names[] = { "--yade", "--db", "--directory",
		                             "--bridge-token-file" };
	size_t length = strcspn(word, "=");

	if (text_starts(word, "-y")) {
		*value = word[2] != '\0' ? word + 2 : NULL;
		return "--yade";
	}
	*value = word[length] == '=' ? word + length + 1 : NULL;
	for (size_t i = 0; length > 2 && i < COUNT(names); i++)
		if (strncmp(word, names[i], length) == 0)
			return names[i];
	return NULL;
}

/*
 * Adds options that options_read() has accepted. Files are named from the
 * root, as the client has a working directory and a PATH of its own.
 */
static int
add_options(struct strlist *command, char **words, struct error *error)
{
	for (; *words != NULL; words++) {
		const char *value, *option = file_option(*words, &value);
		struct launcher launcher;

		if (text_equal(*words, "--"))
			continue;
		strlist_add(command, option ? option : *words);
		if (option == NULL)
			continue;
		if (value == NULL)
			value = *++words;
		if (!text_equal(option, "--yade")) {
			strlist_take(command, text_starts(value, "${")
			                          ? xstrdup(value)
			                          : path_absolute(value));
			continue;
		}
		if (launcher_find(value, &launcher, error) != 0)
			return -1;
		strlist_add(command, launcher.path);
		launcher_release(&launcher);
	}
	return 0;
}

/* Clients keep the words in JSON or TOML, and users copy them off a screen. */
static int
check_words(const struct strlist *command, struct error *error)
{
	int status = 0;

	for (size_t i = 0; i < command->count && status == 0; i++) {
		const char *word = command->items[i];
		struct buf shown = { 0 };

		utf8_printable(&shown, word);
		if (!text_equal(word, buf_text(&shown)))
			status = error_set(error, "invalid_arguments",
			                   "%s has a control character or is "
			                   "not UTF-8; rename it",
			                   word);
		else if (strpbrk(word, "${") != NULL)
			cli_warn("some clients expand $ and { in their "
			         "settings; if this one does, write this "
			         "without them: %s",
			         word);
		buf_release(&shown);
	}
	return status;
}

static void
print_word(const char *word)
{
	struct buf quoted = { 0 };

	buf_shell_word(&quoted, word);
	printf(" %s", buf_text(&quoted));
	buf_release(&quoted);
}

/* The caller owns the result. */
static char *
json_text(enum form form, const struct strlist *command,
          const struct strlist *variables)
{
	cJSON *root = json_object(), *server = root;

	if (form == FORM_JSON_WORD) {
		json_set_string(server, "name", NAME);
	} else {
		const char *key = form == FORM_OPENCODE ? "mcp" : "mcpServers";

		server = json_set(json_set(root, key, json_object()), NAME,
		                  json_object());
	}
	if (form == FORM_OPENCODE) {
		json_set_string(server, "type", "local");
		json_set_strings(server, "command", command->items,
		                 command->count);
	} else {
		json_set_string(server, "command", command->items[0]);
		json_set_strings(server, "args", command->items + 1,
		                 command->count - 1);
	}
	cJSON *environment =
	    variables->count == 0
	        ? NULL
	        : json_set(server,
	                   form == FORM_OPENCODE ? "environment" : "env",
	                   json_object());
	for (size_t i = 0; i < variables->count; i++) {
		const char *value = strchr(variables->items[i], '=');
		char *name = xstrndup(variables->items[i],
		                      (size_t)(value - variables->items[i]));

		json_set_string(environment, name, value + 1);
		free(name);
	}
	char *text = json_print(root);
	cJSON_Delete(root);
	return text;
}

static void
print_registration(const struct client *client, const struct strlist *command,
                   const struct strlist *variables)
{
	fprintf(stderr, "%s\n", client->place);
	if (client->prefix != NULL)
		fputs(client->prefix, stdout);
	if (client->form == FORM_WORDS || client->form == FORM_PARTED) {
		for (size_t i = 0; i < variables->count; i++) {
			print_word(client->flag);
			print_word(variables->items[i]);
		}
		fputs(client->infix, stdout);
		for (size_t i = 0; i < command->count; i++) {
			if (i == 1 && client->form == FORM_PARTED)
				print_word("--");
			print_word(command->items[i]);
		}
	} else {
		char *text = json_text(client->form, command, variables);

		if (client->form == FORM_JSON_WORD)
			print_word(text);
		else
			fputs(text, stdout);
		free(text);
	}
	putchar('\n');
}

int
command_config(int argc, char **argv)
{
	struct strlist command = { 0 }, variables = { 0 };
	struct settings settings;
	struct error error;

	if (argc < 2 || options_ask_for_help(argc, argv))
		return list_clients();
	const struct client *client = find_client(argv[1], &error);
	if (client == NULL)
		cli_misuse("%s", error.message);
	options_read(argc - 1, argv + 1, &settings);
	if (settings.http)
		cli_misuse(
		    "config registers a server that the client starts; for "
		    "--transport http, start it yourself and give the client "
		    "its URL");

	strlist_take(&command, path_self());
	needs_list(settings.yade, &variables);
	bool good = add_options(&command, argv + 2, &error) == 0 &&
	            check_words(&command, &error) == 0 &&
	            check_words(&variables, &error) == 0;
	if (good && client->project != NULL && settings.directory == NULL) {
		strlist_add(&command, "--directory");
		strlist_add(&command, client->project);
	}
	if (good)
		print_registration(client, &command, &variables);
	else
		cli_warn("%s", error.message);
	strlist_release(&variables);
	strlist_release(&command);
	return cli_finish(good ? 0 : CLI_TROUBLE);
}
