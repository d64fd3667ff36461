// Where the rules list moves, the search is breadth first and needs no model. A state's worth falls
// with its distance from the nearest solution, which ranks siblings even where every state can
// still be solved. A search that was cut short proves a distance only if no unexpanded state is
// near enough to hide a shorter way, and a dead end only if none can be reached. Other states get
// no label.
//
// Elsewhere the model proposes the steps. A few of them are drawn at random near the root, and each
// is followed to its end, so a state's worth is the mean of a fair sample of what follows it.
#include "learn/explore.h"

#include "check/grade.h"
#include "rules/node.h"
#include "search/generate.h"

#include <math.h>

enum { MOST_STATES = 5000, NO_WAY = G_MAXINT };
static const double DISCOUNT = 0.9; // for each step

static ExploredState *state_at(const GArray *states, guint place) {
    return &g_array_index(states, ExploredState, place);
}

static void state_clear(ExploredState *state) {
    if (state->thought->kind != KIND_INPUT)
        thought_free(state->thought);
    g_array_unref(state->next);
}

double answer_worth(Search *search, const Thought *answer, const Label *label) {
    g_autoptr(GError) error = NULL;
    Grading grading = grade_start(search->calls, search->problem, answer, label, NULL);
    GradeVerdict verdict =
        grade_finish(&grading, search->calls, search->task, NULL, &error).verdict;
    search_note_error(search, error);
    return verdict == GRADE_CORRECT ? 1 : verdict == GRADE_WRONG ? 0 : NAN;
}

// Takes the thought, and returns its place.
static guint add_state(GArray *states, Search *search, Thought *thought, const Label *label) {
    double worth = thought->answer ? answer_worth(search, thought, label) : NAN;
    ExploredState state = {thought, g_array_new(FALSE, FALSE, sizeof(guint)), isnan(worth), worth};
    return g_array_append_val(states, state)->len - 1;
}

bool rules_list_moves(const Search *search) {
    return search->task->rules->moves || node_moves(graph_root(search->graph)->node);
}

// `places` has each state's place, by its identity.
static void expand(GArray *states, guint place, GHashTable *places, Search *search,
                   const Label *label) {
    g_autoptr(GPtrArray) children =
        children_read(search, NULL, state_at(states, place)->thought, &(guint){0});
    state_at(states, place)->is_open = children->len >= k_key.most;
    for (guint i = 0; i < children->len; i++) {
        Thought *child = children->pdata[i];
        g_autofree char *key =
            g_strconcat(child->answer ? "end " : "state ", state_identity(child), NULL);
        void *known = NULL;
        bool is_legal = child->status == THOUGHT_KEPT;
        if (is_legal && !g_hash_table_lookup_extended(places, key, NULL, &known)) {
            known = GUINT_TO_POINTER(add_state(states, search, g_steal_pointer(&child), label));
            g_hash_table_insert(places, g_steal_pointer(&key), known);
        }
        if (is_legal)
            g_array_append_val(state_at(states, place)->next, (guint){GPOINTER_TO_UINT(known)});
        g_clear_pointer(&child, thought_free);
    }
}

// Where the task wants the best score, only the solutions that have it count.
static void keep_best_solutions(const GArray *states) {
    double best = -INFINITY;
    for (guint i = 0; i < states->len; i++)
        if (state_at(states, i)->worth == 1)
            best = fmax(best, node_score(state_at(states, i)->thought->node));
    for (guint i = 0; i < states->len; i++)
        if (state_at(states, i)->worth == 1 &&
            node_score(state_at(states, i)->thought->node) < best)
            state_at(states, i)->worth = 0;
}

// For each state, the fewest steps to a solution, or else to an open state; NO_WAY if there is
// none.
static int *distances(const GArray *states, bool to_solution) {
    int *distance = g_new(int, states->len);
    for (guint i = 0; i < states->len; i++)
        distance[i] = (to_solution ? state_at(states, i)->worth == 1 : state_at(states, i)->is_open)
                          ? 0
                          : NO_WAY;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (guint i = states->len; i-- > 0;) {
            const GArray *next = state_at(states, i)->next;
            for (guint j = 0; j < next->len; j++) {
                int onward = distance[g_array_index(next, guint, j)];
                if (onward < distance[i] - 1) {
                    distance[i] = onward + 1;
                    has_changed = true;
                }
            }
        }
    }
    return distance;
}

