#include "model/local/library.h"

#include <dlfcn.h>
#include <glib.h>
#include <llama.h>
#include <pthread.h>
#include <string.h>

// libllama tells why a load failed only through its log, on the loading thread.
static _Thread_local char first_complaint[256];

static void keep_first_complaint(enum ggml_log_level level, const char *text, void *unused) {
    if (level == GGML_LOG_LEVEL_ERROR && !first_complaint[0])
        g_strlcpy(first_complaint, text, sizeof first_complaint);
}

// A portable build has a library for each kind of processor, beside its own. Left to itself, ggml
// would also load those in the current folder, which anyone may have put there.
static void load_backends(void) {
    Dl_info library;
    dladdr(ggml_version(), &library);
    g_autofree char *folder = g_path_get_dirname(library.dli_fname);
    ggml_backend_load_all_from_path(folder);
}

static void start_once(void) {
    llama_log_set(keep_first_complaint, NULL);
    if (ggml_backend_reg_count() == 0)
        load_backends();
    if (ggml_backend_reg_count() > 0) // or else it searches by itself
        llama_backend_init();
}

void library_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    first_complaint[0] = '\0';
}

const char *library_complaint(void) {
    return first_complaint;
}

static char *processor_features(void) {
    GString *text = g_string_new(NULL);
    ggml_backend_reg_t cpu = ggml_backend_reg_by_name("CPU");
    void *address =
        cpu ? ggml_backend_reg_get_proc_address(cpu, "ggml_backend_get_features") : NULL;
    ggml_backend_get_features_t list = NULL;
    memcpy(&list, &address, sizeof address);
    for (const struct ggml_backend_feature *feature = list ? list(cpu) : NULL;
         feature && feature->name; feature++)
        g_string_append_printf(text, " %s", feature->name);
    return g_string_free(text, FALSE);
}

bool library_is_slow(void) {
#ifdef __x86_64__
    g_autofree char *features = processor_features();
    return __builtin_cpu_supports("avx2") && !strstr(features, "AVX") &&
           !ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_GPU);
#else
    return false;
#endif
}

char *library_describe(void) {
    library_start();
    g_autofree char *features = processor_features();
    GString *text = g_string_new(NULL);
    g_string_printf(text, "CPU features:%s\n", *features ? features : " none");
    for (size_t i = 0; i < ggml_backend_dev_count(); i++) {
        ggml_backend_dev_t device = ggml_backend_dev_get(i);
        g_string_append_printf(text, "device: %s (%s)\n", ggml_backend_dev_name(device),
                               ggml_backend_dev_description(device));
    }
    return g_string_free(text, FALSE);
}
