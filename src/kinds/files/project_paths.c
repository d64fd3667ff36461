// Turns the paths that the user gave into a project's files.
#include "base/error.h"
#include "base/fence.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "kinds/files/source.h"
#include "kinds/files/source_files.h"
#include "process/tagger.h"
#include "process/workcopy/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// In the folder, or else from the current one. NULL if there is no such file.
static char *real_path(const Project *project, const char *given) {
    g_autofree char *in_folder =
        g_path_is_absolute(given) ? NULL : g_build_filename(project->folder, given, NULL);
    char *real = in_folder ? realpath(in_folder, NULL) : NULL;
    return real ? real : realpath(given, NULL);
}

// Of a file that is yet to be made, in a folder that exists.
static char *new_path(const Project *project, const char *given) {
    g_autofree char *parent = g_path_get_dirname(given);
    g_autofree char *base = g_path_get_basename(given);
    g_autofree char *real = real_path(project, parent);
    g_autofree char *path = real ? g_build_filename(real, base, NULL) : NULL;
    bool is_free = path && g_file_test(real, G_FILE_TEST_IS_DIR) && *given &&
                   !g_str_has_suffix(given, "/") && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    return is_free ? g_steal_pointer(&path) : NULL;
}

static bool suits_diff(const char *name) {
    return !strpbrk(name, "\t\r\n") && g_utf8_validate(name, -1, NULL);
}

static ProjectFile *find(const Project *project, const char *name) {
    for (guint i = 0; i < project->files->len; i++)
        if (g_str_equal(project_file(project, i)->name, name))
            return &g_array_index(project->files, ProjectFile, i);
    return NULL;
}

static char *read_text(const char *path, const char *given, GError **error) {
    g_autoptr(GString) text = file_read(path, LIMIT_REWRITTEN_BYTES, error);
    const char *invalid = NULL;
    if (text && !g_utf8_validate_len(text->str, text->len, &invalid))
        fail(error, ERROR_USAGE, "%s is not UTF-8 text, from byte %td; save it as UTF-8", given,
             invalid - text->str + 1);
    else if (text)
        return g_strdup(text->str);
    return NULL;
}

static gsize bytes_of(const Project *project, bool are_named) {
    gsize bytes = 0;
    for (guint i = 0; i < project->files->len; i++)
        if (project_file(project, i)->is_named == are_named)
            bytes += strlen(project_file(project, i)->text);
    return bytes;
}

static ProjectFile *add_named(Project *project, const char *real, const char *given,
                              GError **error) {
    const char *name = path_within(real, project->folder);
    bool is_new = !g_file_test(real, G_FILE_TEST_EXISTS);
    if (!is_new && !g_file_test(real, G_FILE_TEST_IS_REGULAR)) {
        fail(error, ERROR_USAGE, "%s is neither a file nor a folder; check the path", given);
        return NULL;
    }
    if (!suits_diff(name)) {
        fail(error, ERROR_USAGE, "%s has a name that a diff cannot hold; rename it", given);
        return NULL;
    }
    g_autofree char *text = is_new ? g_strdup("") : read_text(real, given, error);
    g_autoptr(GArray) regions = text ? regions_find(text, error) : NULL;
    if (text && !regions)
        g_prefix_error(error, "%s:", given);
    if (!regions)
        return NULL;
    ProjectFile *file = project_add_file(project, name, text);
    file->is_named = true;
    file->is_new = is_new;
    if (bytes_of(project, true) <= LIMIT_REWRITTEN_BYTES)
        return file;
    fail(error, ERROR_USAGE,
         "the files to rewrite are larger than the limit of %d MiB; name fewer, or their folder",
         LIMIT_REWRITTEN_BYTES >> 20);
    return NULL;
}

