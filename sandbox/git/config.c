#include "sandbox/git/config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/variables.h"

#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"

enum {
    MAX_INCLUDE_DEPTH = 10,
    MAX_FILES = 256,
};

struct parser {
    struct git_config *config;
    const char *text;
    const char *at;
    const char *origin;
    int depth;
    struct buffer section;
};

static bool read_file(struct git_config *config, const char *path, int depth, struct error *error);

static void add_lowered(struct parser *parser, struct buffer *out, const char *characters)
{
    while (*parser->at && strchr(characters, *parser->at))
        buffer_add_char(out, text_lower(*parser->at++));
}

static void parse_section(struct parser *parser)
{
    buffer_resize(&parser->section, 0);
    parser->at++;
    add_lowered(parser, &parser->section, KEY_CHARACTERS ".");
    parser->at += strspn(parser->at, " \t");
    if (*parser->at == '"') {
        buffer_add_char(&parser->section, '.');
        for (parser->at++; *parser->at && !strchr("\"\n", *parser->at); parser->at++) {
            if (parser->at[0] == '\\' && parser->at[1])
                parser->at++;
            buffer_add_char(&parser->section, *parser->at);
        }
    }
    parser->at += strcspn(parser->at, "]\n");
    parser->at += *parser->at == ']';
}

static void parse_escape(struct parser *parser, struct buffer *value)
{
    static const char escapes[] = "ntb";
    parser->at += text_after(parser->at, "\r\n") != NULL;
    if (!*parser->at)
        return;
    char character = *parser->at++;
    const char *known = strchr(escapes, character);
    if (known)
        buffer_add_char(value, "\n\t\b"[known - escapes]);
    else if (character != '\n')
        buffer_add_char(value, character);
}

static char *parse_value(struct parser *parser)
{
    struct buffer value = {0};
    size_t without_trailing_blanks = 0;
    bool quoted = false;
    while (*parser->at && *parser->at != '\n' && (quoted || !strchr("#;", *parser->at))) {
        char character = *parser->at++;
        if (!quoted && strchr(" \t\r", character)) {
            buffer_add(&value, &character, value.length ? 1 : 0);
            continue;
        }
        if (character == '"')
            quoted = !quoted;
        else if (character == '\\')
            parse_escape(parser, &value);
        else
            buffer_add_char(&value, character);
        without_trailing_blanks = value.length;
    }
    buffer_resize(&value, without_trailing_blanks);
    return buffer_take(&value);
}

static bool is_followed_include(const struct parser *parser, const char *key)
{
    const struct git_config *config = parser->config;
    const char *rest = text_after(key, "includeif.");
    if (!rest || !text_ends_with(rest, ".path"))
        return text_equal(key, "include.path");
    AUTO_FREE char *condition = xstrndup(rest, strlen(rest) - strlen(".path"));
    return !config->condition ||
           config->condition(config->condition_data, condition, parser->origin);
}

const char *git_path_value(const char *value)
{
    const char *path = text_after(value, ":(optional)");
    return path ? path : value;
}

static bool parse_setting(struct parser *parser, struct error *error)
{
    struct git_config *config = parser->config;
    struct buffer key = {0};
    size_t start = (size_t)(parser->at - parser->text);
    buffer_format(&key, "%s.", buffer_text(&parser->section));
    add_lowered(parser, &key, KEY_CHARACTERS);
    parser->at += strspn(parser->at, " \t");
    bool has_value = *parser->at == '=';
    parser->at += has_value;
    struct git_setting setting = {buffer_take(&key),
                                  has_value ? parse_value(parser) : xstrdup("true"), parser->origin,
                                  .start = start};
    const char *line_end = parser->at + strcspn(parser->at, "\n");
    setting.end = (size_t)(line_end - parser->text) + (*line_end == '\n');
    config->settings = array_grow(config->settings, config->count, sizeof(setting));
    config->settings[config->count++] = setting;

    if (!*setting.value || config->skips_includes || !is_followed_include(parser, setting.key))
        return true;
    AUTO_FREE char *directory = path_parent(parser->origin);
    AUTO_FREE char *included = path_expand(git_path_value(setting.value), directory, config->home);
    return read_file(config, included, parser->depth + 1, error);
}

static bool parse(struct parser *parser, struct error *error)
{
    bool complete = true;
    while (*parser->at) {
        if (*parser->at == '[')
            parse_section(parser);
        else if (strchr("#;", *parser->at))
            parser->at += strcspn(parser->at, "\n");
        else if (strchr(KEY_CHARACTERS, *parser->at))
            complete = parse_setting(parser, error) && complete;
        else
            parser->at++;
    }
    return complete;
}

/* Parses the `content` of the file that was last added to `config->files`. */
static bool parse_content(struct git_config *config, struct buffer *content, int depth,
                          struct error *error)
{
    /* Git reads on after a NUL, so one must not end the text here. */
    for (size_t i = 0; i < content->length; i++) {
        if (!content->data[i])
            content->data[i] = '\1';
    }
    const char *text = buffer_text(content);
    struct parser parser = {config, text, text, config->files.items[config->files.count - 1],
                            .depth = depth};
    bool parsed = parse(&parser, error);
    buffer_release(&parser.section);
    return parsed;
}

