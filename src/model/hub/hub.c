#include "model/hub/hub.h"

#include "base/error.h"
#include "base/json.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/hub/download.h"
#include "model/hub/files.h"

#include <glob.h>
#include <string.h>

// The user's Hugging Face settings are read from where huggingface_hub reads them.
static bool is_switched_on(const char *variable) {
    g_autofree char *value = text_from_environment(variable);
    bool is_on = false;
    return value && text_to_switch(value, &is_on) && is_on;
}

static char *path_from_environment(const char *variable) {
    g_autofree char *path = text_from_environment(variable);
    return path && g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                                : g_steal_pointer(&path);
}

// The path that the variable names, or else `name` in the hub's home folder.
static char *path_in_home(const char *variable, const char *name) {
    char *path = path_from_environment(variable);
    g_autofree char *home = path_from_environment("HF_HOME");
    if (path)
        return path;
    return home ? g_build_filename(home, name, NULL)
                : g_build_filename(g_get_user_cache_dir(), "huggingface", name, NULL);
}

// NULL unless the file holds one printable word, which is all that a header or a path may get.
static char *word_in_file(const char *path) {
    PATTERN(word, "^[!-.0-~]+\\z");
    g_autofree char *text = NULL;
    bool is_word = g_file_get_contents(path, &text, NULL, NULL) && g_str_is_ascii(text) &&
                   pattern_matches(&word, g_strstrip(text));
    return is_word ? g_steal_pointer(&text) : NULL;
}

// With no slash at its end.
static char *hub_endpoint(void) {
    char *endpoint = text_from_environment("HF_ENDPOINT");
    if (endpoint && g_str_has_suffix(endpoint, "/"))
        endpoint[strlen(endpoint) - 1] = '\0';
    return endpoint ? endpoint : g_strdup("https://huggingface.co");
}

// From the environment, or the file that `hf auth login` writes. NULL when there is none.
static char *hub_token(void) {
    if (is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
        return NULL;
    char *token = text_from_environment("HF_TOKEN");
    token = token ? token : text_from_environment("HUGGING_FACE_HUB_TOKEN");
    g_autofree char *path = path_in_home("HF_TOKEN_PATH", "token");
    return token ? token : word_in_file(path);
}

static bool hub_is_offline(void) {
    return is_switched_on("HF_HUB_OFFLINE");
}

char *hub_shared_cache(void) {
    return path_in_home(g_getenv("HF_HUB_CACHE") ? "HF_HUB_CACHE" : "HUGGINGFACE_HUB_CACHE", "hub");
}

char *hub_shared_snapshot(const char *repository) {
    g_autofree char *cache = hub_shared_cache();
    g_auto(GStrv) parts = g_strsplit(repository, "/", 2);
    g_autofree char *folder = g_strdup_printf("%s/models--%s--%s", cache, parts[0], parts[1]);
    g_autofree char *branch = g_build_filename(folder, "refs", "main", NULL);
    g_autofree char *revision = word_in_file(branch);
    return revision ? g_build_filename(folder, "snapshots", revision, NULL) : NULL;
}

HubName *hub_name_parse(const char *text, GError **error) {
    PATTERN(shape, "^" HUB_PREFIX "(\\w[\\w.-]*/\\w[\\w.-]*)(?::(\\w[\\w.-]*))?\\z");
    if (!pattern_matches(&shape, text)) {
        fail(error, ERROR_USAGE, "'%s' is not of the form hf/OWNER/REPO[:QUANT]", text);
        return NULL;
    }
    HubName *name = g_new(HubName, 1);
    name->repository = pattern_first(&shape, text, 1);
    name->quant = strchr(text, ':') ? pattern_first(&shape, text, 2) : NULL;
    return name;
}

void hub_name_free(HubName *name) {
    if (!name)
        return;
    g_free(name->repository);
    g_free(name->quant);
    g_free(name);
}

char *hub_own_folder(const char *repository) {
    return g_build_filename(g_get_user_cache_dir(), "reckon", "models", repository, NULL);
}

// A note records which file the name stands for, once all of that file is here.
static char *note_of(const HubName *name, const char *folder) {
    g_autofree char *quant = g_ascii_strup(name->quant ? name->quant : "default", -1);
    return g_strdup_printf("%s/.%s", folder, quant);
}

// The file's path, from the folder unless it is absolute, if all of its shards are there. Either
// may be NULL.
static char *whole_file_in(const char *folder, const char *file) {
    g_autofree char *path = folder && file ? g_canonicalize_filename(file, folder) : NULL;
    g_auto(GStrv) shards = path ? model_file_shards(path) : NULL;
    for (char **shard = shards; shard && *shard; shard++)
        if (!g_file_test(*shard, G_FILE_TEST_IS_REGULAR))
            return NULL;
    return g_steal_pointer(&path);
}

static char *hub_find_downloaded(const HubName *name) {
    g_autofree char *folder = hub_own_folder(name->repository);
    g_autofree char *note = note_of(name, folder);
    g_autofree char *noted = NULL;
    g_file_get_contents(note, &noted, NULL, NULL);
    return whole_file_in(folder, noted);
}

// A quantisation that comes in shards often has a folder of its own.
static char *find_in_folder(const char *folder, const char *quant) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autofree char *pattern = g_strconcat(folder, "/{,*/}*.gguf", NULL);
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(files, found.gl_pathv[i] + strlen(folder) + 1);
    char *path = whole_file_in(folder, model_file_choose(files, quant));
    globfree(&found);
    return path;
}

