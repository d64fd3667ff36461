#include "calls/journal.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

#define OUTCOME_POSITION "-1" // of a failure or a command's result; samples count from 0

static const char *const finish_names[] = {"missing", "stop", "length", "refused", NULL};

static const struct {
    const char *name;
    size_t offset;
} counts[] = {
    {"calls", offsetof(Usage, calls)},
    {"prompt_tokens", offsetof(Usage, prompt_tokens)},
    {"completion_tokens", offsetof(Usage, completion_tokens)},
    {"reasoning_tokens", offsetof(Usage, reasoning_tokens)},
    {"reused_tokens", offsetof(Usage, reused_tokens)},
    {"cache_write_tokens", offsetof(Usage, cache_write_tokens)},
    {"estimated_calls", offsetof(Usage, estimated_calls)},
};

static const struct {
    const char *name;
    ErrorCode code;
} failures[] = {{"error", ERROR_CALL},        {"bad_request", ERROR_BAD_REQUEST},
                {"overflow", ERROR_OVERFLOW}, {"budget", ERROR_BUDGET},
                {"deadline", ERROR_DEADLINE}, {"shared_budget", ERROR_SHARED_BUDGET}};

static json_t *usage_to_entry(const Usage *usage) {
    json_t *entry = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        gint64 count = G_STRUCT_MEMBER(gint64, usage, counts[i].offset);
        if (count)
            json_object_set_new(entry, counts[i].name, json_integer(count));
    }
    if (usage->cost > 0)
        json_object_set_new(entry, "cost", json_real(usage->cost));
    return entry;
}

static Usage usage_from_entry(const json_t *entry) {
    Usage usage = {.cost = json_number_value(json_object_get(entry, "cost"))};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        G_STRUCT_MEMBER(gint64, &usage, counts[i].offset) = json_count_at(entry, counts[i].name);
    return usage;
}

static json_t *sample_to_entry(const Sample *sample, const Request *request) {
    json_t *entry =
        json_pack("{ss ss ss* ss* ss* ss*}", "finish", finish_names[sample->finish], "text",
                  sample->text, "reasoning", sample->reasoning, "tool_calls", sample->calls,
                  "opaque", sample->opaque, "stop_text", sample->stop_text);
    json_t *weights = sample->weights ? json_array() : NULL;
    for (guint i = 0; weights && request->choices[i]; i++)
        json_array_append_new(weights, json_number_or_null(sample->weights[i]));
    if (weights)
        json_object_set_new(entry, "weights", weights);
    g_autofree char *hidden = sample->hidden
                                  ? g_base64_encode(g_bytes_get_data(sample->hidden, NULL),
                                                    g_bytes_get_size(sample->hidden))
                                  : NULL;
    if (hidden)
        json_object_set_new(entry, "hidden", json_string(hidden));
    return entry;
}

static bool sample_from_entry(const json_t *entry, const Request *request, Sample *sample) {
    const char *finish = json_text_at(entry, "finish");
    if (!finish || text_index(finish, finish_names) <= FINISH_MISSING ||
        !json_text_at(entry, "text"))
        return false;
    const char *hidden = json_text_at(entry, "hidden");
    if (request->want == WANT_HIDDEN && !hidden)
        return false;
    sample_clear(sample);
    if (hidden) {
        gsize size = 0;
        guchar *bytes = g_base64_decode(hidden, &size);
        sample->hidden = g_bytes_new_take(bytes, size);
    }
    sample->finish = text_index(finish, finish_names);
    sample->text = g_strdup(json_text_at(entry, "text"));
    sample->reasoning = g_strdup(json_text_at(entry, "reasoning"));
    sample->calls = g_strdup(json_text_at(entry, "tool_calls"));
    sample->opaque = g_strdup(json_text_at(entry, "opaque"));
    sample->stop_text = g_strdup(json_text_at(entry, "stop_text"));
    if (request->want == WANT_WEIGHTS || request->want == WANT_SURPRISE)
        sample->weights = g_new(double, g_strv_length(request->choices));
    for (guint i = 0; sample->weights && request->choices[i]; i++)
        sample->weights[i] =
            json_number_value(json_array_get(json_object_get(entry, "weights"), i));
    return true;
}

// Releases 0.1 and 0.2 stored only the message.
static Overflow overflow_from_entry(const json_t *outcome) {
    const char *message = json_text_at(outcome, "overflow");
    if (message && !json_object_get(outcome, "context"))
        return overflow_read(message);
    return (Overflow){(guint)json_count_at(outcome, "context"),
                      (guint)json_count_at(outcome, "prompt")};
}

static json_t *entry_at(const json_t *entries, guint position) {
    char name[16];
    g_snprintf(name, sizeof name, "%u", position);
    return json_object_get(entries, name);
}

