#include "graphs/summary/room.h"

#include <string.h>

static const double TEMPERATURE = 0.5; // the candidates must differ, and yet keep to the text

static json_t *measure_room(const Capacity *capacity, const void *payload) {
    enum { TOKENS_A_MESSAGE = 8 };
    const Request *request = payload;
    gint64 used = capacity->framing;
    for (guint i = 0; i < request->messages->len; i++) {
        const char *text = request_message(request, i)->text;
        used += TOKENS_A_MESSAGE + tokens_count(&capacity->tokenizer, text, strlen(text));
    }
    used += capacity->tokenizer.count ? 0 : used / 16;
    return json_pack("{sI}", "room",
                     (json_int_t)(capacity->context
                                      ? CLAMP(capacity->context - used, 0, UNKNOWN_ROOM)
                                      : UNKNOWN_ROOM));
}

// The measurement is journalled, so that a replay makes the same choices with no model.
guint room_after(Search *search, const Request *request) {
    g_autofree char *digest = request_prefix_digest(request, request->messages->len);
    g_autoptr(json_t) question = json_pack("[ss]", "room", digest);
    const json_t *found = scheduler_measure(search->calls, question, measure_room, request, NULL);
    guint room = found ? (guint)json_count_at(found, "room") : UNKNOWN_ROOM;
    if (room == UNKNOWN_ROOM)
        return room;
    return room - MIN(scheduler_thinking_room(search->calls, request), room / 2);
}

Request *request_without_text(const Job *job, PromptId prompt, const Bindings *bindings,
                              guint samples) {
    Scope *whole = scopes_whole(job->run->scopes);
    gsize start = scope_slice(whole, NULL).range.from;
    Scope *empty = scope_with_range(whole, NULL, (Range){start, start});
    return search_request(job->run->search, scope_problem(empty), prompt, bindings, samples);
}

void job_ask_within(Job *job, JobStep *next, PromptId prompt, Request *request, guint tokens,
                    const char *draw) {
    Search *search = job->run->search;
    tokens = search->sampling.max_tokens ? search->sampling.max_tokens : tokens;
    guint room = room_after(search, request);
    request->max_tokens = CLAMP(room, 1, tokens);
    if (search_may_choose_temperature(search))
        request->temperature = TEMPERATURE;
    job_ask(job, next, ROLE_GENERATOR, request, draw);
    ((Ask *)job->calls->pdata[job->calls->len - 1])->prompt = prompt;
}
