#include "server/chat_request.h"

#include "base/limits.h"
#include "base/text.h"
#include "server/chat_input.h"

#include <math.h>
#include <string.h>

enum { MOST_QUEUED_BYTES = 128 << 20 };

static bool check_features(const json_t *body, Rejection *rejection) {
    static const char *const lacking[] = {
        "functions", "function_call", "logprobs",           "top_logprobs",
        "audio",     "prediction",    "web_search_options", NULL};
    const json_t *modalities = member(body, "modalities");
    for (size_t i = 0; i < json_array_size(modalities); i++)
        if (g_strcmp0(json_string_value(json_array_get(modalities, i)), "text") != 0)
            return UNSUPPORTED("modalities", "'modalities' other than text are not supported");
    return refuse_members(body, lacking, rejection);
}

// Leaves `*number` as it is when the member is absent.
static bool read_number(const json_t *body, const char *key, double least, double most,
                        double *number, Rejection *rejection) {
    const json_t *value = member(body, key);
    if (!value)
        return true;
    *number = json_number_value(value);
    return (json_is_number(value) && *number >= least && *number <= most) ||
           INVALID(key, "'%s' must be a number from %g to %g", key, least, most);
}

static void set_number(reckon_run *run, const char *option, double number) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isnan(number))
        reckon_run_set_option(run, option, g_ascii_dtostr(digits, sizeof digits, number), NULL);
}

static void set_seed(reckon_run *run, guint64 seed) {
    g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, seed);
    reckon_run_set_option(run, "seed", digits, NULL);
}

// To llama.cpp and Ollama, a negative limit is none.
static bool read_limit(const json_t *body, const char *key, double *tokens, Rejection *rejection) {
    return json_number_value(member(body, key)) < 0 ||
           read_number(body, key, 1, 1e9, tokens, rejection);
}

static bool read_sampling(reckon_run *run, const json_t *body, guint index, bool replay,
                          Rejection *rejection) {
    double temperature = NAN;
    double tokens = NAN;
    const Option *range = &option_table[OPTION_TEMPERATURE];
    if (!read_number(body, "temperature", range->least, range->most, &temperature, rejection) ||
        !read_limit(body, "max_tokens", &tokens, rejection) ||
        !read_limit(body, "max_completion_tokens", &tokens, rejection))
        return false;
    set_number(run, "temperature", temperature);
    set_number(run, "reply-limit", floor(tokens));
    const json_t *seed = member(body, "seed");
    if (seed && !json_is_integer(seed))
        return INVALID("seed", "'seed' must be a whole number");
    if (seed || (replay && index))
        set_seed(run, (guint64)json_integer_value(seed) + index);
    else if (!replay)
        set_seed(run, (guint64)g_random_int() << 16 ^ g_random_int());
    return true;
}

static bool check_switch(const json_t *body, const char *key, Rejection *rejection) {
    return !member(body, key) || json_is_boolean(member(body, key)) ||
           INVALID(key, "'%s' must be true or false", key);
}

static bool read_delivery(Chat *chat, const json_t *body, Rejection *rejection) {
    enum { MOST_STOPS = 16 };
    json_t *stop = member(body, "stop");
    g_autoptr(json_t) stops = json_is_array(stop) ? json_incref(stop) : json_pack("[O*]", stop);
    chat->stops = g_new0(char *, MOST_STOPS + 1);
    for (size_t i = 0, kept = 0; i < json_array_size(stops); i++) {
        const char *text = json_string_value(json_array_get(stops, i));
        if (i == MOST_STOPS || !text)
            return INVALID("stop", "'stop' takes up to %d texts", MOST_STOPS);
        if (*text)
            chat->stops[kept++] = g_strdup(text);
    }
    chat->streams = json_is_true(member(body, "stream"));
    chat->wants_usage = json_is_true(member(member(body, "stream_options"), "include_usage"));
    return check_switch(body, "stream", rejection) && check_switch(body, "store", rejection);
}

// The searches of a request share its budget equally. The first calls for all parts are made at
// once, so what could never be afforded must not begin.
static bool fit_to_budget(Chat *chat, reckon_run *run, double searches, Rejection *rejection) {
    const reckon_estimate *estimate = NULL;
    g_autoptr(reckon_error) error = NULL;
    if (reckon_run_estimate(run, &estimate, &error))
        return INVALID(error_member(error) ? error_member(error) : "messages", "%s",
                       reckon_error_message(error));
    chat->seconds = estimate->seconds_cap;
    if (searches > 1) {
        budget_lower(run, "calls", floor(estimate->call_cap / searches));
        budget_lower(run, "tokens", floor(estimate->token_cap / searches));
        budget_lower(run, "usd", estimate->usd_cap / searches);
    }
    double parts = (double)estimate->parts * searches;
    return estimate->parts < 2 ||
           (parts <= estimate->call_cap &&
            parts * (double)estimate->repeated_bytes <= MOST_QUEUED_BYTES) ||
           INVALID(
               "messages",
               "the input makes %.0f parts, too many for this request's budget or the length of its context",
               parts);
}

