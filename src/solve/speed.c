#include "solve/speed.h"

#include "base/json.h"
#include "model/hub/files.h"

#include <math.h>
#include <string.h>

static char *speeds_path(void) {
    return g_build_filename(g_get_user_cache_dir(), "reckon", "speeds.json", NULL);
}

static json_t *load_speeds(void) {
    g_autofree char *path = speeds_path();
    g_autoptr(json_t) speeds = json_load_file(path, 0, NULL);
    return json_is_object(speeds) ? g_steal_pointer(&speeds) : json_object();
}

static char *key_of(const Model *model) {
    g_autofree char *location = model_location(model);
    g_autofree char *both = g_strdup_printf("%s %u", location, model_options(model)->threads);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, both, -1);
}

// On a CPU, reading is bound by arithmetic and writing by memory, and both grow with the weights. A
// model that is not downloaded yet is taken to be as large as the default one.
static ModelSpeed guess_speed(const Model *model) {
    const double bytes_read = 2e11, bytes_written = 2e10,
                 usual_bytes = 2e9; // the first two a second
    if (!model->type->files)
        return (ModelSpeed){.read_rate = 1000, .write_rate = 50};
    g_auto(GStrv) files = model->type->files(model, false, NULL, NULL);
    double bytes = files ? fmax((double)model_file_bytes(files[0]), 1) : usual_bytes;
    return (ModelSpeed){bytes_read / bytes, bytes_written / bytes};
}

ModelSpeed model_speed_recall(const Model *model) {
    g_autoptr(json_t) speeds = load_speeds();
    g_autofree char *key = key_of(model);
    double read = json_number_value(json_object_get(json_object_get(speeds, key), "read"));
    double write = json_number_value(json_object_get(json_object_get(speeds, key), "write"));
    ModelSpeed guess = guess_speed(model);
    return (ModelSpeed){read > 0 ? read : guess.read_rate, write > 0 ? write : guess.write_rate,
                        read > 0 && write > 0};
}

static double rate_of(gint64 tokens, gint64 fewest, gint64 from, gint64 to) {
    return tokens >= fewest && from && to > from
               ? (double)tokens * G_USEC_PER_SEC / (double)(to - from)
               : 0;
}

ModelSpeed model_speed_of_call(const CallProgress *progress, const Usage *usage) {
    enum { FEWEST_READ = 100, FEWEST_WRITTEN = 16 };
    return (ModelSpeed){rate_of(usage->prompt_tokens - usage->reused_tokens, FEWEST_READ,
                                progress->began, progress->first_token),
                        rate_of(usage->completion_tokens - 1, FEWEST_WRITTEN, progress->first_token,
                                progress->ended),
                        true};
}

// A failure costs only the next estimate.
void model_speed_remember(const Model *model, ModelSpeed speed) {
    if (speed.read_rate <= 0 && speed.write_rate <= 0)
        return;
    g_autoptr(json_t) speeds = load_speeds();
    g_autofree char *key = key_of(model);
    if (!json_is_object(json_object_get(speeds, key)))
        json_object_set_new(speeds, key, json_object());
    if (speed.read_rate > 0)
        json_object_set_new(json_object_get(speeds, key), "read", json_real(speed.read_rate));
    if (speed.write_rate > 0)
        json_object_set_new(json_object_get(speeds, key), "write", json_real(speed.write_rate));
    g_autofree char *path = speeds_path();
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = json_to_text(speeds, JSON_REAL_PRECISION(4));
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents(path, text, -1, NULL);
}

// tokens_estimate errs on the high side, and a time should not.
static double likely_tokens(const char *text) {
    enum { BYTES_A_TOKEN = 4 };
    return (double)strlen(text) / BYTES_A_TOKEN;
}

// The calls of one wave run side by side, and later waves are taken to be as wide as the first. A
// server reads and writes a wave in the time of one call. In-process, calls share all but their
// last message, and a batch costs at least what reading as many tokens would.
double model_speed_seconds(const Model *model, const GPtrArray *first, double calls,
                           double samples) {
    enum { USUAL_REPLY_TOKENS = 200 };
    if (!first->len)
        return 0;
    double shared = 0, own = 0, reply = 0, width = 0; // the first three are tokens of a mean call
    for (guint i = 0; i < first->len; i++) {
        const Request *request = first->pdata[i];
        for (guint j = 0; j < request->messages->len; j++) {
            double tokens = likely_tokens(request_message(request, j)->text) / first->len;
            own += j + 1 == request->messages->len ? tokens : 0;
            shared += j + 1 == request->messages->len ? 0 : tokens;
        }
        reply += (double)MIN(request->max_tokens, USUAL_REPLY_TOKENS) / first->len;
        width += request->samples;
    }
    ModelSpeed speed = model_speed_recall(model);
    double writing = reply * ceil(samples / width) / speed.write_rate;
    if (!model_capabilities(model).share_kv_cache)
        return writing + ceil(calls / first->len) * (shared + own) / speed.read_rate;
    return fmax(writing, reply * samples / speed.read_rate) +
           (shared + own * calls) / speed.read_rate;
}

double model_speed_reading_seconds(const Model *model, double tokens, double parts, double calls) {
    enum { OWN_TOKENS_A_CALL = 50, REPLY_TOKENS_A_PART = 60 };
    ModelSpeed speed = model_speed_recall(model);
    return (tokens + OWN_TOKENS_A_CALL * calls) / speed.read_rate +
           REPLY_TOKENS_A_PART * MIN(parts, calls) / speed.write_rate;
}
