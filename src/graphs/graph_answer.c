// Runs a graph, picks one answer from its results, and reports the parts that the answer lacks.
#include "base/text.h"
#include "graphs/findings/rival_figures.h"
#include "graphs/scheduler.h"
#include "search/answers.h"
#include "search/select_best.h"

enum { EXCERPT_CHARACTERS = 80, MOST_NAMED = 3 };

// Those that cover the most of the input, of the thoughts that hold an answer.
static GPtrArray *widest_answers(const GraphRun *run, const GPtrArray *thoughts) {
    GPtrArray *widest = g_ptr_array_new();
    gsize most = 0;
    for (guint i = 0; i < thoughts->len; i++) {
        Thought *thought = thoughts->pdata[i];
        gsize bytes = scope_bytes(scope_of(run->scopes, thought));
        bool is_note = thought->kind == KIND_STEP && thought->status == THOUGHT_KEPT;
        g_autoptr(Thought) read =
            is_note && bytes >= most ? search_read_answer(run->search, thought->text, NULL) : NULL;
        if ((!thought->answer && !(read && read->answer)) || bytes < most ||
            thought_is_empty(run->findings, thought) || thought->status == THOUGHT_UNREADABLE)
            continue;
        if (bytes > most)
            g_ptr_array_set_size(widest, 0);
        most = bytes;
        g_ptr_array_add(widest, thought);
    }
    for (guint i = 0; i < widest->len; i++) {
        Thought *thought = widest->pdata[i];
        if (!thought->answer)
            search_find_answer(run->search, thought, thought->text);
        thought->kind = KIND_ANSWER;
    }
    return widest;
}

static int best_and_latest_first(const void *a, const void *b) {
    const Thought *first = *(Thought *const *)a;
    const Thought *second = *(Thought *const *)b;
    int order = thought_compare(first, second);
    return order ? order : (int)second->id - (int)first->id;
}

static Thought *pick_answer(const GraphRun *run) {
    Search *search = run->search;
    g_autoptr(GPtrArray) finalists = widest_answers(run, run->results);
    if (finalists->len)
        return finalists->len == 1
                   ? finalists->pdata[0]
                   : select_best(search, finalists, (SelectOptions){spec_scorer(&search->spec)});
    for (guint i = 0; i < run->results->len; i++)
        if (thought_is_empty(run->findings, run->results->pdata[i]))
            return NULL;
    if (graph_has(&search->spec, OP_ITEMISES) && !run->results->len)
        return NULL; // one part's findings are no total and no list
    // The last operations came to nothing, so the best so far is all there is.
    g_autoptr(GPtrArray) earlier = widest_answers(run, search->graph->thoughts);
    g_ptr_array_sort(earlier, best_and_latest_first);
    return select_best(search, earlier, (SelectOptions){BY_CHECK, .never_judges = true});
}

// By thought id: those that lead to the answer, which may be NULL, or with `or_consumed` to
// anything that needs no more. Parents have smaller ids, so one pass from the end finds them all.
static bool *find_ancestors(const GraphRun *run, const Thought *answer, bool or_consumed) {
    const Graph *graph = run->search->graph;
    bool *is_ancestor = g_new0(bool, graph->thoughts->len);
    for (guint id = graph->thoughts->len - 1; id > 0; id--) {
        const Thought *thought = graph->thoughts->pdata[id];
        is_ancestor[id] |= (answer && id == answer->id) ||
                           (or_consumed && g_hash_table_contains(run->consumed, thought));
        for (guint i = 0; is_ancestor[id] && i < thought->parents->len; i++)
            is_ancestor[((Thought *)thought->parents->pdata[i])->id] = true;
    }
    return is_ancestor;
}

// By thought id: why some thought that came of it is of no use.
static const char **find_causes(const Graph *graph) {
    const char **causes = g_new0(const char *, graph->thoughts->len);
    for (guint id = graph->thoughts->len - 1; id > 0; id--) {
        const Thought *thought = graph->thoughts->pdata[id];
        if (!causes[id] && thought->status >= THOUGHT_INVALID)
            causes[id] = thought->reason;
        for (guint i = 0; causes[id] && i < thought->parents->len; i++)
            causes[((Thought *)thought->parents->pdata[i])->id] = causes[id];
    }
    return causes;
}

// By thought id: the parts that the answer owes nothing to, though it does to their siblings.
static bool *find_missing(const GraphRun *run, const bool *is_ancestor) {
    bool *is_missing = g_new0(bool, run->search->graph->thoughts->len);
    for (guint i = 0; i < run->cuts->len; i++) {
        const GPtrArray *cut = run->cuts->pdata[i];
        Thought *const *parts = (Thought **)cut->pdata;
        bool is_used = false;
        for (guint j = 0; j < cut->len; j++)
            is_used |= is_ancestor[parts[j]->id];
        for (guint j = 0; j < cut->len; j++)
            is_missing[parts[j]->id] = is_used && !is_ancestor[parts[j]->id];
    }
    return is_missing;
}

