#include "search/run_strategy.h"

#include "base/error.h"
#include "search/answers.h"
#include "search/evaluate.h"
#include "search/generate.h"

bool search_begin(Search *search) {
    return !search->task->kind->begin_search || search->task->kind->begin_search(search);
}

void search_run(Search *search) {
    const Strategy *wrapper = spec_unwrap(&search->spec);
    if (wrapper) {
        wrapper->search(search);
        return;
    }
    if (search_begin(search))
        search->spec.strategy->search(search);
    if (error_is(search->failure, ERROR_OVERFLOW) && !answer_best(search) && !search->stop &&
        search->task->kind->narrow_input && search->task->kind->narrow_input(search)) {
        g_clear_error(&search->failure);
        search->spec.strategy->search(search);
    }
    if (search->task->kind->fallback_answer && !answer_best(search))
        answer_choose(search, search->task->kind->fallback_answer(search));
    if (spec_is_rated(&search->spec) && answer_best(search) && !search->stop)
        evaluate_result(search, answer_best(search));
    graph_check(search->graph);
}

Search *search_new_from(const Search *outer, const Problem *problem, const Spec *spec) {
    Search *search = search_new(outer->calls, problem, spec, &outer->sampling);
    search->person = outer->person;
    search->oracle_label = spec_is_on(spec, &oracle_key) ? outer->oracle_label : NULL;
    return search;
}

void search_restart(Search *search, const Spec *spec) {
    g_autoptr(Search) other = search_new_from(search, search->problem, spec);
    Search old = *search;
    *search = *other;
    *other = old;
}

// A scope keeps an answer to a sub-problem from being taken for one to the whole.
static Thought *add_part(Search *search, const Search *inner, const char *label) {
    Thought *part = thought_new(KIND_PART, inner->problem->text, graph_root(search->graph));
    part->scope = g_strdup(label);
    for (guint id = 1; id < inner->graph->thoughts->len; id++) {
        Thought *thought = inner->graph->thoughts->pdata[id];
        g_autofree char *within = thought->scope;
        thought->scope = g_strjoin("/", label, within, NULL);
    }
    return graph_add(search->graph, part);
}

// The working stays with the answer that it shows, as the outer search may choose another. Where
// there is no answer, the input keeps it.
static void keep_working(Search *search, const Search *inner) {
    Thought *keeper = answer_best(inner) ? answer_best(inner) : graph_root(search->graph);
    char *working = g_strdup(search_working(inner));
    if (!working)
        return;
    g_free(keeper->working);
    keeper->working = working;
}

void search_absorb(Search *search, Search *inner, const char *label) {
    bool is_whole = inner->problem == search->problem;
    if (is_whole)
        keep_working(search, inner);
    graph_graft(search->graph, inner->graph,
                is_whole ? graph_root(search->graph) : add_part(search, inner, label));
    GHashTableIter each;
    g_hash_table_iter_init(&each, inner->answers.checks);
    for (void *answer, *check; g_hash_table_iter_next(&each, &answer, &check);
         g_hash_table_iter_steal(&each))
        g_hash_table_insert(search->answers.checks, answer, check);
    g_hash_table_iter_init(&each, inner->exchanges);
    for (void *future, *exchange; g_hash_table_iter_next(&each, &future, &exchange);)
        g_hash_table_insert(search->exchanges, future, exchange);
    if (is_whole) {
        g_ptr_array_extend(search->answers.candidates, inner->answers.candidates, NULL, NULL);
        search->answers.solution =
            search->answers.solution ? search->answers.solution : inner->answers.solution;
        search->report.is_incomplete |= inner->report.is_incomplete;
    }
    json_array_extend(search->report.warnings, inner->report.warnings);
    search->counts.visited += inner->counts.visited;
    search->counts.expanded += inner->counts.expanded;
    search->counts.dropped_lines += inner->counts.dropped_lines;
    search->counts.unscored += inner->counts.unscored;
    search_note_error(search, inner->failure);
    search_note_error(search, inner->stop);
}

Thought *search_run_inside(Search *search, const Subsearch *wanted) {
    g_autoptr(GError) error = NULL;
    Spec spec;
    if (!spec_init_from(&spec, &search->spec, wanted->strategy, wanted->keys, &error) ||
        !spec_check(&spec, &error)) {
        search_note_error(search, error);
        return NULL;
    }
    g_autoptr(Search) inner =
        search_new_from(search, wanted->problem ? wanted->problem : search->problem, &spec);
    inner->label = g_strjoin("/", wanted->label, search->label, NULL);
    if (search_begin(inner))
        spec.strategy->search(inner);
    Thought *result = answer_best(inner);
    search_absorb(search, inner, wanted->label);
    return result;
}
