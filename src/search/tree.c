// A tree search grows by expansions. An expansion asks for the next steps from some states, reads
// the replies into children, merges each child that equals a known state, and checks or values the
// others. Replies are read, and children join the graph, in the order in which they were asked for,
// so timing decides nothing. A child's check or value starts as soon as the child is read, and so
// runs beside the replies still to come.
#include "search/tree.h"

#include "base/limits.h"
#include "base/text.h"
#include "rules/node.h"
#include "search/answers.h"
#include "search/evaluate.h"
#include "search/generate.h"
#include "search/refining.h"

#include <math.h>
#include <string.h>

static Thought *deepest(const GPtrArray *states) {
    Thought *best = NULL;
    for (guint i = 0; i < states->len; i++) {
        Thought *state = states->pdata[i];
        if (state->state && (!best || state->hops > best->hops ||
                             (state->hops == best->hops && state->status == THOUGHT_KEPT &&
                              best->status != THOUGHT_KEPT)))
            best = state;
    }
    return best;
}

static double sum_of_metrics(const Search *search, const Thought *state) {
    RulesInput facts = problem_rules_input(search->problem);
    g_autofree char *answer = facts.rules->answer_so_far(state->state);
    Grade grade = facts.rules->grade(&facts, answer, search->oracle_label, NULL);
    double sum = 0;
    for (const Metric *metric = grade.metrics; metric->name; metric++)
        sum += metric->value;
    return sum;
}

static Thought *favourite_of_oracle(Search *search, const GPtrArray *states) {
    Thought *best = NULL;
    double most = -1;
    for (guint i = 0; i < states->len; i++) {
        Thought *state = states->pdata[i];
        double sum = state->state ? sum_of_metrics(search, state) : -1;
        if (sum > most) {
            most = sum;
            best = state;
        }
    }
    json_object_set_new(search->report.details, "oracle", json_true());
    json_append_printf(
        search->report.notes,
        "oracle: the label chose this state, so it is a bound on the search and not its result");
    return best;
}

void choose_among_states(Search *search, const GPtrArray *states) {
    const Rules *rules = search->task->rules;
    if (!rules->answer_so_far || (answer_best(search) && !search->oracle_label))
        return;
    Thought *state = search->oracle_label ? favourite_of_oracle(search, states) : deepest(states);
    if (state && !state->answer)
        state->answer = rules->answer_so_far(state->state);
    answer_choose(search, state);
}

typedef struct {
    Thought *thought;
    Ask *source;
    bool is_first;       // of its reply, which is counted with it
    guint dropped_lines; // of that reply
    Check *check;
    Evaluation *evaluation;
    bool in_graph;
} PendingChild;

struct Expansion {
    Tree *tree;
    Search *search;
    GPtrArray *parents;
    GPtrArray *sources; // Ask, or NULL, for each of them
    GPtrArray *candidates;
    guint committed; // candidates before this one are in the graph
};

static void candidate_free(PendingChild *candidate) {
    if (!candidate->in_graph)
        thought_free(candidate->thought);
    check_free(candidate->check);
    evaluation_free(candidate->evaluation);
    g_free(candidate);
}

static bool votes(const Search *search) {
    return spec_count(&search->spec, &evaluate_key) == EVALUATE_VOTE;
}

// Two states are equal when nothing that follows could tell them apart: the rules' state, or
// the last step when the model is never shown more, or else the whole path.
static char *state_key(const Tree *tree, const Thought *thought) {
    if (thought->node && thought->state)
        return g_strconcat(thought->answer ? "end " : "state ", state_identity(thought), NULL);
    if (thought->answer) {
        // A check may well tell two spellings apart.
        const Task *task = tree->search->task;
        g_autofree char *key =
            task_has_users_check(task) ? NULL : answer_key(&task->answer.reader, thought->answer);
        return g_strconcat("answer ", key ? key : thought->answer, NULL);
    }
    if (thought->state)
        return g_strconcat("state ", thought->state, NULL);
    const Thought *parent = tree->path_matters ? thought_parent(thought) : NULL;
    g_autofree char *step = text_folded(thought->text);
    if (g_str_has_suffix(step, "."))
        step[strlen(step) - 1] = '\0';
    return g_strdup_printf("%d %s", parent ? (int)parent->id : -1, step);
}

Tree *tree_new(Search *search) {
    bool samples = spec_count(&search->spec, &generate_key) == GENERATE_SAMPLE;
    Tree *tree = g_new0(Tree, 1);
    tree->search = search;
    tree->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tree->visited = g_ptr_array_new();
    tree->path_matters =
        prompt_uses(search->task, samples ? PROMPT_SAMPLE : PROMPT_PROPOSE, "steps");
    bool twins_get_one_prompt = !prompt_uses(search->task, PROMPT_VALUE, "steps") &&
                                !prompt_uses(search->task, PROMPT_VALUE, "draft");
    tree->values_early = !votes(search) && spec_has_judge(&search->spec) &&
                         !search_may_reach_cap(search) &&
                         (task_has_steps(search->task) ? twins_get_one_prompt : tree->path_matters);
    Thought *root = graph_root(search->graph);
    g_hash_table_insert(tree->seen, state_key(tree, root), root);
    return tree;
}