// Returns the share of the long field that is in those parts.
static double report_missing(const GraphRun *run, const Thought *answer) {
    Search *search = run->search;
    g_autofree bool *is_ancestor = find_ancestors(run, answer, true);
    g_autofree bool *is_missing = find_missing(run, is_ancestor);
    g_autofree const char **causes = find_causes(search->graph);
    g_autoptr(GString) named = g_string_new(NULL);
    json_t *missing = json_array();
    double share = 0;
    guint whole = slice_tokens(scope_slice(scopes_whole(run->scopes), NULL));
    for (guint id = 0; id < search->graph->thoughts->len; id++) {
        if (!is_missing[id])
            continue;
        const Thought *part = search->graph->thoughts->pdata[id];
        share +=
            (double)slice_tokens(scope_slice(scope_of(run->scopes, part), NULL)) / MAX(whole, 1);
        const char *cause = search->stop ? search->stop->message
                            : causes[id] ? causes[id]
                                         : "no result for it was merged";
        g_autofree char *text = text_excerpt(part->text, EXCERPT_CHARACTERS);
        json_array_append_new(missing, json_pack("{ssssso}", "scope", part->scope, "text", text,
                                                 "reason", json_text_or_null(cause)));
        if (json_array_size(missing) <= MOST_NAMED)
            g_string_append_printf(named, "\n  %s (%s): %s", part->scope, text, cause);
    }
    size_t count = json_array_size(missing);
    json_object_set_new(search->report.details, "missing_parts", missing);
    search->report.is_incomplete |= count > 0;
    if (count)
        json_append_printf(search->report.warnings, "the answer lacks %zu part%s of the input:%s",
                           count, text_plural((gint64)count), named->str);
    return share;
}

static const char *first_loss(const Graph *graph) {
    for (guint id = 0; id < graph->thoughts->len; id++) {
        const Thought *thought = graph->thoughts->pdata[id];
        if (thought->status >= THOUGHT_INVALID && thought->reason)
            return thought->reason;
    }
    return "no part of the input gave a number";
}

// A number for less than all of the input would pass for the total. Returns why there is none, or
// NULL if the answer stands, as it does when an exact check passes it.
static const char *total_error(const GraphRun *run, Thought *answer) {
    Search *search = run->search;
    bool lacks_files = search->problem->unread_files->len > 0;
    if (!search->report.is_incomplete && !lacks_files)
        return run->results->len ? NULL
               : search->stop    ? search->stop->message
                                 : first_loss(search->graph);
    if (answer && task_has_exact_check(search->task)) {
        answer_start_check(search, search->problem, answer);
        answer_finish_check(search, answer);
    }
    return answer && passes_exact_check(search, answer) ? NULL
           : lacks_files                                ? "a file of the input could not be read"
                                                        : "a part of the input is missing";
}

// One of several figures that fit the question would pass for the only one. A check can tell.
static const char *rivals_error(const GraphRun *run, const Thought *answer) {
    const Search *search = run->search;
    return answer && graph_has(&search->spec, OP_RETRIEVES) &&
                   !task_has_exact_check(search->task) &&
                   rival_figures_add(run->findings, answer, scopes_whole(run->scopes))
               ? "these passages fit the question alike, and their figures differ; say which you "
                 "mean, or ask for their total"
               : NULL;
}

static void report_reading(const GraphRun *run, double share, bool is_not_found) {
    SearchReport *report = &run->search->report;
    json_object_set_new(report->details, "not_found", json_boolean(is_not_found));
    json_object_set_new(report->details, "read_share", json_real(share));
    if (is_not_found)
        json_append_printf(report->notes, "no part of the input%s was found to hold an answer",
                           share < 1 ? " that was read" : "");
    if (run->search_note && is_not_found)
        json_append_printf(report->notes, "%s", run->search_note);
    if (run->retrieved_share < 1)
        json_append_printf(report->notes,
                           "read %.2g%% of the text; -s got:graph=%s,top=all reads all of it",
                           MIN(share * 100, 99), spec_graph(&run->search->spec)->name);
}

void graph_search(Search *search) {
    g_autoptr(GraphRun) run = graph_run(search);
    Thought *answer = pick_answer(run);
    bool has_read = answer || g_hash_table_size(run->consumed);
    double read_share = has_read ? run->retrieved_share - report_missing(run, answer) : 0;
    bool totals = graph_has(&search->spec, OP_TOTALS);
    const char *error = run->merge_error ? run->merge_error
                        : totals         ? total_error(run, answer)
                                         : rivals_error(run, answer);
    const Thought *cited = error && (totals || run->merge_error) ? NULL : answer;
    if (error) {
        json_append_printf(search->report.notes, "there is no %s: %s", totals ? "total" : "answer",
                           error);
        answer = NULL;
    }
    // A file that is no document may yet hold things for a list.
    search->report.is_incomplete |=
        search->problem->unread_files->len > 0 && graph_has(&search->spec, OP_ITEMISES);
    answer_choose(search, answer);
    g_autofree bool *is_ancestor = find_ancestors(run, answer, false);
    for (guint id = 0; answer && id < answer->id; id++) {
        Thought *thought = search->graph->thoughts->pdata[id];
        if (is_ancestor[id] && thought->status == THOUGHT_PRUNED)
            thought_mark(thought, THOUGHT_KEPT, NULL);
    }
    if (!run->findings)
        return;
    sources_report(search, run->findings, cited);
    report_reading(run, MAX(read_share, 0),
                   has_read && !answer && !error && !search->report.is_incomplete && !search->stop);
}
