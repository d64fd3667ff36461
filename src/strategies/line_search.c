// Line search: mends a failing check by changing a line or a few.
//
// The tree's first level is the places where the cause may lie, and its second is candidates for
// each. They come in waves, the likeliest and cheapest first: a small change that has passed a
// quick trial, the model's lines for the best places, other small changes, the whole function, and
// then more of each. A wave's candidates meet the failing tests first. Those that survive get the
// whole check, the smallest and likeliest first, and so the first to pass wins. One that fails but
// passes more tests than before is a draft, and gets places of its own.
#include "search/answers.h"
#include "strategies/strategies.h"

#include <math.h>

enum {
    PLACES_A_WAVE = 3,
    FIRST_PLACES = 6,
    FIRST_MUTATIONS = 10, // of a place
    LATER_MUTATIONS = 30,
    WIDE_ROUNDS = 4,
    MOST_DRAFTS = 4, // that are built on, beside the input
    MOST_SLOW = 3,   // candidates that get the whole check although they seemed endless
};

enum { MUTATE_OFF, MUTATE_ON, MUTATE_ONLY };
static const Param places_key = {"places", 12, 1, 200};
static const Param mutate_key = {"mutate", MUTATE_ON, .words = WORDS("off", "on", "only")};

typedef struct {
    Search *search;
    const LineRepair *repair;
    RepairMeans means;
    GHashTable *seen;  // an answer to the first thought that had it
    GHashTable *sizes; // a Thought to the size of its change
    GPtrArray *drafts; // Thought: those that wait to be built on
    GPtrArray *slow;   // Thought: those that ran out of time in the failing tests
    guint built_on;    // drafts so far
} LineSearch;

// Twice as many proposals make up for two more tokens.
static double cost_of(const LineSearch *lines, const Thought *candidate) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(lines->sizes, candidate)) -
           2 * log2(candidate->scores.votes);
}

static int cheapest_first(const void *first, const void *second, void *lines) {
    double difference =
        cost_of(lines, *(Thought *const *)first) - cost_of(lines, *(Thought *const *)second);
    return (difference > 0) - (difference < 0);
}

static void check_in_order(LineSearch *lines, const Thought *draft, GPtrArray *candidates) {
    Search *search = lines->search;
    for (guint i = 0; i < candidates->len; i++)
        g_hash_table_insert(
            lines->sizes, candidates->pdata[i],
            GUINT_TO_POINTER(lines->repair->change_size(search, candidates->pdata[i])));
    g_ptr_array_sort_with_data(candidates, cheapest_first, lines); // stable
    for (guint i = 0; i < candidates->len; i++) {
        Thought *candidate = candidates->pdata[i];
        if (search->answers.chosen) {
            thought_mark(candidate, THOUGHT_PRUNED, "a smaller or likelier change passed");
            continue;
        }
        answer_start_check(search, search->problem, candidate);
        CheckOutcome outcome = answer_finish_check(search, candidate)->outcome;
        if (outcome == CHECK_PASSED)
            answer_choose(search, candidate);
        else if (outcome == CHECK_FAILED && lines->repair->gets_further(search, candidate, draft))
            g_ptr_array_add(lines->drafts, candidate);
    }
}

// Takes the wave. A repeat is a vote for the first of its kind.
static void try_wave(LineSearch *lines, const Thought *draft, GPtrArray *wave) {
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (guint i = 0; i < wave->len; i++) {
        Thought *candidate = wave->pdata[i];
        Thought *first = g_hash_table_lookup(lines->seen, candidate->answer);
        (first ? first : candidate)->scores.votes++;
        if (first) {
            thought_mark(candidate, THOUGHT_MERGED, NULL);
            candidate->merged_into = first;
        } else {
            g_hash_table_insert(lines->seen, candidate->answer, candidate);
            g_ptr_array_add(fresh, candidate);
        }
    }
    g_ptr_array_unref(wave);
    if (!fresh->len)
        return;
    g_autoptr(GPtrArray) survivors =
        lines->repair->screen(lines->search, draft, fresh, lines->slow);
    check_in_order(lines, draft, survivors);
}

static bool is_done(const LineSearch *lines) {
    return lines->search->answers.chosen || lines->search->stop;
}

static void try_rewrites(LineSearch *lines, const Thought *draft, const GPtrArray *places,
                         guint from, guint to) {
    guint samples = spec_count(&lines->search->spec, &n_key);
    to = MIN(to, places->len);
    for (guint at = from; at < to && lines->means.asks && !is_done(lines);) {
        g_autoptr(GPtrArray) some = g_ptr_array_new();
        while (at < to && some->len < PLACES_A_WAVE)
            g_ptr_array_add(some, places->pdata[at++]);
        try_wave(lines, draft, lines->repair->rewrite(lines->search, some, samples));
    }
}