static bool add_run(Chat *chat, const ResolvedModel *resolved, double searches,
                    Rejection *rejection) {
    guint index = chat->runs->len;
    json_t *body = chat->translation.body;
    json_t *ignored = index ? NULL : chat->translation.ignored;
    g_autoptr(GError) error = NULL;
    reckon_run *run = resolved_model_new_run(resolved, &error);
    if (!run)
        return INVALID("model", "%s", error->message);
    g_ptr_array_add(chat->runs, run);
    if (json_is_false(member(body, "store")))
        reckon_run_set_option(run, "no-store", "on", NULL);
    if (json_array_size(member(body, "tools")) &&
        g_strcmp0(json_text_at(body, "tool_choice"), "none") != 0)
        run_end_vote_early(run);
    if (!chat->streams)
        run_set_default_seconds(run, DEFAULT_REQUEST_SECONDS);
    else if (!index)
        reckon_run_set_option(run, "relay", "on", NULL);
    if (g_str_equal(reckon_task_describe(resolved->task)->name, "ask"))
        reckon_run_set_option(run, "keep-fences", "on", NULL);
    return read_sampling(run, body, index, reckon_engine_describe(resolved->engine)->replay,
                         rejection) &&
           (chat->is_passed_on ? chat_input_as_it_came(run, body, index, ignored, rejection)
                               : chat_input_as_problem(run, body, ignored, rejection)) &&
           budget_read(run, member(body, "budget"), rejection) &&
           fit_to_budget(chat, run, searches, rejection);
}

static bool read_body(Chat *chat, const Catalog *catalog, Rejection *rejection) {
    enum { LONGEST_NAME = 2000 };
    const json_t *body = chat->translation.body;
    chat->model = json_text_at(body, "model");
    g_autoptr(GError) error = NULL;
    g_auto(ResolvedModel) resolved = {0};
    double searches = 1;
    if (!chat->model || strlen(chat->model) > LONGEST_NAME)
        return INVALID("model", "'model' must be a name of the form [TASK/]STRATEGY[@MODEL]");
    if (!catalog_find(catalog, chat->model, chat_needs_passing_on(body) ? "chat" : "ask", &resolved,
                      &error))
        return reject(rejection, 404, "model_not_found", "model", "%s", error->message);
    chat->is_passed_on = reckon_task_describe(resolved.task)->is_chat;
    if (!check_features(body, rejection) || !read_delivery(chat, body, rejection) ||
        !read_number(body, "n", 1, LIMIT_REQUEST_SEARCHES, &searches, rejection))
        return false;
    while (chat->runs->len < floor(searches))
        if (!add_run(chat, &resolved, floor(searches), rejection))
            return false;
    return true;
}

Chat *chat_read(const Catalog *catalog, json_t *given,
                bool (*translate)(ChatTranslation *, Rejection *), Rejection *rejection) {
    g_autoptr(Chat) chat = g_new(Chat, 1);
    *chat = (Chat){.runs = g_ptr_array_new_with_free_func((GDestroyNotify)reckon_run_free),
                   .translation = translation_new(given),
                   .created = g_get_real_time() / G_USEC_PER_SEC,
                   .blocks = g_ptr_array_new(),
                   .sent = g_string_new(NULL),
                   .sent_reasoning = g_string_new(NULL)};
    return translate(&chat->translation, rejection) && read_body(chat, catalog, rejection)
               ? g_steal_pointer(&chat)
               : NULL;
}

reckon_run *chat_first_run(const Chat *chat) {
    return chat->runs->pdata[0];
}

void chat_cancel(const Chat *chat) {
    for (guint i = 0; i < chat->runs->len; i++)
        reckon_run_cancel(chat->runs->pdata[i]);
}

void chat_free(Chat *chat) {
    if (!chat)
        return;
    g_ptr_array_unref(chat->runs);
    g_strfreev(chat->stops);
    translation_clear(&chat->translation);
    g_ptr_array_unref(chat->blocks);
    g_string_free(chat->sent, TRUE);
    g_string_free(chat->sent_reasoning, TRUE);
    g_free(chat);
}