// A new domain's solutions are often just past a default.
static void tell_of_limits(const Tree *tree) {
    Search *search = tree->search;
    const Spec *spec = &search->spec;
    bool met_depth = false;
    for (guint i = 0; i < tree->visited->len; i++) {
        const Thought *state = tree->visited->pdata[i];
        met_depth |= !state->answer && !tree_can_expand(tree, state);
    }
    if (met_depth)
        json_append_printf(search->report.notes, "some paths were cut at depth=%u",
                           spec_count(spec, &depth_key));
    if (spec_takes(spec, &steps_key) && tree->steps >= spec_count(spec, &steps_key))
        json_append_printf(search->report.notes, "the search ended at steps=%u",
                           spec_count(spec, &steps_key));
}

void tree_finish(Tree *tree) {
    Search *search = tree->search;
    if (search->task->rules->has_nodes && !search_is_over(search))
        tell_of_limits(tree);
    choose_among_states(search, tree->visited);
    if (!search_is_over(search) && spec_is_on(&search->spec, &refine_key))
        refine_answer(search, answer_best(search), spec_count(&search->spec, &refine_key), 1);
    g_hash_table_unref(tree->seen);
    g_ptr_array_unref(tree->visited);
    g_free(tree);
}

bool tree_can_expand(const Tree *tree, const Thought *thought) {
    return thought->kind != KIND_ANSWER && thought->hops < generate_levels(&tree->search->spec);
}

bool tree_is_hopeless(const Tree *tree, const Thought *thought) {
    const Spec *spec = &tree->search->spec;
    return spec_is_on(spec, &prune_key) && !thought_has_check_score(thought) &&
           thought->scores.value < spec_value(spec, &threshold_key);
}

bool tree_ends_at(Tree *tree, Thought *thought) {
    if (!thought->answer || tree->search->task->scoring.goal != GOAL_PASS)
        return false;
    tree->search->answers.chosen = thought;
    return true;
}

// Leaves the thought kept only if it is new and there is room for it.
static void admit(Tree *tree, Thought *thought, bool has_room) {
    char *key = state_key(tree, thought);
    const Thought *first = g_hash_table_lookup(tree->seen, key);
    // A state is worth another visit when it is nearer the root, and so has more depth left, or
    // when the judge turned it down for the path that led there.
    bool lost_by_its_path = first && first->status == THOUGHT_PRUNED && !first->state &&
                            !tree->path_matters &&
                            prompt_uses(tree->search->task, PROMPT_VALUE, "steps");
    if (first && (thought->answer || (first->hops <= thought->hops && !lost_by_its_path))) {
        thought->merged_into = first;
        thought_mark(thought, THOUGHT_MERGED, NULL);
        g_free(key);
    } else if (!has_room) {
        thought_mark(thought, THOUGHT_PRUNED, "not among the first k");
        g_free(key);
    } else {
        g_hash_table_insert(tree->seen, key, thought);
    }
}

static void read_reply(Expansion *expansion, Ask *source, Thought *parent) {
    Search *search = expansion->search;
    guint dropped = 0;
    guint room = spec_count(&search->spec, &k_key);
    g_autoptr(GPtrArray) children = children_read(search, source, parent, &dropped);
    for (guint i = 0; i < children->len; i++) {
        Thought *thought = children->pdata[i];
        PendingChild *candidate = g_new(PendingChild, 1);
        *candidate = (PendingChild){thought, source, .is_first = i == 0, .dropped_lines = dropped};
        g_ptr_array_add(expansion->candidates, candidate);
        if (thought->status == THOUGHT_KEPT)
            admit(expansion->tree, thought, room > 0);
        if (thought->status != THOUGHT_KEPT)
            continue;
        room--;
        if (thought->answer)
            candidate->check = check_start(search->calls, search->problem, thought, NULL, NULL);
        else if (!votes(search) && !expansion->tree->leaves_unscored)
            candidate->evaluation = evaluate_states(search, &thought, 1);
    }
}

