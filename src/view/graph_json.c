#include "view/outcome.h"

static json_t *exchange_id(const Exchange *exchange) {
    return exchange ? json_integer(exchange->id) : json_null();
}

static json_t *thought_to_json(const Thought *thought) {
    json_t *parents = json_array();
    for (guint i = 0; i < thought->parents->len; i++)
        json_array_append_new(parents, json_integer(((Thought *)thought->parents->pdata[i])->id));
    json_t *merged_into =
        thought->merged_into ? json_integer(thought->merged_into->id) : json_null();
    return json_pack(
        "{si so ss ss so ss so so so so si so si so so so}", "id", thought->id, "parents", parents,
        "kind", thought_kind_name(thought->kind), "text", thought->text, "score",
        json_number_or_null(thought->score), "status", thought_status_name(thought->status),
        "reason", json_text_or_null(thought->reason), "state", json_text_or_null(thought->state),
        "answer", json_text_or_null(thought->answer), "merged_into", merged_into, "hops",
        thought->hops, "made_by", exchange_id(thought->made_by), "sample", thought->sample,
        "scored_by", exchange_id(thought->scored_by), "scope", json_text_or_null(thought->scope),
        "confidence", thought->confidence ? json_real(thought->confidence) : json_null());
}

static json_t *exchange_to_json(const Exchange *exchange) {
    return json_pack("{si ss ss so sI sI}", "id", exchange->id, "name", exchange->name, "prompt",
                     exchange->prompt, "replies", json_from_strv(exchange->replies),
                     "prompt_tokens", (json_int_t)exchange->prompt_tokens, "completion_tokens",
                     (json_int_t)exchange->completion_tokens);
}

json_t *graph_to_json(const Graph *graph) {
    json_t *thoughts = json_array();
    json_t *exchanges = json_array();
    for (guint i = 0; i < graph->thoughts->len; i++)
        json_array_append_new(thoughts, thought_to_json(graph->thoughts->pdata[i]));
    for (guint i = 0; i < graph->exchanges->len; i++)
        json_array_append_new(exchanges, exchange_to_json(graph->exchanges->pdata[i]));
    return json_pack("{soso}", "graph", thoughts, "exchanges", exchanges);
}
