#include "solve/outcome.h"

#include "base/text.h"

#include <math.h>

json_t *spending_to_json(const RunFacts *facts) {
    reckon_usage usage = usage_so_far(facts);
    const Usage *sent = &facts->spending.sent;
    const Usage *reused = &facts->spending.reused;
    return json_pack(
        "{sI sI sI sI sI so sI sb sI so}", "calls", (json_int_t)usage.calls, "cached_calls",
        (json_int_t)usage.cached_calls, "prompt_tokens", (json_int_t)usage.prompt_tokens,
        "completion_tokens", (json_int_t)usage.completion_tokens, "reasoning_tokens",
        (json_int_t)sent->reasoning_tokens + reused->reasoning_tokens, "cost_usd",
        json_number_or_null(usage.cost_usd), "reused_prompt_tokens",
        (json_int_t)sent->reused_tokens + reused->reused_tokens, "estimated", usage.estimated,
        "new_tokens", (json_int_t)sent->prompt_tokens + sent->completion_tokens, "new_cost_usd",
        json_number_or_null(usage.new_cost_usd));
}

json_t *question_to_json(const Search *search, const RunFacts *facts) {
    enum { INPUT_CHARACTERS = 200 }; // the graph's first thought has all of it
    g_autofree char *strategy = spec_to_text(&search->spec);
    g_autofree char *input = text_excerpt(search->problem->text, INPUT_CHARACTERS);
    json_t *question = json_pack("{ss ss ss ss so so sI sn sn}", "run", facts->id, "task",
                                 search->task->name, "input", input, "strategy", strategy, "model",
                                 json_text_or_null(facts->models[ROLE_GENERATOR]), "judge_model",
                                 json_text_or_null(facts->models[ROLE_JUDGE]), "seed",
                                 (json_int_t)facts->seed, "start_score", "start_feedback");
    if (search->task->kind->add_question_fields)
        search->task->kind->add_question_fields(search->problem, question);
    return question;
}

static json_t *statuses_to_json(const Outcome *outcome) {
    json_t *statuses = json_object();
    for (ThoughtStatus status = 0; status < THOUGHT_STATUS_COUNT; status++)
        json_object_set_new(statuses, thought_status_name(status),
                            json_integer(outcome->statuses[status]));
    return statuses;
}

json_t *models_to_json(const RunFacts *facts) {
    json_t *models = json_array();
    for (ModelRole role = 0; role < MODEL_ROLE_COUNT; role++) {
        const Usage *usage = &facts->spending.by_model[role];
        if (facts->models[role])
            json_array_append_new(models,
                                  json_pack("{so sI sI sI so}", "model",
                                            json_text_or_null(facts->models[role]), "calls",
                                            (json_int_t)usage->calls, "prompt_tokens",
                                            (json_int_t)usage->prompt_tokens, "completion_tokens",
                                            (json_int_t)usage->completion_tokens, "cost_usd",
                                            json_number_or_null(usage->cost)));
    }
    return models;
}

static json_t *agreement_to_json(const SearchReport *report) {
    return report->voters ? json_pack("{sisi}", "votes", report->votes, "of", report->voters)
                          : json_null();
}

// In the schema's order.
static json_t *field_agreement_to_json(const Search *search) {
    const SearchReport *report = &search->report;
    g_auto(GStrv) names = schema_property_names(search->problem->reader.schema);
    json_t *fields = json_object();
    for (char **name = names; *name; name++) {
        guint votes = GPOINTER_TO_UINT(g_hash_table_lookup(report->field_votes, *name));
        json_object_set_new(fields, *name,
                            votes ? json_pack("{sisi}", "votes", votes, "of", report->voters)
                                  : json_null());
    }
    return fields;
}

static void add_grade(json_t *document, const Outcome *outcome) {
    GradeVerdict verdict = outcome->grade.verdict;
    json_t *grade =
        json_pack("{so}", "correct",
                  verdict == GRADE_UNKNOWN ? json_null() : json_boolean(verdict == GRADE_CORRECT));
    for (const Metric *metric = outcome->grade.metrics; metric->name; metric++)
        json_object_set_new(grade, metric->name, metric_to_value(metric));
    json_object_set_new(document, "grade", grade);
    if (verdict == GRADE_UNKNOWN)
        return;
    json_object_set_new(document, "any_correct", json_boolean(outcome->any_correct));
    json_object_set_new(document, "first_wrong_step",
                        outcome->first_wrong_step ? json_integer(outcome->first_wrong_step)
                                                  : json_null());
}

