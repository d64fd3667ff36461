// `aggregate`: merges notes on the parts into one summary, which is the aggregation of Besta et al.
//
// It works level by level. If all notes fit the context beside the reply, the model writes the
// summary. Otherwise it merges neighbours, in even groups that are as large as fit. Where not even
// two fit, code shortens the notes. Code also stands in for a merge that fails, and joins the notes
// for a summary that is too long for one reply: it keeps the points that cover the most.
#include "graphs/summary/drafting.h"
#include "graphs/summary/presenting.h"
#include "read/summary/fidelity.h"

#include <math.h>

enum {
    MOST_MERGED = 12, // a model passes over some of a longer list of notes
    MERGED_WORDS = 120,
    FEWEST_WORDS = 8,
};

typedef struct {
    Drafting drafting; // of a job that makes one merge

    // Of the operation's own job.
    SummaryBrief brief;
    Presenting presenting;
    guint most_merged; // notes at a time; a refusal lowers it, down to 0
    guint stand_ins;   // merges that code has had to make
} AggregateState;

static void clear_state(void *payload) {
    AggregateState *state = payload;
    drafting_clear(&state->drafting);
    presenting_clear(&state->presenting);
    summary_brief_clear(&state->brief);
}

static const SummaryBrief *brief_of(const Job *job) {
    return &((AggregateState *)job->state)->brief;
}

static guint words_in(const GPtrArray *notes) {
    guint words = 0;
    for (guint i = 0; i < notes->len; i++)
        words += count_words(((Thought *)notes->pdata[i])->text);
    return words;
}

static Drafting drafting_for(const Job *job, const GPtrArray *notes, bool is_whole) {
    Drafting drafting = {brief_of(job), g_new0(char *, notes->len + 1), true, is_whole,
                         brief_of(job)->length};
    for (guint i = 0; i < notes->len; i++)
        drafting.sections[i] = g_strdup(((Thought *)notes->pdata[i])->text);
    if (is_whole)
        return drafting;
    const Scopes *scopes = job->run->scopes;
    double share = (double)scope_bytes(scope_of_all(scopes, notes)) /
                   (double)scope_bytes(scopes_whole(scopes));
    guint words = MIN(MAX(MERGED_WORDS, (guint)(1.2 * share * drafting.length.words)),
                      words_in(notes) * 2 / 3);
    drafting.length = (SummaryLength){FORM_PROSE, MAX(words, FEWEST_WORDS)};
    return drafting;
}

static bool fits(const Job *job, const GPtrArray *notes, bool is_whole) {
    g_auto(Drafting) drafting = drafting_for(job, notes, is_whole);
    return drafting_room(job, &drafting) >= drafting.length.words;
}

// A thought with the points of these notes that cover the most, within the length.
static Thought *merge_in_code(Job *job, const GPtrArray *notes, const SummaryLength *length) {
    const SummaryBrief *brief = brief_of(job);
    g_auto(Drafting) drafting = drafting_for(job, notes, true);
    g_autofree char *joined = g_strjoinv("\n\n", drafting.sections);
    g_autoptr(GPtrArray) points = points_read(joined, length);
    g_autoptr(Material) material = material_new((const char *const *)drafting.sections, "",
                                                brief->request.focus, brief->language);
    g_auto(Fidelity) fidelity = points_revise(points, material, length);
    g_autofree char *text = points_text(points);
    Thought *merged = thought_new(KIND_STEP, text, NULL);
    for (guint i = 0; i < notes->len; i++)
        thought_add_parent(merged, notes->pdata[i]);
    merged->scope = g_strdup(scope_name(scope_of_all(job->run->scopes, notes)));
    merged->scores.value = fidelity.score;
    return search_add(job->run->search, merged, NULL, 0);
}

static void go_on_with(Job *job, JobStep *next, GPtrArray *thoughts) {
    job_after_job(job, next, job_giving(job, thoughts));
}

