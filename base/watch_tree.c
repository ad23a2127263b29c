#include "base/watch_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_LINKS = 40
};

/* What one path was when it was first read. Any change of that removes the node. */
struct node {
    struct watch_tree *tree;
    struct node *parent;
    char *path;
    /* The mode is 0 for what is absent. */
    mode_t mode;
    dev_t device;
    uid_t owner;
    char *target;
    enum os_reports reports;
    struct table children;
    struct readers of_entry;
    struct readers of_content;
    struct readers of_subdirectories;
    /* What the watch reports, as `enum os_change` bits, and the next node that shares it. */
    unsigned watched;
    struct mark *mark;
    struct node *next_of_mark;
};

/* The kernel's watch on one inode, which has a node for each of its paths. */
struct mark {
    int number;
    char *key;
    struct node *nodes;
    /* The file was opened, and a write through a mapping of it would bring no event. */
    bool may_have_writer;
    /* The update in which the directory was last found to tell names apart by their case. */
    size_t exact_in_update;
};

struct watch_tree {
    int changes;
    int mounts;
    size_t limit;
    bool has_run_out;
    size_t updates;
    struct node *root;
    struct table marks;
    /* The keys of the marks that may have a writer. */
    struct strings opened;
};

static void leave_mark(struct node *node)
{
    struct mark *mark = node->mark;
    struct node **link = &mark->nodes;
    while (*link != node)
        link = &(*link)->next_of_mark;
    *link = node->next_of_mark;
    if (mark->nodes)
        return;
    if (node->tree->changes >= 0)
        os_changes_remove(node->tree->changes, mark->number);
    table_remove(&node->tree->marks, mark->key);
    free(mark->key);
    free(mark);
}

static void free_node(void *data)
{
    struct node *node = data;
    table_clear(&node->children, free_node);
    readers_expire(&node->of_entry);
    readers_expire(&node->of_subdirectories);
    readers_expire(&node->of_content);
    if (node->mark)
        leave_mark(node);
    free(node->path);
    free(node->target);
    free(node);
}

static void remove_node(struct node *node)
{
    if (!node)
        return;
    if (node->parent)
        table_remove(&node->parent->children, path_name(node->path));
    else
        node->tree->root = NULL;
    free_node(node);
}

/* Takes `path`. Returns NULL if there is no telling what is there. */
static struct node *new_node(struct watch_tree *tree, struct node *parent, char *path)
{
    AUTO_FREE char *owned = path;
    struct stat status = {0};
    if (lstat(path, &status) != 0 && errno != ENOENT)
        return NULL;
    AUTO_FREE char *target = S_ISLNK(status.st_mode) ? file_link_target(AT_FDCWD, path) : NULL;
    if (S_ISLNK(status.st_mode) && !target)
        return NULL;
    struct node *node = xcalloc(1, sizeof(*node));
    *node = (struct node){tree,          parent,        take_text(&owned),           status.st_mode,
                          status.st_dev, status.st_uid, .target = take_text(&target)};
    bool is_as_parent = parent && (!node->mode || node->device == parent->device);
    node->reports = is_as_parent ? parent->reports : os_changes_reported(path);
    if (parent)
        table_add(&parent->children, path_name(path), node);
    return node;
}

static void suspect_writer(struct watch_tree *tree, struct mark *mark)
{
    if (!mark->may_have_writer)
        strings_add(&tree->opened, mark->key);
    mark->may_have_writer = true;
}

static struct mark *find_mark(const struct watch_tree *tree, int number)
{
    AUTO_FREE char *key = xformat("%d", number);
    return table_get(&tree->marks, key);
}

static void join_mark(struct node *node, int number)
{
    struct mark *mark = find_mark(node->tree, number);
    if (!mark) {
        mark = xcalloc(1, sizeof(*mark));
        *mark = (struct mark){number, .key = xformat("%d", number)};
        table_add(&node->tree->marks, mark->key, mark);
    }
    node->mark = mark;
    node->next_of_mark = mark->nodes;
    mark->nodes = node;
}

