#include "learn/ridge.h"

#include "base/error.h"

#include <dlfcn.h>
#include <linear.h>

struct Ridge {
    guint width;
    GPtrArray *rows; // arrays of struct feature_node
    GArray *targets; // double
};

typedef struct {
    __typeof__(train) *train;
    __typeof__(free_and_destroy_model) *destroy;
} Liblinear;

static Liblinear liblinear;

static void say_nothing(const char *text) {
}

static void *open_library(void *unused) {
    void *library = dlopen(LIBLINEAR_FILE, RTLD_NOW | RTLD_LOCAL);
    __typeof__(set_print_string_function) *set_printer =
        library ? dlsym(library, "set_print_string_function") : NULL;
    if (!set_printer)
        return NULL;
    set_printer(say_nothing);
    liblinear = (Liblinear){dlsym(library, "train"), dlsym(library, "free_and_destroy_model")};
    return library;
}

bool ridge_load(GError **error) {
    static GOnce once = G_ONCE_INIT;
    return (g_once(&once, open_library, NULL) && liblinear.train && liblinear.destroy) ||
           fail(error, ERROR_USAGE,
                "learning needs " LIBLINEAR_FILE ", which cannot be loaded; install liblinear, as "
                "with `sudo apt install liblinear-dev`");
}

Ridge *ridge_new(guint width) {
    Ridge *ridge = g_new(Ridge, 1);
    *ridge = (Ridge){width, g_ptr_array_new_with_free_func(g_free),
                     g_array_new(FALSE, FALSE, sizeof(double))};
    return ridge;
}

void ridge_free(Ridge *ridge) {
    g_ptr_array_unref(ridge->rows);
    g_array_unref(ridge->targets);
    g_free(ridge);
}

// A row lists the features that are not 0, counted from 1.
void ridge_add(Ridge *ridge, const double *features, double target) {
    struct feature_node *row = g_new(struct feature_node, ridge->width + 1);
    guint count = 0;
    for (guint i = 0; i < ridge->width; i++)
        if (features[i] != 0)
            row[count++] = (struct feature_node){(int)i + 1, features[i]};
    row[count++] = (struct feature_node){-1, 0};
    g_ptr_array_add(ridge->rows, g_renew(struct feature_node, row, count));
    g_array_append_val(ridge->targets, target);
}

// Support vector regression with a squared loss and no margin is ridge regression.
GArray *ridge_solve(const Ridge *ridge, double penalty) {
    struct problem data = {.l = (int)ridge->rows->len,
                           .n = (int)ridge->width,
                           .y = (double *)ridge->targets->data,
                           .x = (struct feature_node **)ridge->rows->pdata,
                           .bias = -1};
    struct parameter settings = {.solver_type = L2R_L2LOSS_SVR, .eps = 0.001, .C = 0.5 / penalty};
#if LIBLINEAR_VERSION >= 240
    settings.regularize_bias = 1; // or it would take the last feature for one
#endif
    struct model *fitted = liblinear.train(&data, &settings);
    GArray *weights =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)), fitted->w, ridge->width);
    liblinear.destroy(&fitted);
    return weights;
}