static char *find_anywhere(const HubName *name, const char *quant) {
    g_autofree char *own = hub_own_folder(name->repository);
    g_autofree char *shared = hub_shared_snapshot(name->repository);
    char *path = find_in_folder(own, quant);
    return path || !shared ? path : find_in_folder(shared, quant);
}

// Without a quantisation, only the hub can tell whether it has a better one than is here.
char *hub_find_cached(const HubName *name) {
    char *path = hub_find_downloaded(name);
    return path
               ? path
               : find_anywhere(name, name->quant || hub_is_offline() ? name->quant : DEFAULT_QUANT);
}

static const char *choose_file(const HubName *name, const json_t *listing, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(listing); i++) {
        const char *file = json_text_at(json_array_get(listing, i), "path");
        if (file && model_file_is_weights(file))
            g_ptr_array_add(files, (char *)file);
    }
    const char *chosen = model_file_choose(files, name->quant);
    if (chosen)
        return chosen;
    g_ptr_array_add(files, NULL);
    g_autofree char *all = g_strjoinv(", ", (char **)files->pdata);
    if (*all)
        fail(error, ERROR_MODEL, "%s has no %s file; it has %s", name->repository, name->quant,
             all);
    else
        fail(error, ERROR_MODEL, "%s has no GGUF file; try a repository whose name ends in -GGUF",
             name->repository);
    return NULL;
}

// Puts what the user can do in the place of a bare status.
static void explain_refusal(const HubName *name, const Download *download, GError **error) {
    long status = download->status;
    if (status != 401 && status != 403 && status != 404)
        return;
    g_clear_error(error);
    const char *log_in = download->token ? "check that your token may read it"
                                         : "set HF_TOKEN or run `hf auth login`";
    if (download->is_gated)
        fail(error, ERROR_MODEL,
             "%s is gated (HTTP %ld): ask for access at https://huggingface.co/%s, and %s",
             name->repository, status, name->repository, log_in);
    else
        fail(
            error, ERROR_MODEL,
            "the hub refuses %s with HTTP %ld: check the name, and if the model is private or gated, %s",
            name->repository, status, log_in);
}

