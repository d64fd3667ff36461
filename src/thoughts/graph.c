#include "thoughts/graph.h"

#include "base/invariant.h"

#include <math.h>

static void exchange_free(Exchange *exchange) {
    g_free(exchange->name);
    g_free(exchange->prompt);
    g_strfreev(exchange->replies);
    g_strfreev(exchange->reasoning);
    g_free(exchange->shares);
    g_free(exchange);
}

Graph *graph_new(const char *input) {
    Graph *graph = g_new0(Graph, 1);
    graph->thoughts = g_ptr_array_new_with_free_func((GDestroyNotify)thought_free);
    graph->exchanges = g_ptr_array_new_with_free_func((GDestroyNotify)exchange_free);
    graph->in_added_order = g_ptr_array_new();
    graph_add(graph, thought_new(KIND_INPUT, input, NULL));
    return graph;
}

void graph_free(Graph *graph) {
    if (!graph)
        return;
    g_ptr_array_unref(graph->thoughts);
    g_ptr_array_unref(graph->exchanges);
    g_ptr_array_unref(graph->in_added_order);
    g_free(graph);
}

Thought *graph_root(const Graph *graph) {
    return graph->thoughts->pdata[0];
}

Thought *thought_new(ThoughtKind kind, const char *text, Thought *parent) {
    Thought *thought = g_new0(Thought, 1);
    thought->kind = kind;
    thought->text = g_strdup(text ? text : "");
    thought->scores = (Scores){NAN, NAN};
    thought->parents = g_ptr_array_sized_new(1);
    if (parent)
        thought_add_parent(thought, parent);
    return thought;
}

void thought_add_parent(Thought *thought, Thought *parent) {
    g_ptr_array_add(thought->parents, parent);
    thought->hops = MAX(thought->hops, parent->hops + 1);
}

void thought_free(Thought *thought) {
    if (!thought)
        return;
    g_ptr_array_unref(thought->parents);
    g_free(thought->text);
    g_free(thought->state);
    json_decref(thought->node);
    chat_message_free(thought->message);
    g_free(thought->answer);
    g_free(thought->scope);
    g_free(thought->remark);
    g_free(thought->working);
    g_free(thought->reason);
    g_free(thought);
}

Thought *graph_add(Graph *graph, Thought *thought) {
    thought->id = graph->thoughts->len;
    g_ptr_array_add(graph->thoughts, thought);
    g_ptr_array_add(graph->in_added_order, thought);
    return thought;
}

Exchange *graph_add_exchange(Graph *graph, const char *name, const char *prompt) {
    Exchange *exchange = g_new0(Exchange, 1);
    exchange->id = graph->exchanges->len;
    exchange->name = g_strdup(name);
    exchange->prompt = g_strdup(prompt);
    g_ptr_array_add(graph->exchanges, exchange);
    return exchange;
}

static void number_exchange(const Exchange *exchange, guint *next) {
    if (exchange && exchange->id == G_MAXUINT)
        ((Exchange *)exchange)->id = (*next)++;
}

static int by_id_and_prompt(const void *a, const void *b) {
    const Exchange *first = *(Exchange *const *)a;
    const Exchange *second = *(Exchange *const *)b;
    return first->id == second->id  ? g_strcmp0(first->prompt, second->prompt)
           : first->id < second->id ? -1
                                    : 1;
}

void graph_reorder(Graph *graph, const GPtrArray *thoughts) {
    g_assert(thoughts->len == graph->thoughts->len);
    GPtrArray *exchanges = graph->exchanges;
    for (guint i = 0; i < exchanges->len; i++)
        ((Exchange *)exchanges->pdata[i])->id = G_MAXUINT;
    for (guint id = 0, next = 0; id < thoughts->len; id++) {
        Thought *thought = graph->thoughts->pdata[id] = thoughts->pdata[id];
        thought->id = id;
        number_exchange(thought->made_by, &next);
        number_exchange(thought->scored_by, &next);
    }
    g_ptr_array_sort(exchanges, by_id_and_prompt);
    for (guint i = 0; i < exchanges->len; i++)
        ((Exchange *)exchanges->pdata[i])->id = i;
}

