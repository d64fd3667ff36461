#include "process/workcopy/working_copy.h"

#include "base/error.h"
#include "base/monitor.h"
#include "process/sandbox/scratch.h"
#include "process/workcopy/file_copy.h"
#include "process/workcopy/kept_build.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

// How a command is run on changes to one set of files.
typedef enum {
    PLAN_WATCHED,     // on earlier products, while they are watched to see that each is opened
    PLAN_FULL,        // with none, as one was not opened
    PLAN_INCREMENTAL, // on earlier products, as a full build did not open it either
} BuildPlan;

struct Snapshot {
    char *folder, *root, *files; // the user's; ours; and in that, the folder as it was
    int lock;
    GArray *listing;
    GHashTable *places; // a path, to its ListedFile
    char *digest;
    gint64 bytes;
    GHashTable *relocated; // the ListedFiles that name the folder, and in a copy must name that
    bool has_products;

    Monitor monitor; // guards the rest
    GPtrArray *idle; // WorkingCopy
    guint copies;
    GStrv build_command;     // the first that ran on unchanged files; or NULL
    bool is_compiled;        // by that command
    GHashTable *build_plans; // the names of some changed files, as one text, to their BuildPlan
};

struct WorkingCopy {
    Snapshot *snapshot;
    CopyPlaces places;
    struct stat *made; // for each listed file, as it was when it was put there; zero if it is not
    json_t *edits;
    GPtrArray *changed; // the names in that whose texts are new
    BuildPlan plan;     // for those
    int watch;          // inotify's descriptor, which tells when they are opened; or -1
    KeptBuild *build;   // or NULL
    bool has_built;     // the snapshot's command has run here, whether or not anything was kept
};

static const ListedFile *listed(const Snapshot *snapshot, guint index) {
    return &g_array_index(snapshot->listing, ListedFile, index);
}

// One that leads into the folder leads into the copy, and any other leads where it did.
static bool copy_link(const Snapshot *snapshot, const char *original, const char *base,
                      const char *to) {
    g_autofree char *given = g_file_read_link(original, NULL);
    g_autofree char *parent = g_path_get_dirname(original);
    g_autofree char *target = realpath(original, NULL);
    if (!target)
        target = g_canonicalize_filename(given ? given : "", parent);
    const char *within =
        g_str_equal(target, snapshot->folder) ? "" : path_within(target, snapshot->folder);
    g_autofree char *moved = within ? g_build_filename(base, within, NULL) : NULL;
    return symlink(moved ? moved : target, to) == 0;
}

static bool copy_contents(const Snapshot *snapshot, const ListedFile *file, const char *source,
                          const char *base, const char *target) {
    return g_hash_table_contains(snapshot->relocated, file)
               ? file_copy_relocated(source, target, &file->status, snapshot->folder, base)
               : file_copy(source, target, &file->status);
}

static bool place(const Snapshot *snapshot, const ListedFile *file, const char *from,
                  const char *base, GError **error) {
    g_autofree char *original = g_build_filename(snapshot->folder, file->path, NULL);
    g_autofree char *source = g_build_filename(from, file->path, NULL);
    g_autofree char *target = g_build_filename(base, file->path, NULL);
    bool is_placed = file->is_read_only_link         ? symlink(original, target) == 0
                     : S_ISDIR(file->status.st_mode) ? mkdir(target, S_IRWXU) == 0
                     : S_ISLNK(file->status.st_mode)
                         ? copy_link(snapshot, original, base, target)
                         : copy_contents(snapshot, file, source, base, target);
    return is_placed || (file->is_ignored && (errno == EACCES || errno == ENOENT)) ||
           fail(error, ERROR_CHECK, "cannot copy %s to %s: %s", original, snapshot->root,
                file_error_text(errno));
}

static void working_copy_free(WorkingCopy *copy) {
    g_free(copy->places.root);
    g_free(copy->places.work);
    g_free(copy->places.home);
    g_free(copy->made);
    json_decref(copy->edits);
    g_ptr_array_unref(copy->changed);
    kept_build_free(copy->build);
    g_free(copy);
}

