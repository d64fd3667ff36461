#include "model/hub/cache.h"

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/hub/files.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// What matches `pattern` in the folder, as paths from there.
static GPtrArray *find_under(const char *folder, const char *pattern) {
    g_autofree char *escaped = glob_escaped(folder);
    g_autofree char *whole = g_strconcat(escaped, "/", pattern, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    glob_t found = {0};
    glob(whole, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(paths, g_strdup(found.gl_pathv[i] + strlen(folder) + 1));
    globfree(&found);
    return paths;
}

// The shortest QUANT that picks this file: its quantisation, or else all of its name.
static char *quant_naming(const char *file, const GPtrArray *files) {
    PATTERN(quantisation, "(?i)(?<=[-_.])(?:I?Q\\d\\w*|BF16|F16|F32|MXFP4)(?=[-.])");
    g_autofree char *quant = pattern_last(&quantisation, file, 0);
    if (quant && g_strcmp0(model_file_choose(files, quant), file) == 0)
        return g_ascii_strup(quant, -1);
    char *base = g_path_get_basename(file);
    *strrchr(base, '.') = '\0';
    return base;
}

static void list_repository(const char *repository, const char *folder, const char *source,
                            ModelLister *add, void *payload) {
    g_autoptr(GPtrArray) files = find_under(folder, "{,*/}*.gguf");
    for (guint i = 0; i < files->len; i++) {
        if (!model_file_is_weights(files->pdata[i]))
            continue;
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL);
        g_autofree char *quant = quant_naming(files->pdata[i], files);
        g_autofree char *name = g_strconcat(HUB_PREFIX, repository, ":", quant, NULL);
        add(payload, &(ListedModel){name, model_file_bytes(path), source, path});
    }
}

void hub_cache_list(ModelLister *add, void *payload) {
    g_autofree char *own = hub_own_folder("");
    g_autoptr(GPtrArray) repositories = find_under(own, "*/*");
    for (guint i = 0; i < repositories->len; i++) {
        g_autofree char *folder = hub_own_folder(repositories->pdata[i]);
        list_repository(repositories->pdata[i], folder, "cache", add, payload);
    }
    g_autofree char *shared = hub_shared_cache();
    g_autoptr(GPtrArray) entries = find_under(shared, "models--*--*");
    for (guint i = 0; i < entries->len; i++) {
        g_auto(GStrv) parts = g_strsplit(entries->pdata[i], "--", 3);
        g_autofree char *repository = g_strjoinv("/", parts + 1);
        g_autofree char *snapshot = hub_shared_snapshot(repository);
        if (snapshot)
            list_repository(repository, snapshot, "Hugging Face cache", add, payload);
    }
}

static bool delete_file(const char *path, gint64 *bytes, GError **error) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    *bytes += status.st_size;
    return unlink(path) == 0 ||
           fail(error, ERROR_MODEL, "cannot delete %s: %s", path, file_error_text(errno));
}

// The first file of each model of the folder, whole or begun.
static GPtrArray *list_weights(const char *folder) {
    g_autoptr(GPtrArray) files = find_under(folder, "{,*/}*.gguf{,.part}");
    GPtrArray *weights = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++) {
        char *file = files->pdata[i];
        if (g_str_has_suffix(file, ".part"))
            *strrchr(file, '.') = '\0';
        if (model_file_is_weights(file) &&
            !g_ptr_array_find_with_equal_func(weights, file, g_str_equal, NULL))
            g_ptr_array_add(weights, g_strdup(file));
    }
    return weights;
}

bool hub_cache_remove(const HubName *name, gint64 *bytes, GError **error) {
    g_autofree char *folder = hub_own_folder(name->repository);
    g_autoptr(GPtrArray) weights = list_weights(folder);
    if (!name->quant && weights->len > 1)
        return fail(error, ERROR_USAGE,
                    "%s has several files here; name one with :QUANT, as `reckon models` lists it",
                    name->repository);
    const char *first = model_file_choose(weights, name->quant);
    g_autofree char *elsewhere = first ? NULL : hub_find_cached(name);
    if (elsewhere)
        return fail(error, ERROR_USAGE,
                    "%s is in Hugging Face's cache, which other programs share; remove it with "
                    "`hf cache`",
                    elsewhere);
    if (!first)
        return fail(error, ERROR_USAGE,
                    "that model is not in the cache; `reckon models` lists those that are");
    g_auto(GStrv) shards = model_file_shards(first);
    for (char **shard = shards; *shard; shard++) {
        g_autofree char *path = g_build_filename(folder, *shard, NULL);
        g_autofree char *begun = g_strconcat(path, ".part", NULL);
        if (!delete_file(path, bytes, error) || !delete_file(begun, bytes, error))
            return false;
    }
    return true;
}
