#include "worktree/objects.h"

#include <fcntl.h>
#include <git2.h>
#include <git2/sys/odb_backend.h>
#include <sqlite3.h>
#include <string.h>

#include "base/directory.h"
#include "base/path.h"
#include "base/text.h"
#include "worktree/library.h"

enum {
    FORMAT_VERSION = 1,
    /* Only another program that reads the file, such as a backup, can make dgc wait. */
    BUSY_TIMEOUT_MS = 5000,
};

/* The cache holds the index of the largest project, which is written in no order. */
static const char settings[] = "PRAGMA cache_size = -16384; PRAGMA secure_delete = OFF;"
                               "PRAGMA locking_mode = EXCLUSIVE";
static const char schema[] = "PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL; BEGIN;"
                             "CREATE TABLE objects (hash BLOB NOT NULL UNIQUE, zstd BLOB NOT NULL);"
                             "PRAGMA user_version = 1; COMMIT";

static bool fail_as_damaged(const struct objects *objects, struct error *error)
{
    AUTO_FREE char *store = path_parent(objects->directory);
    return error_set(error, "the checkpoint store is damaged. Delete %s to start a new one", store);
}

static bool fail(const struct objects *objects, const char *act, struct error *error)
{
    int code = sqlite3_errcode(objects->database);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return fail_as_damaged(objects, error);
    int cause = code == SQLITE_IOERR ? sqlite3_system_errno(objects->database) : 0;
    return error_set(error, "cannot %s the checkpoint store: %s", act,
                     cause ? strerror(cause) : sqlite3_errmsg(objects->database));
}