bool journal_load_reply(const Journal *journal, const char *key, const Request *request,
                        Reply *reply, double most_calls, Usage *usage, GError **failure,
                        GError **error) {
    g_autoptr(json_t) entries =
        journal->store ? store_get(journal->store, key, error) : json_object();
    if (!entries)
        return false;
    for (guint i = 0; i < reply->count; i++) {
        const json_t *entry = entry_at(entries, i);
        if (reply->samples[i].finish != FINISH_MISSING)
            continue;
        Usage part = usage_from_entry(json_object_get(entry, "usage"));
        if ((double)(usage->calls + part.calls) > most_calls)
            break;
        if (sample_from_entry(entry, request, &reply->samples[i]))
            usage_add(usage, &part);
    }
    const json_t *outcome = json_object_get(entries, OUTCOME_POSITION);
    if (failure && reply_missing(reply))
        reply->overflow = overflow_from_entry(outcome);
    for (size_t i = 0; i < G_N_ELEMENTS(failures) && reply_missing(reply); i++)
        if (json_text_at(outcome, failures[i].name))
            return !fail(failure, failures[i].code, "%s", json_text_at(outcome, failures[i].name));
    return true;
}

static StoreWriter writer(Journal *journal) {
    journal->has_written = true;
    return (StoreWriter){journal->run, journal->deadline};
}

bool journal_save_samples(Journal *journal, const char *key, const Request *request, Reply *reply,
                          const GArray *positions, const Usage *usage, GError **error) {
    if (!journal->store || journal->only_reads)
        return true;
    g_autoptr(json_t) entries = json_object();
    for (guint i = 0; i < positions->len; i++) {
        guint position = g_array_index(positions, guint, i);
        g_autofree char *name = text_from_number(position);
        json_t *entry = sample_to_entry(&reply->samples[position], request);
        if (i == 0)
            json_object_set_new(entry, "usage", usage_to_entry(usage));
        json_object_set_new(entries, name, entry);
    }
    bool clashed = false;
    if (!store_put(journal->store, writer(journal), key, entries, KEEP_STORED, &clashed, error))
        return false;
    g_autoptr(json_t) stored = clashed ? store_get(journal->store, key, error) : NULL;
    for (guint i = 0; stored && i < positions->len; i++) {
        guint position = g_array_index(positions, guint, i);
        sample_from_entry(entry_at(stored, position), request, &reply->samples[position]);
    }
    return !clashed || stored;
}

bool journal_save_value(Journal *journal, const char *key, json_t *value, GError **error) {
    g_autoptr(json_t) entries = json_pack("{sO}", OUTCOME_POSITION, value);
    return !journal->store || journal->only_reads ||
           store_put(journal->store, writer(journal), key, entries, REPLACE_STORED, NULL, error);
}

bool journal_save_failure(Journal *journal, const char *key, const GError *failure,
                          Overflow overflow, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
        if (!error_is(failure, failures[i].code))
            continue;
        g_autoptr(json_t) value =
            json_pack("{so si si}", failures[i].name, json_text_or_null(failure->message),
                      "context", overflow.context, "prompt", overflow.prompt);
        return journal_save_value(journal, key, value, error);
    }
    return true;
}

char *journal_command_key(const Subprocess *command) {
    g_autoptr(json_t) parts =
        json_pack("[ooo]", json_from_strv(command->argv), json_text_or_null(command->purpose),
                  json_string(command->question));
    g_autofree char *text = json_to_text(parts, 0);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

json_t *journal_value_of_command(const SubprocessResult *result) {
    return json_pack("{sisbssssso*}", "status", result->status, "timed_out", result->timed_out,
                     "output", result->output, "errors", result->errors, "changed_a_file",
                     result->changed_a_file ? json_true() : NULL);
}

SubprocessResult *journal_command_of_value(json_t *value) {
    int status = 0;
    int timed_out = 0;
    const char *output = NULL;
    const char *errors = NULL;
    if (json_unpack(value, "{sisbssss}", "status", &status, "timed_out", &timed_out, "output",
                    &output, "errors", &errors) != 0)
        return NULL;
    SubprocessResult *result = g_new(SubprocessResult, 1);
    *result = (SubprocessResult){status, timed_out, g_strdup(output), g_strdup(errors),
                                 .changed_a_file =
                                     json_is_true(json_object_get(value, "changed_a_file"))};
    return result;
}

json_t *journal_load_value(const Journal *journal, const char *key, GError **error) {
    g_autoptr(json_t) entries = journal->store ? store_get(journal->store, key, error) : NULL;
    return json_incref(json_object_get(entries, OUTCOME_POSITION));
}