static void finish(Job *job) {
    presenting_finish(job, &((AggregateState *)job->state)->presenting);
}

static void present(Job *job) {
    AggregateState *state = job->state;
    if (state->stand_ins)
        json_append_printf(job->run->search->report.warnings,
                           "the model gave nothing for %u merge%s of the summary, so code picked "
                           "from the notes there",
                           state->stand_ins, text_plural(state->stand_ins));
    presenting_start(job, &state->presenting, finish);
}

static void present_notes(Job *job) {
    g_autoptr(GPtrArray) draft =
        array_of_one(merge_in_code(job, job->input, &brief_of(job)->length));
    go_on_with(job, present, draft);
}

static JobStep plan_level;

static void collect_merges(Job *job) {
    AggregateState *state = job->state;
    g_autoptr(GPtrArray) level = g_ptr_array_new();
    bool is_done = false;
    for (guint i = 0; i < job->sources->len; i++) {
        const Job *merger = job->sources->pdata[i];
        const Drafting *drafting = merger->state; // NULL for a note that advances free
        if (merger->output->len) {
            g_ptr_array_extend(level, merger->output, NULL, NULL);
        } else if (merger->overflowed) {
            state->most_merged = MIN(state->most_merged, merger->input->len / 2);
            g_ptr_array_extend(level, merger->input, NULL, NULL);
            continue;
        } else {
            state->stand_ins++;
            g_ptr_array_add(level, merge_in_code(job, merger->input, &drafting->length));
        }
        is_done |= drafting && drafting->is_whole;
    }
    go_on_with(job, is_done ? present : plan_level, level);
}

static Job *start_merge(Job *job, GPtrArray *notes, bool is_whole) {
    Job *merger = job_on(job, drafting_start, notes);
    ((AggregateState *)merger->state)->drafting = drafting_for(job, notes, is_whole);
    return merger;
}

// Neighbours, in even groups of at most `size`. NULL if one of them does not fit.
static GPtrArray *groups_that_fit(const Job *job, guint size) {
    const GPtrArray *notes = job->input;
    guint64 count = (notes->len + size - 1) / size;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint64 i = 0; i < count; i++) {
        GPtrArray *group = g_ptr_array_new();
        g_ptr_array_add(groups, group);
        for (guint64 j = i * notes->len / count; j < (i + 1) * notes->len / count; j++)
            g_ptr_array_add(group, notes->pdata[j]);
        if (group->len > 1 && !fits(job, group, false))
            return NULL;
    }
    return g_steal_pointer(&groups);
}

static bool start_level(Job *job) {
    guint most = MIN(((AggregateState *)job->state)->most_merged, job->input->len);
    g_autoptr(GPtrArray) groups = NULL;
    for (guint size = most; size >= 2 && !groups; size--)
        groups = groups_that_fit(job, size);
    if (!groups)
        return false;
    g_autoptr(GPtrArray) mergers = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        GPtrArray *group = groups->pdata[i];
        g_ptr_array_add(mergers,
                        group->len > 1 ? start_merge(job, group, false) : job_giving(job, group));
    }
    job_after_jobs(job, collect_merges, mergers);
    return true;
}

// Returns false if they are as short as they can be.
static bool halve_notes(Job *job) {
    g_autoptr(GPtrArray) level = g_ptr_array_new();
    for (guint i = 0; i < job->input->len; i++) {
        g_autoptr(GPtrArray) note = array_of_one(job->input->pdata[i]);
        SummaryLength half = {FORM_PROSE, words_in(note) / 2, true};
        g_ptr_array_add(level, half.words < FEWEST_WORDS ? note->pdata[0]
                                                         : merge_in_code(job, note, &half));
    }
    if (words_in(level) >= words_in(job->input))
        return false;
    AggregateState *state = job->state;
    state->most_merged = MAX(state->most_merged, 2);
    go_on_with(job, plan_level, level);
    return true;
}