const json_t *outcome_document(Outcome *outcome) {
    if (outcome->document)
        return outcome->document;
    const reckon_result *result = &outcome->result;
    const Search *search = outcome->search;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"status", json_string(status_names[result->status])},
        {"stop", json_string(stop_names[result->stop])},
        {"answer", json_text_or_null(result->answer)},
        {"working", json_text_or_null(result->working)},
        {"feedback", json_text_or_null(result->feedback)},
        {"score", json_number_or_null(result->score)},
        {"key", json_text_or_null(result->key)},
        {"tests_run", result->tests_run < 0 ? json_null() : json_integer(result->tests_run)},
        {"agreement", agreement_to_json(&search->report)},
        {"confidence", json_number_or_null(result->confidence)},
        {"sources", json_array()}, // until a graph finds some
        {"escalated", json_boolean(search->report.is_escalated)},
        {"error", json_text_or_null(outcome->error ? outcome->error->message : NULL)},
        {"usage", spending_to_json(&outcome->facts)},
        {"thoughts", json_integer(result->thoughts)},
        {"visited", json_integer(result->visited)},
        {"expanded", json_integer(result->expanded)},
        {"hops", json_integer(result->hops)},
        {"volume", json_integer(result->volume)},
        {"seconds", json_real(result->seconds)},
        {"answer_thought", outcome->answer ? json_integer(outcome->answer->id) : json_null()},
        {"path", json_from_strv((char *const *)result->path)},
        {"notes", json_from_strv((char *const *)result->notes)},
        {"statuses", statuses_to_json(outcome)},
        {"unscored", json_integer(search->counts.unscored)},
        {"dropped_lines", json_integer(search->counts.dropped_lines)},
        {"warnings", json_from_strv((char *const *)result->warnings)},
    };
    json_t *document = question_to_json(search, &outcome->facts);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set_new(document, members[i].key, members[i].value);
    if (g_hash_table_size(search->report.field_votes))
        json_object_set_new(document, "field_agreement", field_agreement_to_json(search));
    json_object_update(document, search->report.details);
    json_object_update(document, outcome->kind_fields);
    if (outcome->message)
        json_object_set_new(document, "message", chat_message_to_json(outcome->message, true));
    if (outcome->facts.models[ROLE_ESCALATION])
        json_object_set_new(document, "models", models_to_json(&outcome->facts));
    if (outcome->grade.verdict != GRADE_NONE)
        add_grade(document, outcome);
    return outcome->document = document;
}

static json_t *exchange_id(const Exchange *exchange) {
    return exchange ? json_integer(exchange->id) : json_null();
}

static json_t *thought_to_json(const Thought *thought) {
    json_t *parents = json_array();
    for (guint i = 0; i < thought->parents->len; i++)
        json_array_append_new(parents, json_integer(((Thought *)thought->parents->pdata[i])->id));
    json_t *merged_into =
        thought->merged_into ? json_integer(thought->merged_into->id) : json_null();
    return json_pack("{si so ss ss so ss so so so so si so si so so so}", "id", thought->id,
                     "parents", parents, "kind", thought_kind_name(thought->kind), "text",
                     thought->text, "score", json_number_or_null(thought_shown_score(thought)),
                     "status", thought_status_name(thought->status), "reason",
                     json_text_or_null(thought->reason), "state", json_text_or_null(thought->state),
                     "answer", json_text_or_null(thought->answer), "merged_into", merged_into,
                     "hops", thought->hops, "made_by", exchange_id(thought->made_by), "sample",
                     thought->sample, "scored_by", exchange_id(thought->scored_by), "scope",
                     json_text_or_null(thought->scope), "confidence",
                     thought->confidence ? json_real(thought->confidence) : json_null());
}

static json_t *exchange_to_json(const Exchange *exchange) {
    json_t *document =
        json_pack("{si ss ss so sI sI}", "id", exchange->id, "name", exchange->name, "prompt",
                  exchange->prompt, "replies", json_from_strv(exchange->replies), "prompt_tokens",
                  (json_int_t)exchange->prompt_tokens, "completion_tokens",
                  (json_int_t)exchange->completion_tokens);
    if (exchange->reasoning_tokens)
        json_object_set_new(document, "reasoning_tokens", json_integer(exchange->reasoning_tokens));
    if (exchange->reasoning)
        json_object_set_new(document, "reasoning", json_from_strv(exchange->reasoning));
    return document;
}

static void append_value(GString *text, bool is_first, json_t *value) {
    json_append_to(g_string_append(text, is_first ? "" : ","), value, JSON_RESULT_PRECISION);
    json_decref(value);
}

char *graph_to_text(const Search *search, const json_t *document) {
    const Graph *graph = search->graph;
    GString *text = g_string_new("{");
    if (document) {
        json_append_to(text, document, JSON_EMBED | json_precision_of(document));
        g_string_append_c(text, ',');
    }
    g_string_append(text, "\"graph\":[");
    for (guint i = 0; i < graph->thoughts->len; i++)
        append_value(text, i == 0, thought_to_json(graph->thoughts->pdata[i]));
    g_string_append(text, "],\"exchanges\":[");
    for (guint i = 0; i < graph->exchanges->len; i++)
        append_value(text, i == 0, exchange_to_json(graph->exchanges->pdata[i]));
    g_string_append_c(text, ']');
    if (json_is_object(problem_as_json(search->problem)))
        json_append_to(g_string_append(text, ",\"fields\":"), search->problem->fields, 0);
    return g_string_free(g_string_append_c(text, '}'), FALSE);
}