static bool read_file(struct git_config *config, const char *path, int depth, struct error *error)
{
    if (depth > MAX_INCLUDE_DEPTH || config->files.count == MAX_FILES)
        return error_set(error, "git's configuration includes too many files, at %s", path);
    strings_add(&config->files, path);
    AUTO(buffer) content = {0};
    AUTO(error) cause = {0};
    if (!file_read(path, GIT_MAX_CONFIG_SIZE, &content, &cause)) {
        bool empty = file_is_missing(errno) || text_equal(path, "/dev/null");
        return empty || error_set(error, "%s", cause.message);
    }
    return parse_content(config, &content, depth, error);
}

bool git_config_parse(struct git_config *config, const struct buffer *text, const char *path,
                      struct error *error)
{
    AUTO(buffer) content = {0};
    buffer_add(&content, buffer_text(text), text->length);
    strings_add(&config->files, path);
    return parse_content(config, &content, 0, error);
}

bool git_config_read(struct git_config *config, const char *path, struct error *error)
{
    return read_file(config, path, 0, error);
}

char *git_user_file(const struct host *host, const char *name)
{
    const char *base = variables_get_filled(&host->environment, "XDG_CONFIG_HOME");
    if (base && base[0] == '/')
        return xformat("%s/git/%s", base, name);
    return xformat("%s/.config/git/%s", host->home, name);
}

void git_config_read_user(struct git_config *config, const struct host *host)
{
    const char *system = variables_get_filled(&host->environment, "GIT_CONFIG_SYSTEM");
    const char *global = variables_get_filled(&host->environment, "GIT_CONFIG_GLOBAL");
    AUTO(strings) paths = {0};
    strings_add(&paths, system ? system : "/etc/gitconfig");
    if (!global)
        strings_push(&paths, git_user_file(host, "config"));
    strings_add(&paths, global ? global : "~/.gitconfig");
    for (size_t i = 0; i < paths.count; i++) {
        AUTO_FREE char *path = path_expand(paths.items[i], host->directory, host->home);
        /* Git passes over a file of the user's that it cannot read, too. */
        git_config_read(config, path, NULL);
    }
}

const struct git_setting *git_config_find(const struct git_config *config, const char *key)
{
    for (size_t i = config->count; i-- > 0;) {
        if (text_equal(config->settings[i].key, key))
            return &config->settings[i];
    }
    return NULL;
}

size_t git_config_hash_size(const struct git_config *config)
{
    const struct git_setting *format = git_config_find(config, "extensions.objectformat");
    bool has_extensions = git_config_find(config, "core.repositoryformatversion") != NULL;
    return has_extensions && format && text_equal(format->value, "sha256") ? GIT_SHA256_SIZE
                                                                           : GIT_SHA1_SIZE;
}

void git_config_release(struct git_config *config)
{
    for (size_t i = 0; i < config->count; i++) {
        free(config->settings[i].key);
        free(config->settings[i].value);
    }
    free_pointer(&config->settings);
    config->count = 0;
    strings_release(&config->files);
}

bool git_key_is_well_formed(const char *key)
{
    const char *variable = strrchr(key, '.');
    return variable && *key != '.' && variable[1] >= 'a' && variable[1] <= 'z';
}

static void add_quoted(struct buffer *out, const char *text, size_t length)
{
    buffer_add_char(out, '"');
    for (size_t i = 0; i < length; i++) {
        if (strchr("\"\\\n", text[i]))
            buffer_add_char(out, '\\');
        buffer_add(out, text[i] == '\n' ? "n" : &text[i], 1);
    }
    buffer_add_char(out, '"');
}

void git_config_add_header(struct buffer *out, const char *key)
{
    const char *first_dot = strchr(key, '.');
    const char *last_dot = strrchr(key, '.');
    buffer_format(out, "[%.*s", (int)(first_dot - key), key);
    if (last_dot != first_dot) {
        buffer_add_char(out, ' ');
        add_quoted(out, first_dot + 1, (size_t)(last_dot - first_dot - 1));
    }
    buffer_add_text(out, "]\n");
}

/* Tools that search a config file for a URL do not expect quotes that git would leave out. */
void git_config_add_line(struct buffer *out, const char *key, const char *value)
{
    buffer_format(out, "\t%s = ", strrchr(key, '.') + 1);
    if (*value && !value[strspn(value, KEY_CHARACTERS "._~@:/+*%")])
        buffer_add_text(out, value);
    else
        add_quoted(out, value, strlen(value));
    buffer_add_char(out, '\n');
}

void git_config_add_text(struct buffer *out, const char *key, const char *value)
{
    git_config_add_header(out, key);
    git_config_add_line(out, key, value);
}
