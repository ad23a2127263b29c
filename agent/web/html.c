#include "agent/web/html.h"

#include <stdlib.h>
#include <string.h>

#include "agent/http/url.h"
#include "agent/web/html_tree.h"
#include "agent/web/markdown.h"
#include "base/file.h"
#include "base/text.h"

#define MAX_TREE (512 * MIB)

enum {
    MAX_PARSE_MS = 5000,
    /* Deeper elements give only their text, which bounds the recursion. */
    MAX_DEPTH = 256,
    MAX_COLUMN_SPAN = 50,
};

struct conversion {
    struct markdown out;
    /* Where relative links start. The conversion owns it. */
    char *base;
    int depth;
    /* The number of the list's next item, or -1 for bullets. */
    long next_item;
    int list_depth;
    /* How many rows of the table have been written. */
    size_t rows;
    bool in_table;
};

static void write_node(struct conversion *conversion, const GumboNode *node);

static bool is_text(const GumboNode *node)
{
    return node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE ||
           node->type == GUMBO_NODE_CDATA;
}

static GumboTag tag_of(const GumboNode *node)
{
    return node->type == GUMBO_NODE_ELEMENT ? node->v.element.tag : GUMBO_TAG_LAST;
}

/* Returns the value, borrowed, or NULL. */
static const char *attribute(const GumboNode *node, const char *name)
{
    const GumboAttribute *found = gumbo_get_attribute(&node->v.element.attributes, name);
    return found ? found->value : NULL;
}

static long number_attribute(const GumboNode *node, const char *name, long highest)
{
    const char *text = attribute(node, name);
    long number = text ? strtol(text, NULL, 10) : 1;
    return number >= 0 && number <= highest ? number : 1;
}

static bool is_shown(const GumboNode *node)
{
    switch (tag_of(node)) {
    case GUMBO_TAG_LAST:
    case GUMBO_TAG_SCRIPT:
    case GUMBO_TAG_STYLE:
    case GUMBO_TAG_SVG:
    case GUMBO_TAG_IFRAME:
    case GUMBO_TAG_NOEMBED:
    case GUMBO_TAG_NOFRAMES:
        return false;
    default:
        return true;
    }
}

/* Returns the shown node after `node` within `top`, in the order of the source, or NULL. */
static const GumboNode *next_within(const GumboNode *node, const GumboNode *top)
{
    if (is_shown(node) && node->v.element.children.length)
        return node->v.element.children.data[0];
    for (; node != top; node = node->parent) {
        const GumboVector *siblings = &node->parent->v.element.children;
        if (node->index_within_parent + 1 < siblings->length)
            return siblings->data[node->index_within_parent + 1];
    }
    return NULL;
}

/* The caller frees the result. Highlighters often put each line of code in a div. */
static char *plain_text(const GumboNode *top)
{
    struct buffer text = {0};
    for (const GumboNode *node = top; node; node = next_within(node, top)) {
        if (is_text(node))
            buffer_add_text(&text, node->v.text.text);
        else if (tag_of(node) == GUMBO_TAG_BR)
            buffer_add_char(&text, '\n');
        else if (tag_of(node) == GUMBO_TAG_DIV || tag_of(node) == GUMBO_TAG_P)
            buffer_end_line(&text);
    }
    return buffer_take(&text);
}

static void write_children(struct conversion *conversion, const GumboNode *node)
{
    const GumboVector *children = &node->v.element.children;
    for (unsigned i = 0; i < children->length && !markdown_is_full(&conversion->out); i++)
        write_node(conversion, children->data[i]);
}

static void write_span(struct conversion *conversion, const GumboNode *node, const char *before,
                       const char *after)
{
    size_t opened = markdown_open(&conversion->out, before);
    write_children(conversion, node);
    markdown_close(&conversion->out, opened, after);
}

