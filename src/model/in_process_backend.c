// The core's side of the in-process back end: it finds the model's files, and loads the module that
// is built from local/. The module is separate so that the core starts fast and builds without it.
#include "base/error.h"
#include "model/hub/files.h"
#include "model/hub/hub.h"
#include "model/model.h"

#include <dlfcn.h>
#include <link.h>

#define MODULE_FILE "reckon-llama.so"

// The folder of the program or shared library that this code is part of.
static char *own_folder(void) {
    static const char anchor = 0;
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(&anchor, &info, (void **)&object, RTLD_DL_LINKMAP);
    g_autofree char *file = object && *object->l_name ? g_strdup(object->l_name)
                                                      : g_file_read_link("/proc/self/exe", NULL);
    return g_path_get_dirname(file ? file : "/");
}

// Beside this code in a build folder, or where it is installed beside the library or the program.
static char *module_path(void) {
    static const char *const places[] = {".", "reckon", RECKON_LIB_FROM_BIN "/reckon"};
    g_autofree char *folder = own_folder();
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], MODULE_FILE, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static const LocalModule *module_load(GError **error) {
    g_autofree char *path = module_path();
    if (!path) {
        fail(error, ERROR_MODEL,
             "this build cannot run a model in-process, as it lacks " MODULE_FILE
             "; run scripts/setup, or use a server with --base-url");
        return NULL;
    }
    // Never unloaded: libllama's worker threads outlive its models.
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = module ? dlsym(module, "reckon_local_module") : NULL;
    if (!symbol)
        fail(error, ERROR_MODEL,
             "cannot load libllama: %s; run scripts/setup, or install Reckon again", dlerror());
    return symbol;
}

char *module_describe(void) {
    g_autofree char *path = module_path();
    g_autoptr(GError) error = NULL;
    const LocalModule *module = path ? module_load(&error) : NULL;
    return module ? module->describe() : error ? g_strconcat(error->message, "\n", NULL) : NULL;
}

static bool accepts(const ModelAddress *address) {
    g_autofree char *lower = g_ascii_strdown(address->name, -1);
    return !address->base_url &&
           (g_str_has_prefix(address->name, HUB_PREFIX) || g_str_has_suffix(lower, ".gguf") ||
            g_file_test(address->name, G_FILE_TEST_IS_REGULAR));
}

// The state is the HubName of a model on the hub, and NULL for a file.
static bool init(Model *model, const ModelAddress *address, GError **error) {
    if (!g_str_has_prefix(model->name, HUB_PREFIX))
        return true;
    model->state = hub_name_parse(model->name, error);
    return model->state != NULL;
}

static char *location(const Model *model) {
    return model->state ? g_strdup(model->name) : g_canonicalize_filename(model->name, NULL);
}

static GStrv find_files(const Model *model, bool may_download, const Observer *observer,
                        GError **error) {
    const HubName *hub_name = model->state;
    g_autofree char *first = hub_name ? hub_find_cached(hub_name) : g_strdup(model->name);
    // A download would be of no use to a build that cannot run the model.
    if (!first && may_download &&
        (!module_load(error) || !(first = hub_fetch(hub_name, observer, error))))
        return NULL;
    if (first && g_file_test(first, G_FILE_TEST_IS_REGULAR))
        return model_file_shards(first);
    fail(error, ERROR_MODEL,
         "the model file %s does not exist; check the path, or see `reckon models`", model->name);
    return NULL;
}

static Backend *open_model(const Model *model, const Observer *observer, GError **error) {
    g_auto(GStrv) files = find_files(model, true, observer, error);
    const LocalModule *module = files ? module_load(error) : NULL;
    return module ? module->open(files[0], &model->options, observer, error) : NULL;
}

const BackendType in_process_backend = {
    .can = {.follow_grammar = true,
            .weigh_labels = true,
            .reorder_items = true,
            .continue_reply = true,
            .show_hidden = true,
            .show_surprise = true,
            .count_tokens = true,
            .call_cheaply = true,
            .share_kv_cache = true},
    .accepts = accepts,
    .open = open_model,
    .init = init,
    .free_state = (GDestroyNotify)hub_name_free,
    .location = location,
    .files = find_files,
};