static void follow_all_moves(GArray *states, Search *search, const Label *label) {
    spec_set(&search->spec, &generate_key, GENERATE_MOVES, false);
    spec_set(&search->spec, &k_key, k_key.most, false);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(
        places, g_strconcat("state ", state_identity(graph_root(search->graph)), NULL), NULL);
    for (guint i = 0; i < states->len && states->len < MOST_STATES && !search->stop; i++) {
        const Thought *thought = state_at(states, i)->thought;
        if (!thought->answer && thought->hops < generate_levels(&search->spec))
            expand(states, i, places, search, label);
        g_autoptr(GError) error = NULL;
        scheduler_yield(search->calls, &error);
        search_note_error(search, error);
    }
    if (search->task->scoring.goal == GOAL_BEST)
        keep_best_solutions(states);
    g_autofree int *to_solution = distances(states, true);
    g_autofree int *to_open = distances(states, false);
    for (guint i = 0; i < states->len; i++)
        if (to_solution[i] == NO_WAY)
            state_at(states, i)->worth = to_open[i] == NO_WAY ? 0 : NAN;
        else
            state_at(states, i)->worth =
                to_solution[i] - 1 <= to_open[i] ? pow(DISCOUNT, to_solution[i]) : NAN;
}

static void follow_some(GArray *states, guint place, Ask *ask, Search *search, const Label *label) {
    Thought *parent = state_at(states, place)->thought;
    guint wanted = parent->hops == 0 ? 4 : parent->hops == 1 ? 2 : 1;
    g_autoptr(GPtrArray) children = children_read(search, ask, parent, &(guint){0});
    g_autoptr(GRand) random = search_random(search, state_identity(parent));
    state_at(states, place)->is_open = ask && ask->error;
    while (children->len) {
        Thought *child = g_ptr_array_steal_index(
            children, (guint)g_rand_int_range(random, 0, (int)children->len));
        if (child->status != THOUGHT_KEPT || state_at(states, place)->next->len == wanted) {
            thought_free(child);
            continue;
        }
        guint added = add_state(states, search, child, label);
        g_array_append_val(state_at(states, place)->next, added);
    }
}

static void follow_proposals(GArray *states, Search *search, const Label *label) {
    for (guint first = 0, end; first < states->len && !search->stop; first = end) {
        end = states->len;
        g_autoptr(GPtrArray) asks = g_ptr_array_new_with_free_func((GDestroyNotify)ask_free);
        bool is_last = state_at(states, first)->thought->hops >= generate_levels(&search->spec);
        for (guint i = first; i < end; i++) {
            const Thought *thought = state_at(states, i)->thought;
            g_ptr_array_add(asks,
                            thought->answer || is_last ? NULL : generate_start(search, thought));
        }
        for (guint i = first; i < end; i++) {
            if (state_at(states, i)->thought->answer)
                continue;
            if (is_last) // a search of this depth would end here too
                state_at(states, i)->is_open = false;
            else
                follow_some(states, i, asks->pdata[i - first], search, label);
        }
    }
    for (guint i = states->len; i-- > 0;) {
        ExploredState *state = state_at(states, i);
        if (state->thought->answer || state->is_open)
            continue;
        state->worth = 0;
        for (guint j = 0; j < state->next->len; j++)
            state->worth += DISCOUNT *
                            state_at(states, g_array_index(state->next, guint, j))->worth /
                            state->next->len;
    }
}

GArray *explore(Search *search, const Label *label) {
    g_autoptr(GArray) states = g_array_new(FALSE, FALSE, sizeof(ExploredState));
    g_array_set_clear_func(states, (GDestroyNotify)state_clear);
    add_state(states, search, graph_root(search->graph), label);
    if (rules_list_moves(search))
        follow_all_moves(states, search, label);
    else
        follow_proposals(states, search, label);
    return search->stop ? NULL : g_steal_pointer(&states);
}