// Every definition of that name, which may be CLASS.NAME.
static bool add_definitions(ProjectFile *file, const char *wanted, GError **error) {
    g_autoptr(Source) source = source_new(file, file->text, error);
    if (!source)
        return false;
    guint before = file->parts->len;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < source->definitions->len; i++) {
        const Definition *definition = &g_array_index(source->definitions, Definition, i);
        g_autofree char *whole = g_strjoin(".", definition->scope, definition->name, NULL);
        if (g_str_equal(definition->name, wanted) || g_str_equal(whole, wanted))
            g_array_append_val(file->parts, definition->lines);
        g_ptr_array_add(names, definition->name);
    }
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(wanted, (const char *const *)names->pdata);
    return file->parts->len > before ||
           fail(error, ERROR_USAGE, "%s defines no '%s'%s%s%s", file->name, wanted,
                nearest ? "; did you mean '" : "", nearest ? nearest : "", nearest ? "'?" : "");
}

static bool add_part(ProjectFile *file, const char *part, GError **error) {
    PATTERN(span, "^\\d+(?:-\\d+)?$");
    if (line_is_mark(file->text))
        return fail(error, ERROR_USAGE, "%s has marks that say what may change, so name it whole",
                    file->name);
    if (!g_utf8_validate(part, -1, NULL))
        return fail(error, ERROR_USAGE, "the part of %s is not named in UTF-8", file->name);
    if (!pattern_matches(&span, part))
        return add_definitions(file, part, error);
    char *rest = NULL;
    guint64 first = g_ascii_strtoull(part, &rest, 10);
    guint64 last = *rest ? g_ascii_strtoull(rest + 1, NULL, 10) : first;
    g_auto(GStrv) lines = text_lines(file->text);
    if (!first || first > last || last > g_strv_length(lines))
        return fail(error, ERROR_USAGE, "%s has no lines %s; its lines are 1-%u", file->name, part,
                    g_strv_length(lines));
    g_array_append_val(file->parts, ((Range){first - 1, last}));
    return true;
}

// A folder of tests that is named has its tests changed like any source.
static bool add_sources(Project *project, const char *real, const char *recipe, GError **error) {
    const char *within = path_within(real, project->folder);
    g_autofree char *prefix = within && *within ? g_strconcat(within, "/", NULL) : g_strdup("");
    bool takes_tests = g_utf8_validate(prefix, -1, NULL) && path_is_for_checking(prefix);
    g_autoptr(GArray) listing = listing_new(project->folder, NULL, error);
    gsize bytes = bytes_of(project, false);
    for (guint i = 0; listing && i < listing->len; i++) {
        const ListedFile *entry = &g_array_index(listing, ListedFile, i);
        const char *name = entry->path;
        if (!S_ISREG(entry->status.st_mode) || entry->is_ignored || !suits_diff(name) ||
            !g_str_has_prefix(name, prefix) || !file_is_source(name) ||
            (!takes_tests && path_is_for_checking(name)) || find(project, name))
            continue;
        g_autofree char *path = g_build_filename(project->folder, name, NULL);
        g_autofree char *text = read_text(path, name, NULL);
        g_autoptr(GArray) regions = text ? regions_find(text, NULL) : NULL;
        if (!regions || text_is_blank(text) ||
            (!takes_tests && text_is_for_checking(name, text, recipe)))
            continue;
        project_add_file(project, name, text);
        if ((bytes += strlen(text)) > LIMIT_SOURCE_BYTES)
            return fail(error, ERROR_USAGE,
                        "the source in %s is larger than the limit of %d MiB; name a folder in it",
                        real, LIMIT_SOURCE_BYTES >> 20);
    }
    return listing != NULL;
}