static json_t *list_files(const HubName *name, const char *hub, Download *download,
                          GError **error) {
    enum { MOST_PAGES = 100 };
    g_autofree char *url =
        g_strdup_printf("%s/api/models/%s/tree/main?recursive=true", hub, name->repository);
    g_autoptr(json_t) listing = json_array();
    download->label = "looking up the model";
    for (int pages = 0; url; pages++) {
        g_autofree char *page_url = g_steal_pointer(&url);
        download->url = page_url;
        g_autoptr(GString) text = download_text(download, &url, error);
        g_autoptr(json_t) page = text ? json_loadb(text->str, text->len, 0, NULL) : NULL;
        if (!text)
            return NULL;
        if (json_array_extend(listing, page) != 0 || pages == MOST_PAGES) {
            fail(error, ERROR_MODEL,
                 "the hub sent no usable list of files for %s; try again, or check HF_ENDPOINT",
                 name->repository);
            return NULL;
        }
        // A mirror may pass on the hub's own address, and the token is for the mirror.
        const char *route = url ? strstr(url, "/api/models/") : NULL;
        char *next = route ? g_strconcat(hub, route, NULL) : NULL;
        g_free(url);
        url = next;
    }
    return g_steal_pointer(&listing);
}

static bool fetch_entry(const json_t *entry, const char *base_url, const char *folder,
                        Download *download, GError **error) {
    PATTERN(sha256_shape, "^[0-9a-f]{64}\\z");
    const char *file = json_text_at(entry, "path");
    const char *sha256 = json_text_at(json_object_get(entry, "lfs"), "oid");
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *url = g_strdup_printf("%s/%s", base_url, file);
    g_autofree char *label = g_strconcat("downloading ", file, NULL);
    download->url = url;
    download->label = label;
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           download_file(download, path, json_count_at(entry, "size"),
                         sha256 && pattern_matches(&sha256_shape, sha256) ? sha256 : NULL, error);
}

static char *fetch_shards(const HubName *name, const json_t *listing, const char *first,
                          const char *hub, Download *download, GError **error) {
    g_autofree char *folder = hub_own_folder(name->repository);
    g_auto(GStrv) shards = model_file_shards(first);
    g_autofree char *base_url = g_strdup_printf("%s/%s/resolve/main", hub, name->repository);
    for (size_t i = 0; i < json_array_size(listing); i++) {
        const json_t *entry = json_array_get(listing, i);
        const char *file = json_text_at(entry, "path");
        if (file && g_strv_contains((const char *const *)shards, file) &&
            !fetch_entry(entry, base_url, folder, download, error))
            return NULL;
    }
    return g_build_filename(folder, first, NULL);
}

// Without it, the next run only asks the hub again.
static void write_note(const HubName *name, const char *file) {
    g_autofree char *folder = hub_own_folder(name->repository);
    g_autofree char *note = note_of(name, folder);
    g_mkdir_with_parents(folder, 0755);
    g_file_set_contents(note, file, -1, NULL);
}

char *hub_fetch(const HubName *name, const Observer *observer, GError **error) {
    if (hub_is_offline()) {
        fail(
            error, ERROR_MODEL,
            "%s is not in the cache, and HF_HUB_OFFLINE forbids a download; unset that, or name a model that `reckon models` lists",
            name->repository);
        return NULL;
    }
    g_autofree char *hub = hub_endpoint();
    g_autofree char *token = hub_token();
    g_autofree char *shared = hub_shared_snapshot(name->repository);
    g_autoptr(GError) failure = NULL;
    Download download = {.token = token, .observer = observer};
    g_autoptr(json_t) listing = list_files(name, hub, &download, &failure);
    const char *first = listing ? choose_file(name, listing, &failure) : NULL;
    char *path = whole_file_in(shared, first);
    if (path)
        write_note(name, path);
    if (!listing && !error_is(failure, ERROR_CANCELLED))
        path = find_anywhere(name, name->quant);
    if (first && !path && (path = fetch_shards(name, listing, first, hub, &download, &failure)))
        write_note(name, first);
    if (!path) {
        explain_refusal(name, &download, &failure);
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return path;
}
