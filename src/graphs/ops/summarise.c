// `summarise`: writes notes on a part of the text, which are the leaves of a summary's tree. Given
// all of the text, it writes the summary itself.
#include "graphs/summary/drafting.h"

#include <math.h>

enum {
    SECTIONS = 4, // of a part, each of which the notes should cover
    FEWEST_WORDS = 12,
    // Notes have this many words for a part of that many, and twice as many for four times that.
    USUAL_WORDS = 60,
    USUAL_PART_WORDS = 700,
};

typedef struct {
    Drafting drafting;
    SummaryBrief brief;
} SummariseState;

static void clear_state(void *payload) {
    SummariseState *state = payload;
    drafting_clear(&state->drafting);
    summary_brief_clear(&state->brief);
}

static GStrv sections_of(const char *text) {
    g_autoptr(GArray) ends =
        cut_text(text, false, NULL, &(TextSplit){.count = SECTIONS, .unit = UNIT_SENTENCE});
    GStrv sections = g_new0(char *, ends->len + 1);
    for (guint i = 0; i < ends->len; i++) {
        gsize from = i ? g_array_index(ends, gsize, i - 1) : 0;
        sections[i] = g_strndup(text + from, g_array_index(ends, gsize, i) - from);
    }
    return sections;
}

// All the notes together are to be longer than the summary, so that it has something to choose
// from.
static guint words_of_notes(const Job *job, guint part_words, guint summary_words) {
    double share =
        (double)scope_bytes(job_scope(job)) / (double)scope_bytes(scopes_whole(job->run->scopes));
    double usual = USUAL_WORDS * sqrt(MAX((double)part_words / USUAL_PART_WORDS, 1));
    return (guint)MIN(MAX(usual, 1.5 * share * summary_words), part_words * 2.0 / 3);
}

// The split then cuts smaller parts, as it does when the model refuses a prompt.
static void finish_as_too_long(Job *job) {
    for (Job *above = job; above; above = above->parent)
        above->overflowed = true;
    g_autoptr(GPtrArray) nothing = g_ptr_array_new();
    job_finish(job, nothing);
}

static void summarise_one(Job *job) {
    SummariseState *state = job->state;
    Drafting *drafting = &state->drafting;
    Scope *scope = job_scope(job);
    const char *text = scope_text_to_cut(scope, NULL);
    guint words = count_words(text);
    state->brief = summary_brief_read(job->run->search->problem, scope);
    *drafting = (Drafting){&state->brief, sections_of(text), .is_whole = !scope_name(scope),
                           .length = state->brief.length};
    SummaryLength *length = &drafting->length;
    if (!drafting->is_whole)
        *length = (SummaryLength){FORM_PROSE, words_of_notes(job, words, length->words)};
    else if (!length->limits_words && !length->least_words && !length->points)
        length->words = MIN(length->words, words / 2);
    length->words = length->limits_words ? length->words : MAX(length->words, FEWEST_WORDS);
    guint room = drafting_room(job, drafting);
    bool may_shorten = !drafting->is_whole && room >= FEWEST_WORDS;
    bool would_halving_help = words > 4 * FEWEST_WORDS && job->op->parent;
    if (room < MIN(length->words, words) && !may_shorten && would_halving_help) {
        finish_as_too_long(job);
        return;
    }
    length->words = may_shorten ? MIN(length->words, room) : length->words;
    drafting_start(job);
}

static void start(Job *job) {
    job_for_each_thought(job, summarise_one);
}

static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    const DraftingSettings *settings = op->settings;
    for (guint i = 0; i < input->len; i++) {
        ScopeCount given = flow_at(input, i);
        if (scope_name(given.scope))
            estimate_count(walk->estimate, given.count, settings->samples);
        else
            estimate_count(walk->estimate, given.count * MOST_DRAFTING_ROUNDS,
                           settings->samples_for_whole);
        flow_add(output, given.scope, given.count);
    }
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    const DraftingSettings *settings = op->settings;
    g_string_append_printf(line, "summarise it, n=%u (%u for the whole input), and keep the best",
                           settings->samples, settings->samples_for_whole);
}

const Operation summarise_operation = {"summarise",
                                       drafting_parse,
                                       start,
                                       estimate,
                                       describe,
                                       .keys = WORDS("n", "n_whole"),
                                       .settings_size = sizeof(DraftingSettings),
                                       .state_size = sizeof(SummariseState),
                                       .clear_state = clear_state,
                                       .check = op_check_prose};