static void try_mutations(LineSearch *lines, const Thought *draft, const GPtrArray *places,
                          guint skipped, guint count) {
    for (guint i = 0; i < places->len && lines->means.mutates && !is_done(lines); i++)
        try_wave(lines, draft,
                 lines->repair->mutate(lines->search, places->pdata[i], skipped, count));
}

static void try_function(LineSearch *lines, Thought *draft, const GPtrArray *places, guint round) {
    Search *search = lines->search;
    if (lines->means.asks && !is_done(lines))
        try_wave(
            lines, draft,
            lines->repair->widen(search, draft, places, round, spec_count(&search->spec, &n_key)));
}

// Returns the draft's places, of which the model has seen the first few.
static GPtrArray *try_lines(LineSearch *lines, Thought *draft) {
    Search *search = lines->search;
    GPtrArray *places = lines->repair->find_places(
        search, draft, spec_count(&search->spec, &places_key), lines->means);
    search->counts.expanded += places->len;
    for (guint i = 0; i < places->len && !is_done(lines); i++)
        if (lines->repair->has_passed_trial(search, places->pdata[i]))
            try_wave(lines, draft, lines->repair->mutate(search, places->pdata[i], 0, 1));
    try_rewrites(lines, draft, places, 0, FIRST_PLACES);
    try_mutations(lines, draft, places, 0, FIRST_MUTATIONS);
    return places;
}

// On the draft that got furthest, and among equals the earliest. Half of the drafts are left for
// after the whole function, unless `is_last`.
static void build_on_drafts(LineSearch *lines, bool is_last) {
    GPtrArray *drafts = lines->drafts;
    while (drafts->len && lines->built_on < (is_last ? MOST_DRAFTS : MOST_DRAFTS / 2) &&
           !is_done(lines)) {
        guint best = 0;
        for (guint i = 1; i < drafts->len; i++)
            if (lines->repair->gets_further(lines->search, drafts->pdata[i], drafts->pdata[best]))
                best = i;
        lines->built_on++;
        g_ptr_array_unref(try_lines(lines, g_ptr_array_steal_index(drafts, best)));
    }
}

static void search_lines(Search *search) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) drafts = g_ptr_array_new();
    g_autoptr(GPtrArray) slow = g_ptr_array_new();
    guint mutate = spec_count(&search->spec, &mutate_key);
    LineSearch lines = {search,
                        search->task->kind->line_repair,
                        {mutate != MUTATE_ONLY, mutate != MUTATE_OFF},
                        seen,
                        sizes,
                        drafts,
                        slow};
    Thought *input = graph_root(search->graph);
    g_autoptr(GPtrArray) places = try_lines(&lines, input);
    guint round = 0;
    if (lines.repair->is_short(search))
        try_function(&lines, input, places, round++);
    try_rewrites(&lines, input, places, FIRST_PLACES, places->len);
    build_on_drafts(&lines, false);
    try_mutations(&lines, input, places, FIRST_MUTATIONS, LATER_MUTATIONS);
    while (round < WIDE_ROUNDS)
        try_function(&lines, input, places, round++);
    build_on_drafts(&lines, true);
    if (is_done(&lines))
        return;
    g_ptr_array_set_size(slow, (int)MIN(slow->len, MOST_SLOW));
    check_in_order(&lines, input, slow);
}

static void estimate_lines(CostEstimate *estimate) {
    const Spec *spec = estimate->spec;
    guint places = spec_count(spec, &places_key);
    guint samples = spec_count(spec, &n_key);
    guint mutate = spec_count(spec, &mutate_key);
    estimate_say(estimate, "find the %u likeliest places of the failure", places);
    if (mutate != MUTATE_ONLY)
        estimate_say(estimate, "sample %u rewrites of each, and then of the whole function",
                     samples);
    if (mutate != MUTATE_OFF)
        estimate_say(estimate, "try small changes that need no model");
    estimate_say(estimate, "build on up to %d changes that pass more tests", MOST_DRAFTS);
    if (mutate == MUTATE_ONLY)
        return;
    double rewritten = places + MOST_DRAFTS * MIN(places, FIRST_PLACES);
    estimate_count(estimate, rewritten + WIDE_ROUNDS, samples);
    if (spec->can.generator.show_surprise)
        estimate_count(
            estimate,
            (1 + MOST_DRAFTS) * MOST_SURPRISE_CALLS + rewritten * (MOST_CALLS_A_PLACE - 1), 1);
}

static const char *misfit(const Task *task) {
    return task->kind->line_repair ? NULL : "it changes lines of files, under `reckon improve`";
}

const Strategy line_search_strategy = {
    .name = "line-search",
    .search = search_lines,
    .estimate = estimate_lines,
    .keys = KEYS(&places_key, &n_key, &mutate_key),
    .defaults = "n=3",
    .misfit = misfit,
};