Snapshot *snapshot_new(const char *folder, const char *store, GError **error) {
    enum { BLOCK = 4096 };
    g_autoptr(Snapshot) snapshot = g_new(Snapshot, 1);
    *snapshot =
        (Snapshot){g_strdup(folder),
                   .lock = -1,
                   .places = g_hash_table_new(g_str_hash, g_str_equal),
                   .relocated = g_hash_table_new(NULL, NULL),
                   .build_plans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .idle = g_ptr_array_new_with_free_func((GDestroyNotify)working_copy_free)};
    monitor_init(&snapshot->monitor);
    if (!(snapshot->listing = listing_new(folder, store, error)) ||
        !(snapshot->root = scratch_new_locked(&snapshot->lock, error)))
        return NULL;
    snapshot->files = g_build_filename(snapshot->root, "snapshot", NULL);
    mkdir(snapshot->files, S_IRWXU);
    for (guint i = 0; i < snapshot->listing->len; i++) {
        const ListedFile *file = listed(snapshot, i);
        g_hash_table_insert(snapshot->places, file->path, (ListedFile *)file);
        snapshot->bytes += BLOCK + (file->is_read_only_link ? 0 : file->status.st_size);
        if (!place(snapshot, file, folder, snapshot->files, error))
            return NULL;
        snapshot->has_products |= file->product != PRODUCT_NONE;
        g_autofree char *path = g_build_filename(snapshot->files, file->path, NULL);
        if (file->is_ignored && !file->is_read_only_link && S_ISREG(file->status.st_mode) &&
            file_names_folder(path, folder))
            g_hash_table_add(snapshot->relocated, (ListedFile *)file);
    }
    snapshot->digest = listing_digest(snapshot->listing, folder);
    return g_steal_pointer(&snapshot);
}

void snapshot_free(Snapshot *snapshot) {
    if (!snapshot)
        return;
    if (snapshot->root)
        scratch_remove(snapshot->root);
    if (snapshot->lock >= 0)
        close(snapshot->lock);
    g_ptr_array_unref(snapshot->idle);
    g_hash_table_unref(snapshot->places);
    g_hash_table_unref(snapshot->relocated);
    g_hash_table_unref(snapshot->build_plans);
    g_strfreev(snapshot->build_command);
    g_clear_pointer(&snapshot->listing, g_array_unref);
    monitor_clear(&snapshot->monitor);
    g_free(snapshot->folder);
    g_free(snapshot->root);
    g_free(snapshot->files);
    g_free(snapshot->digest);
    g_free(snapshot);
}

const char *snapshot_folder(const Snapshot *snapshot) {
    return snapshot->folder;
}

const GArray *snapshot_listing(const Snapshot *snapshot) {
    return snapshot->listing;
}

const char *snapshot_digest(const Snapshot *snapshot) {
    return snapshot->digest;
}

static bool is_new_text(const Snapshot *snapshot, const char *name, const json_t *text) {
    g_autofree char *path = g_build_filename(snapshot->files, name, NULL);
    g_autofree char *old = NULL;
    return g_file_get_contents(path, &old, NULL, NULL) ? !g_str_equal(old, json_string_value(text))
                                                       : json_string_length(text) > 0;
}

bool snapshot_is_changed_by(const Snapshot *snapshot, const json_t *edits) {
    const char *name;
    json_t *text;
    json_object_foreach((json_t *)edits, name, text) {
        if (is_new_text(snapshot, name, text))
            return true;
    }
    return false;
}

// Removes all that is new or touched, and marks what stays of the listing. It follows no link.
// `build` may be NULL.
static void sweep(const WorkingCopy *copy, const KeptBuild *build, const char *folder,
                  bool *stays) {
    const Snapshot *snapshot = copy->snapshot;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const char *within = path_within(path, copy->places.work);
        const ListedFile *file = within ? g_hash_table_lookup(snapshot->places, within) : NULL;
        gssize index = file ? file - listed(snapshot, 0) : -1;
        struct stat now = {0};
        lstat(path, &now);
        bool is_intact = false;
        if (g_str_equal(path, copy->places.work))
            is_intact = S_ISDIR(now.st_mode) && chmod(path, S_IRWXU) == 0;
        else if (build && kept_build_has(build, path) && !(file && S_ISDIR(file->status.st_mode)))
            is_intact = kept_build_is_intact(build, path, &now);
        else if (file)
            is_intact = stays[index] = file_is_untouched(&copy->made[index], &now);
        if (is_intact && S_ISDIR(now.st_mode))
            sweep(copy, build, path, stays);
        else if (!is_intact && unlink(path) != 0 && chmod(path, S_IRWXU) == 0)
            scratch_remove(path);
    }
}

// A clock's tick may be as long as this, and a change within it would not show.
static void let_clock_tick(void) {
    enum { TICK_USEC = 10000 };
    g_usleep(TICK_USEC);
}

// What the user built is built again where it may hold the original's paths, and a program is
// linked again where a Makefile may not name all that goes into it.
static bool must_be_rebuilt(const Snapshot *snapshot, const ListedFile *file) {
    return file->is_in_build_folder
               ? g_hash_table_size(snapshot->relocated) &&
                     (file->product == PRODUCT_OBJECT || file->product == PRODUCT_LINKED)
               : file->product == PRODUCT_LINKED;
}