static void write_heading(struct conversion *conversion, const GumboNode *node)
{
    AUTO_FREE char *mark = xformat("%.*s ", (int)(tag_of(node) - GUMBO_TAG_H1) + 1, "######");
    const char *before = conversion->out.one_line ? "" : mark;
    conversion->out.one_line++;
    write_span(conversion, node, before, "");
    conversion->out.one_line--;
}

/* Returns a target that is worth showing, which the caller frees, or NULL. */
static char *find_target(const struct conversion *conversion, const char *link)
{
    if (text_is_empty(link) || *link == '#')
        return NULL;
    /* A colon before any slash ends a scheme. */
    if (link[strcspn(link, ":/?#")] == ':' && strncasecmp(link, "http", strlen("http")) != 0)
        return text_after(link, "mailto:") ? text_first_line(link, KIB) : NULL;
    return url_resolve(conversion->base, link);
}

static void write_link(struct conversion *conversion, const GumboNode *node)
{
    AUTO_FREE char *target = find_target(conversion, attribute(node, "href"));
    if (!target) {
        write_children(conversion, node);
        return;
    }
    AUTO_FREE char *after = xformat("](%s)", target);
    conversion->out.one_line++;
    write_span(conversion, node, "[", after);
    conversion->out.one_line--;
}

static void write_image(struct conversion *conversion, const GumboNode *node)
{
    const char *description = attribute(node, "alt");
    size_t opened = markdown_open(&conversion->out, "[image: ");
    markdown_add_prose(&conversion->out, description ? description : "");
    markdown_close(&conversion->out, opened, "]");
}

/* Returns at least `least` backticks, and more than any run in `code`. The caller frees them. */
static char *make_fence(const char *code, size_t least)
{
    for (const char *run = strchr(code, '`'); run; run = strchr(run, '`')) {
        size_t length = strspn(run, "`");
        least = length < least ? least : length + 1;
        run += length;
    }
    return memset(xcalloc(least + 1, 1), '`', least);
}

static void write_code_span(struct conversion *conversion, const GumboNode *node)
{
    AUTO_FREE char *code = plain_text(node);
    AUTO_FREE char *fence = make_fence(code, 1);
    size_t opened = markdown_open(&conversion->out, fence);
    markdown_add_prose(&conversion->out, code);
    markdown_close(&conversion->out, opened, fence);
}

/* Returns the NAME of the first class language-NAME within `top`, or "". The caller frees it. */
static char *find_language(const GumboNode *top)
{
    for (const GumboNode *node = top; node; node = next_within(node, top)) {
        const char *classes = is_shown(node) ? attribute(node, "class") : NULL;
        const char *name = classes ? strstr(classes, "language-") : NULL;
        if (name) {
            name += strlen("language-");
            return xstrndup(name, strcspn(name, " \t\n`"));
        }
    }
    return xstrdup("");
}

static void write_code_block(struct conversion *conversion, const GumboNode *node)
{
    if (conversion->out.one_line) {
        write_code_span(conversion, node);
        return;
    }
    AUTO_FREE char *code = plain_text(node);
    AUTO_FREE char *fence = make_fence(code, 3);
    AUTO_FREE char *language = find_language(node);
    AUTO_FREE char *block = xformat("%s%s\n%s%s%s", fence, language, code,
                                    text_ends_with(code, "\n") ? "" : "\n", fence);
    if (*code)
        markdown_add_verbatim(&conversion->out, block);
}

static void write_indented(struct conversion *conversion, const GumboNode *node, const char *first,
                           const char *rest)
{
    markdown_indent(&conversion->out, first, rest);
    write_children(conversion, node);
    markdown_outdent(&conversion->out, rest);
}

static void write_list(struct conversion *conversion, const GumboNode *node)
{
    long outer_item = conversion->next_item;
    conversion->next_item =
        tag_of(node) == GUMBO_TAG_OL ? number_attribute(node, "start", INT32_MAX) : -1;
    conversion->list_depth++;
    write_children(conversion, node);
    conversion->list_depth--;
    conversion->next_item = outer_item;
}