static bool execute(const struct objects *objects, const char *sql)
{
    return sqlite3_exec(objects->database, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool prepare(const struct objects *objects, const char *sql, sqlite3_stmt **statement)
{
    return sqlite3_prepare_v2(objects->database, sql, -1, statement, NULL) == SQLITE_OK;
}

/* Returns 0 for a file that is still empty, and -1 on failure. */
static int read_format_version(const struct objects *objects)
{
    sqlite3_stmt *query = NULL;
    bool read =
        prepare(objects, "PRAGMA user_version", &query) && sqlite3_step(query) == SQLITE_ROW;
    int version = read ? sqlite3_column_int(query, 0) : -1;
    sqlite3_finalize(query);
    return version;
}

static bool connect_to(struct objects *objects, const char *file, struct error *error)
{
    /* SQLite would make the file readable for everyone. */
    AUTO_CLOSE int made = open(file, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (made < 0)
        return error_system(error, "cannot open %s", file);
    fd_close(&made);
    if (sqlite3_open_v2(file, &objects->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK)
        return fail(objects, "open", error);
    sqlite3_busy_timeout(objects->database, BUSY_TIMEOUT_MS);
    int version = read_format_version(objects);
    if (version > FORMAT_VERSION)
        return error_set(error, "%s is in a format that this dgc does not know. Upgrade dgc", file);
    return (version >= 0 && (version || execute(objects, schema)) && execute(objects, settings) &&
            prepare(objects, "INSERT OR IGNORE INTO objects VALUES (?, ?)", &objects->insert) &&
            prepare(objects, "SELECT zstd FROM objects WHERE hash = ?", &objects->select)) ||
           fail(objects, "open", error);
}

/* Closing takes back what was not committed. */
static void close_database(struct objects *objects)
{
    sqlite3_finalize(objects->insert);
    sqlite3_finalize(objects->select);
    sqlite3_close(objects->database);
    objects->insert = objects->select = NULL;
    objects->database = NULL;
}

static bool open_database(struct objects *objects, struct error *error)
{
    if (objects->database)
        return true;
    AUTO_FREE char *file = xformat("%s.db", objects->directory);
    if (library_start(error) && connect_to(objects, file, error))
        return true;
    close_database(objects);
    return false;
}

/* After a failed write SQLite may leave the repair to the next reader, and so keep the space. */
static void take_back_writes(struct objects *objects)
{
    close_database(objects);
    open_database(objects, NULL);
}

/* The hash is that of a git blob, so that it compares with those in the snapshots of any dgc. */
static git_oid hash_of(const struct buffer *bytes)
{
    git_oid id = {0};
    git_odb_hash(&id, buffer_text(bytes), bytes->length, GIT_OBJECT_BLOB);
    return id;
}

static bool insert(struct objects *objects, const git_oid *id, const struct buffer *bytes,
                   struct error *error)
{
    AUTO(buffer) frame = {0};
    compression_pack(&objects->compression, bytes, &frame);
    sqlite3_bind_blob(objects->insert, 1, id->id, sizeof(id->id), SQLITE_STATIC);
    sqlite3_bind_blob64(objects->insert, 2, frame.data, frame.length, SQLITE_STATIC);
    bool inserted = ((!sqlite3_get_autocommit(objects->database) || execute(objects, "BEGIN")) &&
                     sqlite3_step(objects->insert) == SQLITE_DONE) ||
                    fail(objects, "write to", error);
    sqlite3_reset(objects->insert);
    if (!inserted) {
        objects->lost_writes = true;
        take_back_writes(objects);
    }
    return inserted;
}

char *objects_hash(const struct buffer *bytes)
{
    const git_oid id = hash_of(bytes);
    return xstrdup(git_oid_tostr_s(&id));
}

bool objects_put_hashed(struct objects *objects, const char *hash, const struct buffer *bytes,
                        struct error *error)
{
    git_oid id;
    if (!open_database(objects, error))
        return false;
    if (git_oid_fromstrp(&id, hash) != 0)
        return library_fail(error, "cannot write to the checkpoint store");
    return insert(objects, &id, bytes, error);
}

char *objects_put(struct objects *objects, const struct buffer *bytes, struct error *error)
{
    if (!open_database(objects, error))
        return NULL;
    AUTO_FREE char *hash = objects_hash(bytes);
    return objects_put_hashed(objects, hash, bytes, error) ? take_text(&hash) : NULL;
}

bool objects_commit(struct objects *objects, struct error *error)
{
    if (objects->lost_writes)
        error_set(error, "a write to the checkpoint store has failed");
    else if (!objects->database || sqlite3_get_autocommit(objects->database) ||
             execute(objects, "COMMIT"))
        return true;
    else
        fail(objects, "write to", error);
    objects->lost_writes = false;
    take_back_writes(objects);
    return false;
}

static bool open_loose(struct objects *objects)
{
    git_odb_backend *backend = NULL;
    return objects->loose ||
           (git_odb_new(&objects->loose) == 0 &&
            git_odb_backend_loose(&backend, objects->directory, -1, 0, 0, 0) == 0 &&
            git_odb_add_backend(objects->loose, backend, 1) == 0);
}

static bool read_loose(struct objects *objects, const git_oid *id, struct buffer *out,
                       struct error *error)
{
    git_odb_object *object = NULL;
    int status = open_loose(objects) ? git_odb_read(&object, objects->loose, id) : GIT_ERROR;
    if (status == GIT_ENOTFOUND)
        return fail_as_damaged(objects, error);
    if (status != 0)
        return library_fail(error, "cannot read the checkpoint store");
    buffer_add(out, git_odb_object_data(object), git_odb_object_size(object));
    git_odb_object_free(object);
    return true;
}

static bool read_row(struct objects *objects, const git_oid *id, struct buffer *out,
                     struct error *error)
{
    const void *frame = sqlite3_column_blob(objects->select, 0);
    size_t length = (size_t)sqlite3_column_bytes(objects->select, 0);
    if (!compression_unpack(&objects->compression, frame, length, MAX_VERSION, out))
        return fail_as_damaged(objects, error);
    const git_oid actual = hash_of(out);
    return git_oid_equal(&actual, id) || fail_as_damaged(objects, error);
}

static bool read_object(struct objects *objects, const char *hash, struct buffer *out,
                        struct error *error)
{
    git_oid id;
    if (!open_database(objects, error))
        return false;
    if (git_oid_fromstrp(&id, hash) != 0)
        return fail_as_damaged(objects, error);
    sqlite3_bind_blob(objects->select, 1, id.id, sizeof(id.id), SQLITE_STATIC);
    int status = sqlite3_step(objects->select);
    bool read = status == SQLITE_ROW    ? read_row(objects, &id, out, error)
                : status == SQLITE_DONE ? read_loose(objects, &id, out, error)
                                        : fail(objects, "read", error);
    sqlite3_reset(objects->select);
    return read;
}

bool objects_get(struct objects *objects, const struct entry *entry, struct version *version,
                 struct error *error)
{
    if (!entry)
        return true;
    version->mode = version_mode(entry->mode);
    return read_object(objects, entry->hash, &version->bytes, error) ||
           error_wrap(error, "%s", entry->path);
}

struct sweep {
    struct objects *objects;
    const struct table *needed;
};

/* This is the SQL function is_needed(hash). */
static void is_needed(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct sweep *sweep = sqlite3_user_data(call);
    const void *bytes = sqlite3_value_blob(arguments[0]);
    AUTO_FREE char *hash = text_hex(bytes, (size_t)sqlite3_value_bytes(arguments[0]));
    sqlite3_result_int(call, table_get(sweep->needed, hash) != NULL);
}

static int move_if_needed(const git_oid *id, void *data)
{
    const struct sweep *sweep = data;
    AUTO(buffer) bytes = {0};
    bool done =
        !table_get(sweep->needed, git_oid_tostr_s(id)) ||
        (read_loose(sweep->objects, id, &bytes, NULL) && insert(sweep->objects, id, &bytes, NULL));
    return done ? 0 : GIT_EUSER;
}

/* The loose objects go only after each that is needed has been committed to the file. */
static void move_loose(struct sweep *sweep)
{
    struct objects *objects = sweep->objects;
    bool moved = open_loose(objects) && git_odb_foreach(objects->loose, move_if_needed, sweep) == 0;
    if (objects_commit(objects, NULL) && moved)
        directory_remove_tree(AT_FDCWD, objects->directory);
}

void objects_sweep(struct objects *objects, const struct table *needed)
{
    struct sweep sweep = {objects, needed};
    if (!open_database(objects, NULL))
        return;
    if (sqlite3_create_function(objects->database, "is_needed", 1, SQLITE_UTF8, &sweep, is_needed,
                                NULL, NULL) != SQLITE_OK ||
        !execute(objects, "DELETE FROM objects WHERE NOT is_needed(hash)"))
        take_back_writes(objects);
    else if (file_is_directory(objects->directory))
        move_loose(&sweep);
}

void objects_release(struct objects *objects)
{
    close_database(objects);
    compression_release(&objects->compression);
    git_odb_free(objects->loose);
    objects->loose = NULL;
}