// Commits candidates until one has to wait for its check, and returns that check's future.
static Future *commit_ready(Expansion *expansion) {
    Search *search = expansion->search;
    for (; expansion->committed < expansion->candidates->len && !search_is_solved(search);
         expansion->committed++) {
        PendingChild *candidate = expansion->candidates->pdata[expansion->committed];
        Future *running = candidate->check ? candidate->check->running : NULL;
        if (running && !scheduler_is_ready(search->calls, running))
            return running;
        Thought *thought = candidate->thought;
        search->counts.expanded += candidate->is_first;
        search->counts.dropped_lines += candidate->is_first ? candidate->dropped_lines : 0;
        if (thought->status == THOUGHT_KEPT)
            g_ptr_array_add(expansion->tree->visited, thought);
        search_add(search, thought, candidate->source, thought->sample);
        candidate->in_graph = true;
        if (candidate->check)
            add_candidate(search, thought, g_steal_pointer(&candidate->check));
    }
    return NULL;
}

// Starts valuing the children in a reply that has come before its turn. They are read again in
// turn, and then find their calls under way. It asks nothing that would not be asked anyway.
static void value_early(Tree *tree, const Ask *source, Thought *parent) {
    Search *search = tree->search;
    g_autoptr(GError) error = NULL;
    Ask ask = {source->future, source->prompt,
               scheduler_wait_for_reply(search->calls, source->future, &error)};
    g_autoptr(GPtrArray) children = error ? NULL : children_read(search, &ask, parent, &(guint){0});
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; children && i < children->len; i++) {
        Thought *child = children->pdata[i];
        g_autofree char *key = child->status == THOUGHT_KEPT ? state_key(tree, child) : NULL;
        if (key && g_hash_table_size(own) < spec_count(&search->spec, &k_key) &&
            !g_hash_table_contains(tree->seen, key) &&
            g_hash_table_add(own, g_steal_pointer(&key)) && !child->answer &&
            node_key_is_state(child->node))
            evaluation_free(evaluate_states(search, &child, 1));
        thought_free(child);
    }
}

// Returns whether to go on, as a search with no call to wait for must still notice Ctrl-C.
static bool take_moves(Expansion *expansion, Thought *parent) {
    Search *search = expansion->search;
    g_autoptr(GError) error = NULL;
    read_reply(expansion, NULL, parent);
    scheduler_yield(search->calls, &error);
    search_note_error(search, error);
    return !search->stop || spec_count(&search->spec, &generate_key) != GENERATE_MOVES;
}

void tree_read(Expansion *expansion) {
    const GPtrArray *parents = expansion->parents;
    const GPtrArray *sources = expansion->sources;
    Search *search = expansion->search;
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    for (guint i = 1; expansion->tree->values_early && i < sources->len; i++)
        if (sources->pdata[i])
            g_hash_table_insert(positions, ((Ask *)sources->pdata[i])->future, GUINT_TO_POINTER(i));
    for (guint next = 0;;) {
        Future *check = commit_ready(expansion);
        Ask *source = next < sources->len ? sources->pdata[next] : NULL;
        if (search_is_solved(search) ||
            (!check && (next == sources->len || search->graph->thoughts->len > LIMIT_THOUGHTS)))
            return;
        if (!source && next < sources->len) {
            next = take_moves(expansion, parents->pdata[next]) ? next + 1 : sources->len;
            continue;
        }
        Future *ready =
            scheduler_wait_for_news(search->calls, check, source ? source->future : NULL);
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, ready));
        if (source && ready == source->future)
            read_reply(expansion, source, parents->pdata[next++]);
        else if (position > next)
            value_early(expansion->tree, sources->pdata[position], parents->pdata[position]);
    }
}

// A score from the check is better than the model's opinion.
static bool needs_score(const Thought *thought) {
    return thought->status == THOUGHT_KEPT && !thought_has_check_score(thought) &&
           isnan(thought->scores.value);
}

static void score(Expansion *expansion, GPtrArray *rivals) {
    Search *search = expansion->search;
    g_autoptr(GPtrArray) ballot = g_ptr_array_new();
    for (guint i = 0; i < expansion->candidates->len; i++) {
        PendingChild *candidate = expansion->candidates->pdata[i];
        Thought *thought = candidate->thought;
        if (needs_score(thought) && votes(search))
            g_ptr_array_add(ballot, thought);
        else if (needs_score(thought) && !candidate->evaluation)
            candidate->evaluation = evaluate_states(search, &thought, 1);
    }
    for (guint i = 0; i < expansion->candidates->len; i++) {
        PendingChild *candidate = expansion->candidates->pdata[i];
        if (candidate->evaluation)
            evaluation_finish(candidate->evaluation);
    }
    for (guint i = rivals && ballot->len ? rivals->len : 0; i-- > 0;)
        if (!thought_has_check_score(rivals->pdata[i]))
            g_ptr_array_insert(ballot, 0, rivals->pdata[i]);
    g_autoptr(Evaluation) vote = evaluate_states(search, (Thought **)ballot->pdata, ballot->len);
    evaluation_finish(vote);
}