// One reply cannot hold the summary beside notes that are as long, and the notes have its length.
static bool are_the_summary(const Job *job) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_auto(Drafting) drafting = drafting_for(job, none, true);
    return drafting_room(job, &drafting) < 2 * drafting.length.words &&
           words_in(job->input) <= drafting.length.words + drafting.length.words / 2;
}

static void plan_level(Job *job) {
    GPtrArray *notes = job->input;
    if (notes->len <= ((AggregateState *)job->state)->most_merged && fits(job, notes, true))
        job_after_job(job, collect_merges, start_merge(job, notes, true));
    else if (are_the_summary(job) || !(start_level(job) || (notes->len > 1 && halve_notes(job))))
        present_notes(job);
}

// Such a part is as good as missing, unless its notes only use other words.
static void warn_of_unrelated_notes(Search *search, const GPtrArray *notes) {
    guint count = 0;
    const Thought *first = NULL;
    for (guint i = 0; i < notes->len; i++) {
        const Thought *note = notes->pdata[i];
        if (note->scores.value == 0 && count++ == 0)
            first = note;
    }
    if (first)
        json_append_printf(
            search->report.warnings,
            "the notes on %u part%s have no word of the text, so the summary may lack "
            "what it says there; the first is %s",
            count, text_plural(count), first->scope);
}

static void start(Job *job) {
    AggregateState *state = job->state;
    Search *search = job->run->search;
    if (!job->input->len) {
        job_pass_on(job);
        return;
    }
    state->brief = summary_brief_read(search->problem, job_scope(job));
    state->most_merged = MOST_MERGED;
    bool is_written = job->input->len == 1 && !scope_name(job_scope(job));
    state->presenting = (Presenting){
        &state->brief, is_written ? g_ptr_array_new() : g_ptr_array_copy(job->input, NULL, NULL)};
    warn_of_unrelated_notes(search, state->presenting.notes);
    guint off_topic = g_hash_table_size(job->run->consumed);
    if (off_topic)
        json_append_printf(search->report.notes,
                           "the model found nothing on the subject in %u part%s", off_topic,
                           text_plural(off_topic));
    go_on_with(job, is_written ? present : plan_level, job->input);
}

static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    enum { TOKENS_A_NOTE = 200, OTHER_TOKENS = 500 };
    const DraftingSettings *settings = op->settings;
    if (!input->len)
        return;
    guint context = walk->spec->context ? walk->spec->context : G_MAXINT;
    double merged = CLAMP(floor(((double)context - OTHER_TOKENS) / TOKENS_A_NOTE), 2, MOST_MERGED);
    double notes = 0;
    for (guint i = 0; i < input->len; i++)
        notes += flow_at(input, i).count;
    if (notes > 1)
        estimate_count(walk->estimate, MOST_DRAFTING_ROUNDS, settings->samples_for_whole);
    while (notes > merged && isfinite(notes)) {
        notes = ceil(notes / merged);
        estimate_count(walk->estimate, notes, settings->samples);
    }
    g_auto(SummaryBrief) brief = summary_brief_read(walk->estimate->problem, flow_scope(input));
    estimate_count(walk->estimate, presenting_most_calls(&brief), 1);
    if (brief.translates)
        estimate_say(walk->estimate, "translate each point from %s into %s", brief.language->name,
                     brief.request.language->name);
    flow_add(output, flow_scope(input), 1);
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    const DraftingSettings *settings = op->settings;
    g_string_append_printf(line,
                           "merge the notes in a tree, n=%u (%u for the summary), keep the best, "
                           "and find each point's sources",
                           settings->samples, settings->samples_for_whole);
}

const Operation aggregate_operation = {"aggregate",
                                       drafting_parse,
                                       start,
                                       estimate,
                                       describe,
                                       .keys = WORDS("n", "n_whole"),
                                       .settings_size = sizeof(DraftingSettings),
                                       .state_size = sizeof(AggregateState),
                                       .clear_state = clear_state,
                                       .check = op_check_prose};
