// The checks of `reckon doctor`. It is part of libreckon.
#define INSIDE_LIBRARY
#include "frontend/machine.h"

#include "base/processors.h"
#include "base/text.h"
#include "config/config.h"
#include "logic/smt.h"
#include "model/hub/files.h"
#include "model/hub/hub.h"
#include "process/sandbox/sandbox.h"
#include "solve/handles.h"

#include <dlfcn.h>
#include <sys/statvfs.h>
#include <unistd.h>

static void finding_clear(SetupFinding *finding) {
    g_free(finding->detail);
    g_free(finding->remedy);
}

void add_finding(GArray *findings, const char *name, Health health, const char *detail,
                 const char *remedy) {
    g_array_append_val(
        findings, ((SetupFinding){name, health, g_utf8_make_valid(detail, -1), g_strdup(remedy)}));
}

void add_tool_finding(GArray *findings, const char *name, bool is_there, const char *purpose,
                      const char *package) {
    g_autofree char *detail =
        g_strconcat(is_there ? "for " : "missing; needed for ", purpose, NULL);
    g_autofree char *remedy = g_strconcat("install the package ", package, NULL);
    add_finding(findings, name, is_there ? HEALTH_OK : HEALTH_WARNING, detail,
                is_there ? NULL : remedy);
}

static void check_store(GArray *findings, const Config *config) {
    enum { FEWEST_FREE_BYTES = 100 << 20 };
    g_autofree char *path = config_store_path(config);
    g_autoptr(GError) error = NULL;
    Store *store = store_open(path, true, &error);
    struct statvfs disk;
    if (!store) {
        add_finding(findings, "store", HEALTH_PROBLEM, error->message,
                    "mend or move that file, or name another with --store");
        return;
    }
    store_close(store);
    guint64 free_bytes = statvfs(path, &disk) == 0 ? (guint64)disk.f_bavail * disk.f_frsize : 0;
    g_autofree char *size = g_format_size(free_bytes);
    g_autofree char *detail = g_strdup_printf("%s, with %s free", path, size);
    bool is_full = free_bytes < FEWEST_FREE_BYTES;
    add_finding(findings, "store", is_full ? HEALTH_WARNING : HEALTH_OK, detail,
                is_full ? "free some space; `reckon runs delete --all` empties the store" : NULL);
}

static void check_config(GArray *findings, const reckon_options *options) {
    g_auto(Config) config = {0};
    g_autoptr(GError) error = NULL;
    if (!config_load(&config, options, &error)) {
        add_finding(findings, "config", HEALTH_PROBLEM, error->message,
                    "mend that, or pass the file over with --config none");
        return;
    }
    add_finding(findings, "config", HEALTH_OK, config.tree ? config.tree->file : "no file", NULL);
    if (!options_switch(config.options, OPTION_NO_STORE))
        check_store(findings, &config);
}

static void check_back_end(GArray *findings) {
    g_autofree char *description = module_describe();
    if (!description) {
        add_finding(findings, "in-process", HEALTH_WARNING, "this build can only use servers",
                    "run scripts/setup without --http-only, or install the wheel");
        return;
    }
    g_auto(GStrv) lines = g_strsplit(g_strstrip(description), "\n", -1);
    g_autofree char *joined = g_strjoinv("; ", lines);
    g_autofree char *squeezed = text_squeezed(joined);
    g_autofree char *detail = g_strdup_printf("threads: %u; %s", compute_thread_count(), squeezed);
    add_finding(findings, "in-process", HEALTH_OK, detail, NULL);
}

static bool has_program(const char *name) {
    g_autofree char *path = g_find_program_in_path(name);
    return path != NULL;
}

static void check_tools(GArray *findings) {
    g_autoptr(GError) error = NULL;
    if (sandbox_check(&error))
        add_finding(findings, "sandbox", HEALTH_OK, "code that a model writes is confined", NULL);
    else
        add_finding(findings, "sandbox", HEALTH_WARNING, error->message,
                    "use Linux 5.13 or later with Landlock on, or install the package bubblewrap");
    const char *libpq = g_getenv("RECKON_LIBPQ") ? g_getenv("RECKON_LIBPQ") : "libpq.so.5";
    add_tool_finding(findings, "python3", has_program("python3"), "sums and the `code` task",
                     "python3");
    add_tool_finding(findings, "z3", smt_load(NULL), "logic puzzles", "libz3-4");
    add_tool_finding(findings, "ctags", has_program("ctags"), "finding the place of a bug",
                     "universal-ctags");
    add_tool_finding(findings, "pdftotext", has_program("pdftotext"), "PDF files", "poppler-utils");
    add_tool_finding(findings, "libpq", dlopen(libpq, RTLD_LAZY | RTLD_LOCAL) != NULL, "PostgreSQL",
                     "libpq5");
}

GArray *machine_check(const reckon_options *options) {
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(SetupFinding));
    g_array_set_clear_func(findings, (GDestroyNotify)finding_clear);
    check_config(findings, options);
    check_back_end(findings);
    check_tools(findings);
    return findings;
}

bool machine_check_model(GArray *findings, const reckon_engine *engine) {
    const Model *model = engine->runtime.models[ROLE_GENERATOR]->model;
    g_auto(GStrv) files = model->type->files ? model->type->files(model, false, NULL, NULL) : NULL;
    if (!files && g_str_has_prefix(model_name(model), HUB_PREFIX) && model->type->files) {
        g_autofree char *detail = g_strconcat(model_name(model), " is not downloaded yet", NULL);
        g_autofree char *remedy = g_strdup_printf(
            "run `reckon models pull %s`; its first use does that too", model_name(model));
        add_finding(findings, "model", HEALTH_WARNING, detail, remedy);
        return false;
    }
    gint64 bytes = files ? model_file_bytes(files[0]) : 0;
    gint64 memory = (gint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (bytes > memory / 4 * 3) {
        g_autofree char *needed = g_format_size((guint64)bytes);
        g_autofree char *present = g_format_size((guint64)memory);
        g_autofree char *detail =
            g_strdup_printf("the model takes %s, and this machine has %s", needed, present);
        add_finding(findings, "memory", HEALTH_WARNING, detail,
                    "use a smaller model or quantisation, or a GPU");
    }
    return true;
}
