#include "model/hub.h"

#include "base/error.h"
#include "base/json.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/download.h"
#include "model/files.h"

#include <string.h>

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

static bool is_weights(const char *file) {
    PATTERN(safe_gguf, "^(?:\\w[\\w.+-]*/)*(?!mmproj)\\w[\\w.+-]*\\.gguf\\z");
    return file && pattern_matches(&safe_gguf, file);
}

static bool has_quant(const char *file, const char *quant) {
    g_autofree char *escaped = g_regex_escape_string(quant, -1);
    g_autofree char *pattern = g_strdup_printf("(?:^|[-_./])%s(?:\\.gguf)?$", escaped);
    g_autofree char *whole = model_file_without_shard(file);
    return g_regex_match_simple(pattern, whole, G_REGEX_CASELESS, 0);
}

static const char *find_quant(const json_t *listing, const char *quant) {
    for (size_t i = 0; i < json_array_size(listing); i++) {
        const char *file = json_text_at(json_array_get(listing, i), "path");
        if (is_weights(file) && (!quant || has_quant(file, quant)))
            return file;
    }
    return NULL;
}

static const char *choose_file(const HubName *name, const json_t *listing, GError **error) {
    const char *const preferred[] = {"Q4_K_M", "Q8_0", NULL};
    const char *file = name->quant ? find_quant(listing, name->quant) : NULL;
    for (size_t i = 0; !name->quant && !file && i < G_N_ELEMENTS(preferred); i++)
        file = find_quant(listing, preferred[i]);
    if (file)
        return file;
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(listing); i++) {
        const char *other = json_text_at(json_array_get(listing, i), "path");
        if (is_weights(other))
            g_string_append_printf(all, "%s%s", all->len ? ", " : "", other);
    }
    if (all->len)
        fail(error, ERROR_MODEL, "%s has no %s file; it has %s", name->repository, name->quant,
             all->str);
    else
        fail(error, ERROR_MODEL, "%s has no GGUF file; try a repository whose name ends in -GGUF",
             name->repository);
    return NULL;
}

static json_t *list_files(const HubName *name, const char *hub, Download download, GError **error) {
    g_autofree char *url =
        g_strdup_printf("%s/api/models/%s/tree/main?recursive=true", hub, name->repository);
    download.url = url;
    download.label = "looking up the model";
    long status = 0;
    g_autoptr(GError) fault = NULL;
    g_autoptr(GString) text = download_text(&download, &status, &fault);
    g_autoptr(json_t) listing = text ? json_loadb(text->str, text->len, 0, NULL) : NULL;
    if (json_is_array(listing))
        return g_steal_pointer(&listing);
    if (status == 401 || status == 403 || status == 404)
        fail(error, ERROR_MODEL,
             "the hub refuses %s with HTTP %ld: check the name, and set HF_TOKEN if the model is "
             "private or gated",
             name->repository, status);
    else if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    else
        fail(error, ERROR_MODEL, "the hub sent no list of files for %s", name->repository);
    return NULL;
}

static bool fetch_entry(const json_t *entry, const char *base_url, const char *folder,
                        Download download, GError **error) {
    PATTERN(sha256_shape, "^[0-9a-f]{64}\\z");
    const char *file = json_text_at(entry, "path");
    const char *sha256 = json_text_at(json_object_get(entry, "lfs"), "oid");
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *url = g_strdup_printf("%s/%s", base_url, file);
    g_autofree char *label = g_strconcat("downloading ", file, NULL);
    download.url = url;
    download.label = label;
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           download_file(&download, path, json_count_at(entry, "size"),
                         sha256 && pattern_matches(&sha256_shape, sha256) ? sha256 : NULL, error);
}

// Returns the name of the first file.
static char *fetch_shards(const HubName *name, const char *folder, const Observer *observer,
                          GError **error) {
    const char *endpoint = g_getenv("HF_ENDPOINT");
    g_autofree char *hub = g_strdup(text_is_blank(endpoint) ? "https://huggingface.co" : endpoint);
    if (g_str_has_suffix(hub, "/"))
        hub[strlen(hub) - 1] = '\0';
    g_autofree char *token = text_from_environment("HF_TOKEN");
    Download download = {.token = token, .observer = observer};
    g_autoptr(json_t) listing = list_files(name, hub, download, error);
    const char *first = listing ? choose_file(name, listing, error) : NULL;
    if (!first)
        return NULL;
    g_auto(GStrv) shards = model_file_shards(first);
    g_autofree char *base_url = g_strdup_printf("%s/%s/resolve/main", hub, name->repository);
    for (size_t i = 0; i < json_array_size(listing); i++) {
        const json_t *entry = json_array_get(listing, i);
        const char *file = json_text_at(entry, "path");
        if (file && g_strv_contains((const char *const *)shards, file) &&
            !fetch_entry(entry, base_url, folder, download, error))
            return NULL;
    }
    return g_strdup(first);
}

static char *folder_of(const HubName *name) {
    return g_build_filename(g_get_user_cache_dir(), "reckon", "models", name->repository, NULL);
}

// A note records which file the name stands for, once all of that file is here.
static char *note_of(const HubName *name, const char *folder) {
    g_autofree char *quant = g_ascii_strup(name->quant ? name->quant : "default", -1);
    return g_strdup_printf("%s/.%s", folder, quant);
}

char *hub_find_cached(const HubName *name) {
    g_autofree char *folder = folder_of(name);
    g_autofree char *note = note_of(name, folder);
    g_autofree char *noted = NULL;
    if (!g_file_get_contents(note, &noted, NULL, NULL))
        return NULL;
    g_autofree char *path = g_build_filename(folder, noted, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

char *hub_fetch(const HubName *name, const Observer *observer, GError **error) {
    g_autofree char *folder = folder_of(name);
    g_autofree char *note = note_of(name, folder);
    g_autofree char *file = fetch_shards(name, folder, observer, error);
    if (!file)
        return NULL;
    g_file_set_contents(note, file, -1, NULL); // without it, the next run only asks the hub again
    return g_build_filename(folder, file, NULL);
}