void graph_graft(Graph *graph, Graph *other, Thought *stand_in) {
    for (guint id = 1; id < other->thoughts->len; id++) {
        Thought *thought = g_steal_pointer(&other->thoughts->pdata[id]);
        for (guint i = 0; i < thought->parents->len; i++)
            if (thought->parents->pdata[i] == graph_root(other))
                thought->parents->pdata[i] = stand_in;
        if (thought->merged_into == graph_root(other))
            thought->merged_into = stand_in;
        thought->hops += stand_in->hops;
        graph_add(graph, thought);
    }
    for (guint i = 0; i < other->exchanges->len; i++)
        ((Exchange *)other->exchanges->pdata[i])->id += graph->exchanges->len;
    g_ptr_array_extend(graph->exchanges, other->exchanges, NULL, NULL);
    g_free(g_ptr_array_steal(other->exchanges, NULL));
    g_ptr_array_set_size(other->thoughts, 1);
    g_ptr_array_set_size(other->in_added_order, 1);
}

static bool has_exchange(const Graph *graph, const Exchange *exchange) {
    return !exchange || (exchange->id < graph->exchanges->len &&
                         graph->exchanges->pdata[exchange->id] == exchange);
}

void graph_check(const Graph *graph) {
    for (guint id = 0; CHECKED && id < graph->thoughts->len; id++) {
        const Thought *thought = graph->thoughts->pdata[id];
        guint hops = 0;
        for (guint i = 0; i < thought->parents->len; i++) {
            const Thought *parent = thought->parents->pdata[i];
            INVARIANT(parent->id < id && graph->thoughts->pdata[parent->id] == parent);
            hops = MAX(hops, parent->hops + 1);
        }
        INVARIANT(thought->id == id && thought->hops == hops);
        INVARIANT((id == 0) == (thought->parents->len == 0));
        INVARIANT(has_exchange(graph, thought->made_by) && has_exchange(graph, thought->scored_by));
    }
}

void thought_mark(Thought *thought, ThoughtStatus status, const char *reason) {
    thought->status = status;
    if (reason) {
        char *copy = g_strdup(reason);
        g_free(thought->reason);
        thought->reason = copy;
    }
}

const json_t *thought_tool_calls(const Thought *thought) {
    return thought->message ? thought->message->calls : NULL;
}

Thought *thought_parent(const Thought *thought) {
    return thought->parents->len ? thought->parents->pdata[0] : NULL;
}

GPtrArray *thought_path(const Thought *thought) {
    guint length = 0;
    for (const Thought *at = thought; at->kind != KIND_INPUT; at = thought_parent(at))
        length++;
    GPtrArray *path = g_ptr_array_new();
    g_ptr_array_set_size(path, (int)length);
    for (const Thought *at = thought; length > 0; at = thought_parent(at))
        path->pdata[--length] = (Thought *)at;
    return path;
}

guint thought_volume(const Thought *thought) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_ptr_array_add(open, (Thought *)thought);
    while (open->len) {
        const Thought *next = g_ptr_array_steal_index(open, open->len - 1);
        for (guint i = 0; i < next->parents->len; i++)
            if (g_hash_table_add(seen, next->parents->pdata[i]))
                g_ptr_array_add(open, next->parents->pdata[i]);
    }
    return g_hash_table_size(seen);
}

const char *thought_kind_name(ThoughtKind kind) {
    static const char *const names[] = {"input", "part", "step", "answer"};
    return names[kind];
}

const char *thought_status_name(ThoughtStatus status) {
    static const char *const names[THOUGHT_STATUS_COUNT] = {
        "kept", "merged", "pruned", "invalid", "truncated", "unreadable", "refused", "failed"};
    return names[status];
}

// The one ranking of thoughts.

static int higher_first(double a, double b) {
    return (a < b) - (a > b);
}

int compare_values(double a, double b) {
    return higher_first(isnan(a) ? G_MINDOUBLE : a, isnan(b) ? G_MINDOUBLE : b);
}

int scores_compare(Scores a, Scores b) {
    if (!isnan(a.check) != !isnan(b.check))
        return isnan(a.check) ? 1 : -1;
    if (!isnan(a.check))
        return a.is_cost ? higher_first(b.check, a.check) : higher_first(a.check, b.check);
    return a.votes != b.votes ? higher_first(a.votes, b.votes) : compare_values(a.value, b.value);
}

int thought_compare(const Thought *a, const Thought *b) {
    return scores_compare(a->scores, b->scores);
}

bool thought_has_check_score(const Thought *thought) {
    return !isnan(thought->scores.check);
}

double thought_shown_score(const Thought *thought) {
    const Scores *scores = &thought->scores;
    if (!isnan(scores->check))
        return scores->check;
    return scores->votes ? scores->votes : scores->value;
}