static void write_item(struct conversion *conversion, const GumboNode *node)
{
    AUTO_FREE char *marker =
        conversion->next_item < 0 ? xstrdup("- ") : xformat("%ld. ", conversion->next_item++);
    AUTO_FREE char *indent = xformat("%*s", (int)strlen(marker), "");
    if (conversion->out.one_line)
        write_span(conversion, node, marker, "");
    else
        write_indented(conversion, node, marker, indent);
}

/* A table that holds headings or other tables lays out a page, and its cells are plain blocks. */
static bool holds_data(const GumboNode *table)
{
    for (const GumboNode *node = next_within(table, table); node; node = next_within(node, table)) {
        GumboTag tag = tag_of(node);
        if (tag == GUMBO_TAG_TABLE || tag == GUMBO_TAG_H1 || tag == GUMBO_TAG_H2)
            return false;
    }
    return true;
}

static void write_table(struct conversion *conversion, const GumboNode *node)
{
    conversion->in_table = !conversion->out.one_line && holds_data(node);
    conversion->rows = 0;
    write_children(conversion, node);
    conversion->in_table = false;
}

static void write_cell(struct conversion *conversion, const GumboNode *cell, struct buffer *row)
{
    struct markdown outer = conversion->out;
    conversion->out = (struct markdown){.one_line = 1};
    write_node(conversion, cell);
    buffer_add_char(row, ' ');
    for (const char *at = buffer_text(&conversion->out.text); *at; at++) {
        if (*at == '|')
            buffer_add_char(row, '\\');
        buffer_add_char(row, *at);
    }
    markdown_release(&conversion->out);
    conversion->out = outer;
}

static void write_row(struct conversion *conversion, const GumboNode *node)
{
    if (!conversion->in_table) {
        write_children(conversion, node);
        return;
    }
    AUTO(buffer) rule = {0};
    const GumboVector *cells = &node->v.element.children;
    for (unsigned i = 0; i < cells->length && !markdown_is_full(&conversion->out); i++) {
        const GumboNode *cell = cells->data[i];
        if (tag_of(cell) != GUMBO_TAG_TD && tag_of(cell) != GUMBO_TAG_TH)
            continue;
        AUTO(buffer) text = {0};
        buffer_add_text(&text, rule.length ? "" : "|");
        write_cell(conversion, cell, &text);
        long span = number_attribute(cell, "colspan", MAX_COLUMN_SPAN);
        do {
            buffer_add_text(&text, " |");
            buffer_add_text(&rule, "|---");
        } while (--span > 0);
        markdown_add_verbatim(&conversion->out, text.data);
    }
    if (rule.length && conversion->rows++ == 0) {
        buffer_add_char(&rule, '|');
        markdown_gap(&conversion->out, GAP_LINE);
        markdown_add_verbatim(&conversion->out, rule.data);
    }
}

static void change_base(struct conversion *conversion, const GumboNode *node)
{
    char *base = find_target(conversion, attribute(node, "href"));
    if (base)
        replace_text(&conversion->base, base);
}

static void write_quote(struct conversion *conversion, const GumboNode *node)
{
    write_indented(conversion, node, "> ", "> ");
}

