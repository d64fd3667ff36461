#include "model/module.h"

#include "base/error.h"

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

const LocalModule *module_load(GError **error) {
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
        fail(error, ERROR_MODEL, "cannot load libllama: %s", dlerror());
    return symbol;
}

char *module_describe(void) {
    g_autofree char *path = module_path();
    g_autoptr(GError) error = NULL;
    const LocalModule *module = path ? module_load(&error) : NULL;
    return module ? module->describe() : error ? g_strconcat(error->message, "\n", NULL) : NULL;
}