/* A file's owner can take the right to write away after mapping it. */
static bool could_be_mapped_unseen(const struct node *node)
{
    return node->reports != OS_REPORTS_ALL &&
           (node->owner == geteuid() || access(node->path, W_OK) == 0);
}

/* Returns false if the `changes` of the node could go untold. */
static bool watch(struct node *node, unsigned changes)
{
    struct watch_tree *tree = node->tree;
    if ((node->watched & changes) == changes)
        return true;
    tree->has_run_out = tree->has_run_out || tree->marks.count >= tree->limit;
    if (tree->has_run_out || node->reports == OS_REPORTS_NOTHING ||
        ((changes & OS_OPENED) && could_be_mapped_unseen(node)))
        return false;
    int number = os_changes_add(tree->changes, node->path, changes);
    if (number < 0) {
        tree->has_run_out = errno == ENOSPC;
        return false;
    }
    /* Another number means another file, of which an event is waiting. */
    if (!node->mark)
        join_mark(node, number);
    node->watched |= changes;
    if (changes & OS_OPENED)
        suspect_writer(tree, node->mark);
    return true;
}

static bool watch_directory(struct node *node)
{
    return watch(node, OS_ENTRIES | OS_ATTRIBUTES);
}

/* Returns what `name` leads to from the directory `node`, or NULL if that cannot be watched. */
static struct node *step(struct node *node, const char *name)
{
    if (text_equal(name, "."))
        return node;
    if (text_equal(name, ".."))
        return node->parent ? node->parent : node;
    if (!watch_directory(node))
        return NULL;
    struct node *child = table_get(&node->children, name);
    return child ? child : new_node(node->tree, node, path_join(node->path, name));
}

struct descent {
    struct read_set *reads;
    int links;
};

/*
 * Returns the node at which the kernel's lookup of `path` ends, or NULL. A node goes with its
 * parent, so the read set need only rest on the places where the way turns.
 */
static struct node *descend(struct descent *descent, struct node *node, const char *path,
                            bool follows_last)
{
    AUTO_FREE char *names = xstrdup(path);
    if (*path == '/')
        node = node->tree->root;
    for (char *rest = names; node && rest && S_ISDIR(node->mode);) {
        const char *name = strsep(&rest, "/");
        if (text_equal(name, ".."))
            readers_add(&node->of_entry, descent->reads);
        node = *name ? step(node, name) : node;
        if (!node || !node->target || (!rest && !follows_last))
            continue;
        readers_add(&node->of_entry, descent->reads);
        node = ++descent->links > MAX_LINKS ? NULL
                                            : descend(descent, node->parent, node->target, true);
    }
    return node;
}

static bool watch_end(struct node *node, bool with_content)
{
    if (S_ISREG(node->mode))
        return watch(node, OS_ATTRIBUTES | (with_content ? OS_WRITTEN | OS_OPENED | OS_SAVED : 0));
    return !S_ISDIR(node->mode) || !with_content || watch_directory(node);
}

void watch_tree_add(struct watch_tree *tree, const char *path, unsigned kind,
                    struct read_set *reads)
{
    if (!tree->root)
        tree->root = new_node(tree, NULL, xstrdup("/"));
    struct descent descent = {.reads = reads};
    bool with_content = kind & (READ_CONTENT | READ_SUBDIRECTORIES);
    struct node *node = tree->root ? descend(&descent, tree->root, path, kind & READ_TARGET) : NULL;
    if (!node || !watch_end(node, with_content))
        read_set_expire(reads);
    else if (kind & READ_SUBDIRECTORIES)
        readers_add(&node->of_subdirectories, reads);
    else
        readers_add(with_content ? &node->of_content : &node->of_entry, reads);
}