static bool restore(WorkingCopy *copy, KeptBuild *build, GError **error) {
    const Snapshot *snapshot = copy->snapshot;
    g_autofree bool *stays = g_new0(bool, snapshot->listing->len + 1);
    mkdir(copy->places.root, S_IRWXU);
    chmod(copy->places.root, S_IRWXU);
    sweep(copy, build, copy->places.root, stays);
    mkdir(copy->places.work, S_IRWXU);
    bool has_placed = false;
    for (guint i = 0; i < snapshot->listing->len; i++) {
        const ListedFile *file = listed(snapshot, i);
        if (stays[i])
            continue;
        g_autofree char *path = g_build_filename(copy->places.work, file->path, NULL);
        if (build && !S_ISDIR(file->status.st_mode) && kept_build_has(build, path))
            continue;
        if (!place(snapshot, file, snapshot->files, copy->places.work, error))
            return false;
        if (must_be_rebuilt(snapshot, file))
            file_make_outdated(path);
        copy->made[i] = (struct stat){0};
        lstat(path, &copy->made[i]);
        has_placed = true;
    }
    if (build && !kept_build_restore(build, &has_placed, error))
        return false;
    mkdir(copy->places.home, S_IRWXU);
    if (has_placed)
        let_clock_tick();
    return true;
}

// Of those that the user built. With `is_all` false, only where make may not know their headers.
static void outdate_products(const WorkingCopy *copy, bool is_all) {
    for (guint i = 0; i < copy->snapshot->listing->len; i++) {
        const ListedFile *file = listed(copy->snapshot, i);
        if (file->product != PRODUCT_OBJECT && file->product != PRODUCT_LINKED)
            continue;
        g_autofree char *path = g_build_filename(copy->places.work, file->path, NULL);
        if (is_all || (file->product == PRODUCT_OBJECT && !file->is_in_build_folder &&
                       !object_has_header_list(path)))
            file_make_outdated(path);
    }
}

static bool write_edit(const WorkingCopy *copy, const char *name, GError **error) {
    const ListedFile *file = g_hash_table_lookup(copy->snapshot->places, name);
    g_autofree char *path = g_build_filename(copy->places.work, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, S_IRWXU);
    unlink(path);
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents_full(
            path, json_text_at(copy->edits, name), -1, G_FILE_SET_CONTENTS_NONE,
            file ? (int)(file->status.st_mode & ACCESSPERMS) : S_IRWXU, &cause))
        return fail(error, ERROR_CHECK, "%s", cause->message);
    return true;
}

static bool has_earlier_products(const WorkingCopy *copy) {
    return copy->snapshot->has_products || (copy->build && kept_build_is_compiled(copy->build));
}

static void stop_watching(WorkingCopy *copy) {
    if (copy->watch >= 0)
        close(copy->watch);
    copy->watch = -1;
}

// Each reports once.
static void watch_changed_files(WorkingCopy *copy) {
    copy->watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (guint i = 0; copy->watch >= 0 && i < copy->changed->len; i++) {
        g_autofree char *path = g_build_filename(copy->places.work, copy->changed->pdata[i], NULL);
        if (inotify_add_watch(copy->watch, path, IN_OPEN | IN_ONESHOT) < 0)
            stop_watching(copy);
    }
}

static guint count_opened(const WorkingCopy *copy) {
    guint count = 0;
    for (struct inotify_event event; read(copy->watch, &event, sizeof event) == sizeof event;)
        count += (event.mask & IN_OPEN) != 0;
    return count;
}

static char *changed_names(const WorkingCopy *copy) {
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < copy->changed->len; i++)
        g_string_append_printf(names, "%s//", (const char *)copy->changed->pdata[i]);
    return g_string_free(names, FALSE);
}

static BuildPlan plan_for(const WorkingCopy *copy) {
    g_autofree char *names = changed_names(copy);
    HOLDING(&copy->snapshot->monitor);
    return GPOINTER_TO_UINT(g_hash_table_lookup(copy->snapshot->build_plans, names));
}

bool working_copy_needs_full_build(WorkingCopy *copy) {
    if (copy->plan == PLAN_INCREMENTAL || !has_earlier_products(copy))
        return false;
    if (copy->watch >= 0 ? count_opened(copy) == copy->changed->len : copy->plan == PLAN_FULL)
        return false;
    HOLDING(&copy->snapshot->monitor);
    g_hash_table_insert(copy->snapshot->build_plans, changed_names(copy),
                        GUINT_TO_POINTER(copy->plan == PLAN_FULL ? PLAN_INCREMENTAL : PLAN_FULL));
    return copy->plan != PLAN_FULL;
}

