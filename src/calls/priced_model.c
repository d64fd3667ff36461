#include "calls/runtime.h"

#include "base/error.h"
#include "model/hub/files.h"

#include <stdint.h>
#include <sys/stat.h>

PricedModel *priced_model_new(Model *model, const Price *price, const char *alias) {
    PricedModel *priced = g_new0(PricedModel, 1);
    priced->model = model;
    priced->price = *price;
    priced->has_alias = alias != NULL;
    priced->identity = alias ? g_strconcat("alias ", alias, NULL) : NULL;
    return priced;
}

void priced_model_free(PricedModel *priced) {
    if (!priced)
        return;
    model_free(priced->model);
    g_free(priced->identity);
    g_free(priced->digest);
    g_free(priced);
}

// Changes whenever a file does: no program can set the time of its last change of status.
static char *stamp_of(char *const *files) {
    GString *stamp = g_string_new(NULL);
    for (; *files; files++) {
        struct stat status = {0};
        stat(*files, &status);
        g_string_append_printf(stamp, "%ju %jd %jd.%ld;", (uintmax_t)status.st_ino,
                               (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                               status.st_ctim.tv_nsec);
    }
    return g_string_free(stamp, FALSE);
}

// MD5 is GLib's fastest hash, and this guards against accidents, not forgery.
static char *digest_of(char *const *files, const Observer *observer, GError **error) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (; *files; files++)
        if (!model_file_hash(*files, checksum, "fingerprinting the model, once", observer, error))
            return NULL;
    return g_strdup(g_checksum_get_string(checksum));
}

static char *identify_files(Model *model, Store *store, bool replay, const Observer *observer,
                            GError **error) {
    g_autofree char *name = model_location(model);
    g_autoptr(json_t) known = store_get_model(store, name, error);
    if (!known)
        return NULL;
    g_auto(GStrv) files = model->type->files(model, !replay, observer, replay ? NULL : error);
    g_autofree char *stamp = files ? stamp_of(files) : NULL;
    if (files ? g_strcmp0(stamp, json_text_at(known, "stamp")) == 0
              : replay && json_is_object(known))
        return g_strdup(json_text_at(known, "digest"));
    if (!files && replay)
        fail(
            error, ERROR_STORE,
            "--replay: the store has no replies of the model %s; name the stored run's with -m, or run without --replay",
            name);
    g_autofree char *digest = files ? digest_of(files, observer, error) : NULL;
    if (!digest ||
        (!store_is_read_only(store) && !store_put_model(store, name, stamp, digest, error)))
        return NULL;
    return g_steal_pointer(&digest);
}

static char *identify(Model *model, Store *store, bool replay, const Observer *observer,
                      GError **error) {
    if (!store || !model->type->files)
        return model_location(model);
    g_autofree char *digest = identify_files(model, store, replay, observer, error);
    // The context's size decides where a reply is cut off.
    return digest ? g_strdup_printf("file %s %u", digest, model_options(model)->context) : NULL;
}

const char *priced_model_identity(PricedModel *priced, Store *store, bool replay,
                                  const Observer *observer, GError **error) {
    if (priced->identity)
        return priced->identity;
    if (!setup_lock_take(&priced->model->setup, observer, error))
        return NULL;
    if (!priced->identity)
        priced->identity = identify(priced->model, store, replay, observer, error);
    setup_lock_release(&priced->model->setup);
    return priced->identity;
}

const char *priced_model_digest(PricedModel *priced, Store *store, bool replay,
                                const Observer *observer, GError **error) {
    Model *model = priced->model;
    if (priced->digest)
        return priced->digest;
    if (!setup_lock_take(&model->setup, observer, error))
        return NULL;
    if (!priced->digest && store) {
        priced->digest = identify_files(model, store, replay, observer, error);
    } else if (!priced->digest) {
        g_auto(GStrv) files = model->type->files(model, true, observer, error);
        priced->digest = files ? digest_of(files, observer, error) : NULL;
    }
    setup_lock_release(&model->setup);
    return priced->digest;
}

WorstCase priced_model_worst(const PricedModel *priced, const Request *request, guint allowance) {
    return worst_of(request, allowance, &priced->price, priced->model->writes_cache);
}