static int best_first(const void *a, const void *b) {
    const Thought *first = *(Thought *const *)a;
    const Thought *second = *(Thought *const *)b;
    int order = thought_compare(first, second);
    return order ? order : (int)first->id - (int)second->id;
}

Expansion *tree_ask(Tree *tree, GPtrArray *parents) {
    Expansion *expansion = g_new(Expansion, 1);
    *expansion = (Expansion){tree, tree->search, g_ptr_array_copy(parents, NULL, NULL),
                             g_ptr_array_new_with_free_func((GDestroyNotify)ask_free),
                             g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free)};
    for (guint i = 0; i < parents->len; i++)
        g_ptr_array_add(expansion->sources, generate_start(tree->search, parents->pdata[i]));
    tree->steps += parents->len;
    return expansion;
}

GPtrArray *tree_take_children(Expansion *expansion) {
    GPtrArray *children = g_ptr_array_new();
    for (guint i = 0; i < expansion->committed; i++) {
        Thought *thought = ((PendingChild *)expansion->candidates->pdata[i])->thought;
        if (thought->status == THOUGHT_KEPT)
            g_ptr_array_add(children, thought);
    }
    g_ptr_array_unref(expansion->candidates);
    g_ptr_array_unref(expansion->sources);
    g_ptr_array_unref(expansion->parents);
    g_free(expansion);
    return children;
}

GPtrArray *tree_expand(Tree *tree, GPtrArray *parents, GPtrArray *rivals) {
    Expansion *expansion = tree_ask(tree, parents);
    tree_read(expansion);
    bool is_solved = search_is_solved(tree->search);
    if (!is_solved)
        score(expansion, rivals);
    GPtrArray *ranked = tree_take_children(expansion);
    if (is_solved)
        g_ptr_array_set_size(ranked, 0);
    else if (rivals)
        g_ptr_array_extend(ranked, rivals, NULL, NULL);
    g_ptr_array_sort(ranked, best_first);
    return ranked;
}

static Thought *first_of(GSequence *frontier) {
    return g_sequence_is_empty(frontier) ? NULL
                                         : g_sequence_get(g_sequence_get_begin_iter(frontier));
}

void tree_search_frontier(Search *search, AddToFrontier *add) {
    Tree *tree = tree_new(search);
    g_autoptr(GSequence) frontier = g_sequence_new(NULL);
    guint steps = spec_count(&search->spec, &steps_key);
    Thought *next = graph_root(search->graph);
    g_sequence_append(frontier, next);
    while (next && tree->steps < steps && !search_is_over(search) && !tree_ends_at(tree, next)) {
        guint width = MIN(spec_count(&search->spec, &width_key), steps - tree->steps);
        g_autoptr(GPtrArray) parents = g_ptr_array_new();
        do {
            if (tree_can_expand(tree, next))
                g_ptr_array_add(parents, next);
            g_sequence_remove(g_sequence_get_begin_iter(frontier));
        } while ((next = first_of(frontier)) && parents->len < width && !next->answer);
        g_autoptr(GPtrArray) children = tree_expand(tree, parents, NULL);
        add(tree, frontier, children);
        next = first_of(frontier);
    }
    tree_finish(tree);
}

void estimate_tree(CostEstimate *estimate, double most_a_level, double most, bool by_levels) {
    static const char *const evaluators[] = {"value each",
                                             "vote among them",
                                             "weigh the labels of each",
                                             "take the rules' score of each",
                                             "give each a random value",
                                             "have the learned judge score each"};
    static const char *const generators[] = {"propose", "sample", "take from the rules"};
    const Spec *spec = estimate->spec;
    guint k = spec_count(spec, &k_key);
    guint levels = generate_levels(spec);
    bool samples = spec_count(spec, &generate_key) == GENERATE_SAMPLE;
    estimate_say(estimate, "  %s up to %u next steps, on paths of up to %u",
                 generators[spec_count(spec, &generate_key)], k, levels);
    estimate_say(estimate, "  merge equal states, check answers, and %s",
                 evaluators[spec_count(spec, &evaluate_key)]);
    double expansions = 0;
    double states = 1;
    for (guint level = 0; level < levels && expansions < most; level++) {
        expansions = MIN(expansions + states, most);
        states = MIN(states * k, most_a_level);
    }
    if (spec_count(spec, &generate_key) != GENERATE_MOVES)
        estimate_count(estimate, expansions, samples ? k : spec_count(spec, &proposals_key));
    // A level of a beam votes as one, with the answers that are still in it.
    if (by_levels && spec_count(spec, &evaluate_key) == EVALUATE_VOTE)
        estimate_count_judging(estimate, levels, k * most_a_level, true);
    else
        estimate_count_judging(estimate, expansions,
                               k + (spec_count(spec, &evaluate_key) == EVALUATE_VOTE), true);
    estimate_refining(estimate, spec_count(spec, &refine_key), 1);
}