static void note_edits(WorkingCopy *copy, const json_t *edits) {
    g_ptr_array_set_size(copy->changed, 0);
    json_decref(copy->edits);
    copy->edits = json_deep_copy(edits);
    const char *name;
    json_t *text;
    json_object_foreach(copy->edits, name, text) {
        if (is_new_text(copy->snapshot, name, text))
            g_ptr_array_add(copy->changed, (char *)name);
    }
    copy->plan = plan_for(copy);
}

bool working_copy_prepare(WorkingCopy *copy, const json_t *edits, GError **error) {
    stop_watching(copy);
    note_edits(copy, edits);
    KeptBuild *build = copy->changed->len && copy->plan != PLAN_FULL ? copy->build : NULL;
    if (!restore(copy, build, error))
        return false;
    bool changes_header = false;
    for (guint i = 0; i < copy->changed->len; i++) {
        changes_header |= is_header(copy->changed->pdata[i]);
        if (!write_edit(copy, copy->changed->pdata[i], error))
            return false;
    }
    if (changes_header || copy->plan == PLAN_FULL)
        outdate_products(copy, copy->plan == PLAN_FULL);
    if (changes_header && build)
        kept_build_outdate_objects(build);
    if (copy->changed->len && copy->plan != PLAN_INCREMENTAL && has_earlier_products(copy))
        watch_changed_files(copy);
    return true;
}

static bool is_build_command(Snapshot *snapshot, char *const *argv) {
    HOLDING(&snapshot->monitor);
    if (!snapshot->build_command)
        snapshot->build_command = g_strdupv((char **)argv);
    return g_strv_equal((const char *const *)snapshot->build_command, (const char *const *)argv);
}

void working_copy_keep_build(WorkingCopy *copy, char *const *argv, bool has_ended) {
    if (copy->has_built || !is_build_command(copy->snapshot, argv))
        return;
    g_autofree char *shelf = g_strconcat(copy->places.root, "-built", NULL);
    copy->has_built = true;
    copy->build = has_ended ? kept_build_new(&copy->places, shelf) : NULL;
    let_clock_tick();
    HOLDING(&copy->snapshot->monitor);
    copy->snapshot->is_compiled |= copy->build && kept_build_is_compiled(copy->build);
}

char **working_copy_wanted_build(const WorkingCopy *copy) {
    HOLDING(&copy->snapshot->monitor);
    return copy->snapshot->is_compiled && !copy->has_built ? copy->snapshot->build_command : NULL;
}

WorkingCopy *working_copy_take(Snapshot *snapshot) {
    HOLDING(&snapshot->monitor);
    if (snapshot->idle->len)
        return g_ptr_array_steal_index(snapshot->idle, snapshot->idle->len - 1);
    g_autofree char *name = g_path_get_basename(snapshot->folder);
    char *root = g_strdup_printf("%s/%u", snapshot->root, ++snapshot->copies);
    WorkingCopy *copy = g_new(WorkingCopy, 1);
    *copy = (WorkingCopy){snapshot,
                          {root,
                           g_build_filename(root, g_str_equal(name, ".home") ? "work" : name, NULL),
                           g_build_filename(root, ".home", NULL), snapshot->bytes},
                          g_new0(struct stat, snapshot->listing->len + 1),
                          .changed = g_ptr_array_new(),
                          .watch = -1};
    return copy;
}

void working_copy_give_back(WorkingCopy *copy) {
    stop_watching(copy);
    HOLDING(&copy->snapshot->monitor);
    g_ptr_array_add(copy->snapshot->idle, copy);
}

const CopyPlaces *working_copy_places(const WorkingCopy *copy) {
    return &copy->places;
}

const char *working_copy_changed_file(const WorkingCopy *copy) {
    const Snapshot *snapshot = copy->snapshot;
    for (guint i = 0; i < snapshot->listing->len; i++) {
        const ListedFile *file = listed(snapshot, i);
        if (file->is_ignored || S_ISDIR(file->status.st_mode) ||
            json_object_get(copy->edits, file->path))
            continue;
        g_autofree char *path = g_build_filename(copy->places.work, file->path, NULL);
        struct stat now = {0};
        lstat(path, &now);
        if (file_is_untouched(&copy->made[i], &now))
            continue;
        g_autofree char *given = g_build_filename(snapshot->files, file->path, NULL);
        if (!S_ISREG(now.st_mode) || !S_ISREG(file->status.st_mode) ||
            !files_have_same_contents(given, path))
            return file->path;
    }
    return NULL;
}