// A folder is only added to `folders`, so that the files which are named come first.
static bool add_path(Project *project, const char *given, GPtrArray *folders, GError **error) {
    g_autofree char *real = real_path(project, given);
    const char *colon = real ? NULL : strrchr(given, ':');
    g_autofree char *name = colon ? g_strndup(given, (gsize)(colon - given)) : g_strdup(given);
    if (!real && !(real = colon ? real_path(project, name) : new_path(project, name)))
        return fail(error, ERROR_USAGE, "cannot read %s: %s", name, file_error_text(ENOENT));
    if (!g_str_equal(real, project->folder) && !path_within(real, project->folder))
        return fail(error, ERROR_USAGE,
                    "%s leads to %s, which is outside %s; --dir names the folder", name, real,
                    project->folder);
    if (g_file_test(real, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(folders, g_steal_pointer(&real));
        return !colon || fail(error, ERROR_USAGE,
                              "%s is a folder, and has no parts; name a file in it", name);
    }
    ProjectFile *file = find(project, path_within(real, project->folder));
    bool is_whole = !colon || (file && !file->parts->len);
    if ((!file && !(file = add_named(project, real, name, error))) ||
        (colon && !add_part(file, colon + 1, error)))
        return false;
    if (is_whole)
        g_array_set_size(file->parts, 0);
    ranges_merge(file->parts);
    return true;
}

static bool add_paths(Project *project, const char *const *paths, const char *command,
                      GError **error) {
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    if (!*paths)
        g_ptr_array_add(folders, g_strdup(project->folder));
    for (; *paths; paths++)
        if (!add_path(project, *paths, folders, error))
            return false;
    g_autofree char *recipe = folders->len ? check_recipe_read(project->folder, command) : NULL;
    for (guint i = 0; i < folders->len; i++)
        if (!add_sources(project, folders->pdata[i], recipe, error))
            return false;
    return project->files->len ||
           fail(error, ERROR_USAGE,
                "%s has no source file but for tests and the check's own; name a file to change",
                (char *)folders->pdata[0]);
}

Project *project_open(const char *folder, const char *const *paths, const char *command,
                      GError **error) {
    g_autofree char *real = realpath(folder, NULL);
    if (!real || !g_file_test(real, G_FILE_TEST_IS_DIR)) {
        fail(error, ERROR_USAGE, "%s is not a folder; check --dir", folder);
        return NULL;
    }
    g_autoptr(Project) project = project_new(real);
    bool is_sound = project_recover(real, error) && add_paths(project, paths, command, error);
    // Without the tagger no reply can be read, and that is told before any is paid for.
    g_autoptr(GArray) tags =
        is_sound ? tagger_find(project_file(project, 0)->name, NULL, "", error) : NULL;
    return tags ? g_steal_pointer(&project) : NULL;
}

static bool show_file(Project *project, const char *path, GError **error) {
    const char *within = path_within(path, project->folder);
    g_autofree char *name = g_utf8_make_valid(within ? within : path, -1);
    g_autofree char *text = read_text(path, name, error);
    const ProjectFile *file = find(project, name);
    if (!text)
        return false;
    if (file &&
        ((file->is_named && !file->parts->len) || (!file->is_named && project->files->len == 1)))
        return fail(error, ERROR_USAGE, "--show: %s is a file to change; name it only once", name);
    if (file && !file->is_named)
        g_array_remove_index(project->files, (guint)(file - project_file(project, 0)));
    g_string_append_printf(project->shown, "For reference only, this is %s:\n", name);
    append_fenced(project->shown, text);
    return project->shown->len <= LIMIT_REWRITTEN_BYTES ||
           fail(error, ERROR_USAGE,
                "the files to show are larger than the limit of %d MiB; name fewer",
                LIMIT_REWRITTEN_BYTES >> 20);
}

bool project_show(Project *project, const char *given, GError **error) {
    g_autofree char *real = real_path(project, given);
    if (!real)
        return fail(error, ERROR_USAGE, "--show: there is no %s; check the path", given);
    if (g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return show_file(project, real, error);
    g_autoptr(GPtrArray) withheld = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) paths = folder_list_files(real, withheld, error);
    for (guint i = 0; paths && i < paths->len; i++)
        if (file_is_source(paths->pdata[i]) && !show_file(project, paths->pdata[i], error))
            return false;
    return paths != NULL;
}