/* An element has a writer of its own, or marks around its content, or neither. */
static const struct {
    void (*write)(struct conversion *conversion, const GumboNode *node);
    const char *before;
    const char *after;
} elements[GUMBO_TAG_LAST] = {
    [GUMBO_TAG_H1] = {.write = write_heading},
    [GUMBO_TAG_H2] = {.write = write_heading},
    [GUMBO_TAG_H3] = {.write = write_heading},
    [GUMBO_TAG_H4] = {.write = write_heading},
    [GUMBO_TAG_H5] = {.write = write_heading},
    [GUMBO_TAG_H6] = {.write = write_heading},
    [GUMBO_TAG_BASE] = {.write = change_base},
    [GUMBO_TAG_A] = {.write = write_link},
    [GUMBO_TAG_IMG] = {.write = write_image},
    [GUMBO_TAG_CODE] = {.write = write_code_span},
    [GUMBO_TAG_KBD] = {.write = write_code_span},
    [GUMBO_TAG_TT] = {.write = write_code_span},
    [GUMBO_TAG_PRE] = {.write = write_code_block},
    [GUMBO_TAG_BLOCKQUOTE] = {.write = write_quote},
    [GUMBO_TAG_UL] = {.write = write_list},
    [GUMBO_TAG_OL] = {.write = write_list},
    [GUMBO_TAG_LI] = {.write = write_item},
    [GUMBO_TAG_TABLE] = {.write = write_table},
    [GUMBO_TAG_TR] = {.write = write_row},
    [GUMBO_TAG_TITLE] = {NULL, "Title: ", ""},
    [GUMBO_TAG_B] = {NULL, "**", "**"},
    [GUMBO_TAG_STRONG] = {NULL, "**", "**"},
    [GUMBO_TAG_EM] = {NULL, "*", "*"},
    [GUMBO_TAG_DEL] = {NULL, "~~", "~~"},
    [GUMBO_TAG_S] = {NULL, "~~", "~~"},
    [GUMBO_TAG_SUP] = {NULL, "^", ""},
};

static void write_element(struct conversion *conversion, const GumboNode *node)
{
    GumboTag tag = tag_of(node);
    if (elements[tag].write)
        elements[tag].write(conversion, node);
    else if (elements[tag].before)
        write_span(conversion, node, elements[tag].before, elements[tag].after);
    else
        write_children(conversion, node);
}

static enum gap gap_around(const struct conversion *conversion, const GumboNode *node)
{
    static const char *const paragraphs[] = {"p",  "h1", "h2",    "h3",    "h4", "h5",
                                             "h6", "hr", "pre",   "table", "dl", "blockquote",
                                             "ul", "ol", "title", NULL};
    static const char *const lines[] = {
        "br",      "div",    "li",       "tr",     "td",         "th",      "dt",
        "dd",      "nav",    "main",     "header", "footer",     "section", "article",
        "aside",   "form",   "address",  "figure", "figcaption", "caption", "details",
        "summary", "center", "fieldset", "legend", "option",     NULL};
    const char *name = gumbo_normalized_tagname(tag_of(node));
    if (text_in(name, paragraphs))
        return conversion->list_depth ? GAP_LINE : GAP_PARAGRAPH;
    if (text_in(name, lines))
        return GAP_LINE;
    return tag_of(node) == GUMBO_TAG_BUTTON ? GAP_SPACE : GAP_NONE;
}

static void write_node(struct conversion *conversion, const GumboNode *node)
{
    if (is_text(node))
        markdown_add_prose(&conversion->out, node->v.text.text);
    if (!is_shown(node))
        return;
    enum gap gap = gap_around(conversion, node);
    markdown_gap(&conversion->out, gap);
    if (conversion->depth == MAX_DEPTH) {
        AUTO_FREE char *text = plain_text(node);
        markdown_add_prose(&conversion->out, text);
    } else {
        conversion->depth++;
        write_element(conversion, node);
        conversion->depth--;
    }
    markdown_gap(&conversion->out, gap);
}

static void conversion_release(struct conversion *conversion)
{
    markdown_release(&conversion->out);
    free_pointer(&conversion->base);
}

bool html_to_markdown(const struct buffer *html, const char *url, struct buffer *out,
                      struct error *error)
{
    AUTO(html_tree) tree = {.max_ms = MAX_PARSE_MS, .max_bytes = MAX_TREE};
    if (!html_tree_parse(&tree, html, error))
        return false;
    AUTO(conversion) conversion = {.base = xstrdup(url), .next_item = -1};
    write_node(&conversion, tree.root);
    if (markdown_is_full(&conversion.out))
        return error_set(error, "its text is over the limit of 32 MiB");
    buffer_add_text(out, buffer_text(&conversion.out.text));
    return true;
}