/* In a directory that folds case, an event may spell a name otherwise than its reader did. */
static bool folds_case(struct watch_tree *tree, struct mark *mark)
{
    if (mark->exact_in_update != tree->updates && os_folds_case(mark->nodes->path))
        return true;
    mark->exact_in_update = tree->updates;
    return false;
}

static void remove_nodes_of(struct watch_tree *tree, int number)
{
    for (struct mark *mark = NULL; (mark = find_mark(tree, number));)
        remove_node(mark->nodes);
}

/* A removal can take other nodes of the mark along, so the search then starts again. */
static void remove_children_of(struct watch_tree *tree, int number, const char *name)
{
    const struct mark *mark = find_mark(tree, number);
    for (struct node *node = mark->nodes; node;) {
        struct node *child = table_get(&node->children, name);
        remove_node(child);
        node = child ? mark->nodes : node->next_of_mark;
    }
}

static void on_change(void *data, int number, enum os_change change, const char *name)
{
    struct watch_tree *tree = data;
    struct mark *mark = find_mark(tree, number);
    if (number < 0)
        remove_node(tree->root);
    if (!mark || number < 0)
        return;
    if (change == OS_OPENED) {
        suspect_writer(tree, mark);
        return;
    }
    if (name ? folds_case(tree, mark) : change == OS_ATTRIBUTES) {
        remove_nodes_of(tree, number);
        return;
    }
    for (struct node *node = mark->nodes; node; node = node->next_of_mark) {
        if (change != OS_ATTRIBUTES)
            readers_expire(&node->of_content);
        if (change == OS_SUBDIRECTORIES)
            readers_expire(&node->of_subdirectories);
    }
    if (name)
        remove_children_of(tree, number, name);
}

/*
 * Events of opening cannot be counted, and that of closing may come long after the last write. So
 * the kernel is asked. dgc's own opening is an event too, which is read before the question.
 */
static void look_for_writer(struct watch_tree *tree, const char *key)
{
    struct mark *mark = table_get(&tree->marks, key);
    if (!mark)
        return;
    AUTO_CLOSE int fd =
        open(mark->nodes->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    os_changes_read(tree->changes, on_change, tree);
    mark = table_get(&tree->marks, key);
    if (!mark)
        return;
    mark->may_have_writer = false;
    if (fd >= 0 && !os_may_have_writer(fd, mark->nodes->path))
        return;
    suspect_writer(tree, mark);
    for (struct node *node = mark->nodes; node; node = node->next_of_mark)
        readers_expire(&node->of_content);
}

bool watch_tree_update(struct watch_tree *tree)
{
    struct pollfd sources[] = {{tree->changes, .events = POLLIN},
                               {tree->mounts, .events = POLLPRI}};
    tree->updates++;
    if (poll(sources, COUNT_OF(sources), 0) < 0 || sources[1].revents)
        remove_node(tree->root);
    if (sources[0].revents)
        os_changes_read(tree->changes, on_change, tree);
    AUTO(strings) opened = tree->opened;
    tree->opened = (struct strings){0};
    for (size_t i = 0; i < opened.count; i++)
        look_for_writer(tree, opened.items[i]);
    /* A writer that has just gone has left an event. */
    if (opened.count)
        os_changes_read(tree->changes, on_change, tree);
    return !tree->has_run_out;
}

struct watch_tree *watch_tree_open(size_t limit)
{
    AUTO_CLOSE int changes = os_changes_open();
    AUTO_CLOSE int mounts = os_mount_changes_open();
    if (changes < 0 || mounts < 0)
        return NULL;
    struct watch_tree *tree = xcalloc(1, sizeof(*tree));
    *tree = (struct watch_tree){take_fd(&changes), take_fd(&mounts), .limit = limit};
    return tree;
}

void watch_tree_close(struct watch_tree *tree)
{
    fd_close(&tree->changes);
    fd_close(&tree->mounts);
    remove_node(tree->root);
    table_release(&tree->marks);
    strings_release(&tree->opened);
    free(tree);
}
