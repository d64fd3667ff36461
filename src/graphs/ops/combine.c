// `combine`: merges documents of any length, and keeps all that they say.
//
// A tree of merges would have to fit its root in one reply, and so lose information. Here code puts
// the passages that say the same thing side by side, and cuts that sequence into sections. The
// model merges each section. Code rejects the candidates that invent, scores the others for what
// they keep and how short they are, and gives the best one back the sentences that it lost. A
// section with no usable candidate stays as it is.
#include "graphs/summary/brief.h"
#include "graphs/summary/room.h"
#include "read/summary/alignment.h"
#include "read/summary/fidelity.h"

#include <math.h>
#include <string.h>

enum { // in tokens
    LARGEST_SECTION = 2000,
    LARGEST_IN_PROCESS = 600, // a small model leaves more out of a longer one
    SMALLEST_SECTION = 48,
    SPARE_TOKENS = 48,
};

typedef struct {
    guint samples;
} CombineSettings;

typedef struct {
    const TextLanguage *language;
    GPtrArray *passages; // of a job for one section: their texts
} CombineState;

static bool parse(Op *op, const Task *task, GError **error) {
    CombineSettings *settings = op->settings;
    settings->samples = 1;
    op->traits = OP_OUTGROWS;
    return op_read_prompt(op->source, "combine", task, op, error) &&
           op_read_count(op->source, "n", 1, MOST_SAMPLES, &settings->samples, error);
}

static void clear_state(void *state) {
    g_clear_pointer(&((CombineState *)state)->passages, g_ptr_array_unref);
}

// A section and its merged text must both fit, and the second may be a little longer.
static guint section_tokens(const Spec *spec, guint room) {
    guint largest = spec->can.generator.count_tokens ? LARGEST_IN_PROCESS : LARGEST_SECTION;
    return CLAMP(room * 2 / 5, SMALLEST_SECTION, largest);
}

// The paragraphs of each document, with the long ones cut so that a section holds several.
static GArray *find_passages(Slice slice, guint size) {
    GArray *passages = g_array_new(FALSE, FALSE, sizeof(AlignedPassage));
    TokenSplit how = {size / 2, size / 2, .tables = slice.tables};
    for (guint i = 0; i < slice.texts->len; i++) {
        const InputText *text = slice.texts->pdata[i];
        g_autoptr(GArray) ends =
            cut_text(text->text, false, NULL, &(TextSplit){.unit = UNIT_PARAGRAPH});
        for (guint j = 0; j < ends->len; j++) {
            Range paragraph = {text->start + (j ? g_array_index(ends, gsize, j - 1) : 0),
                               text->start + g_array_index(ends, gsize, j)};
            g_autoptr(GArray) pieces = cut_by_tokens(slice.text, paragraph, &how);
            for (guint k = 0; k < pieces->len; k++)
                g_array_append_val(passages,
                                   ((AlignedPassage){g_array_index(pieces, Range, k), i}));
        }
    }
    return passages;
}

static guint tokens_of(Slice slice, const AlignedPassage *passage) {
    return tokens_estimate(slice.text + passage->range.from,
                           passage->range.to - passage->range.from);
}

// For each section, a GPtrArray of its passages' texts. It ends with a cluster where it can.
static GPtrArray *find_sections(Slice slice, guint size, const TextLanguage *language) {
    g_autoptr(GArray) passages = find_passages(slice, size);
    align_passages(passages, slice.text, language);
    const AlignedPassage *all = (AlignedPassage *)passages->data;
    GPtrArray *sections = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0, used = 0; i < passages->len; i++) {
        guint needed = tokens_of(slice, &all[i]);
        bool starts_cluster = !i || all[i - 1].cluster != all[i].cluster;
        for (guint j = i + 1;
             starts_cluster && j < passages->len && all[j].cluster == all[i].cluster; j++)
            needed += tokens_of(slice, &all[j]);
        if (!i || used + needed > size) {
            g_ptr_array_add(sections, g_ptr_array_new_with_free_func(g_free));
            used = 0;
        }
        used += tokens_of(slice, &all[i]);
        g_ptr_array_add(sections->pdata[sections->len - 1],
                        g_strchomp(slice_copy(slice, all[i].range)));
    }
    return sections;
}

static char *join_texts(const GPtrArray *texts, const char *gap) {
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(joined, "%s%s", i ? gap : "", (char *)texts->pdata[i]);
    return g_string_free(joined, FALSE);
}

// Gives the candidate back what it lost, and scores it. Returns whether it can be used.
static bool revise(Thought *candidate, const char *reply, const char *section,
                   const TextLanguage *language) {
    g_autofree char *text = answer_read(&(AnswerReader){ANSWER_DOCUMENT}, reply);
    SummaryLength any = {FORM_ANY, G_MAXINT};
    g_autoptr(GPtrArray) points = points_read(text ? text : "", &any);
    g_autoptr(Material) material = material_new(WORDS(section), "", NULL, language);
    g_auto(Fidelity) fidelity = points_revise(points, material, &any);
    g_autoptr(GPtrArray) lost = find_lost_sentences(section, text ? text : "", language);
    g_autofree char *restored = join_texts(lost, "\n");
    double words = MAX(count_words(section), 1);
    double retention = 1 - count_words(restored) / words;
    g_autofree char *reason =
        fidelity.invention
            ? g_strdup_printf("\"%s\" is not in what it was shown", fidelity.invention)
            : g_strdup_printf("retention %.2f", retention);
    thought_mark(candidate, THOUGHT_PRUNED, reason); // until it has won
    if (!text || fidelity.invention || retention < 0.5)
        return false;
    g_free(candidate->text);
    candidate->text = g_strconcat(text, lost->len ? "\n\n" : "", restored, NULL);
    candidate->scores.value = retention * words / (words + count_words(candidate->text));
    return true;
}

static Job *start_section(Job *job, GPtrArray *passages);

static void halve_section(Job *job) {
    const GPtrArray *passages = ((CombineState *)job->state)->passages;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint half = 0; half < 2; half++) {
        g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
        for (guint i = passages->len * half / 2; i < passages->len * (half + 1) / 2; i++)
            g_ptr_array_add(own, g_strdup(passages->pdata[i]));
        g_ptr_array_add(jobs, start_section(job, own));
    }
    job_after_jobs(job, job_pass_on, jobs);
}

static void read_merges(Job *job) {
    const CombineState *state = job->state;
    const GPtrArray *thoughts = job->run->search->graph->thoughts;
    const Thought *section = job->input->pdata[0];
    guint first = thoughts->len;
    g_autoptr(GPtrArray) candidates = job_read_samples(job, KIND_STEP);
    Thought *best = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        Thought *candidate = candidates->pdata[i];
        const char *reply = job_last_call(job)->reply->samples[candidate->sample].text;
        if (revise(candidate, reply, section->text, state->language) &&
            (!best || candidate->scores.value > best->scores.value))
            best = candidate;
    }
    if (job->overflowed && state->passages->len > 1) {
        for (guint id = first; id < thoughts->len; id++)
            thought_mark(thoughts->pdata[id], THOUGHT_PRUNED, NULL);
        halve_section(job);
    } else if (best) {
        thought_mark(best, THOUGHT_KEPT, NULL);
        g_autoptr(GPtrArray) output = array_of_one(best);
        job_finish(job, output);
    } else {
        job_pass_on(job);
    }
}

static void merge_section(Job *job) {
    const CombineSettings *settings = job->op->settings;
    const char *text = ((Thought *)job->input->pdata[0])->text;
    guint tokens = tokens_estimate(text, strlen(text));
    Request *request =
        request_without_text(job, job->op->prompt, &(Bindings){.part = text}, settings->samples);
    job_ask_within(job, read_merges, job->op->prompt, request, tokens + tokens / 4 + SPARE_TOKENS,
                   job->label);
}

static Job *start_section(Job *job, GPtrArray *passages) {
    g_autofree char *text = join_texts(passages, "\n\n");
    g_autoptr(GPtrArray) section = array_of_one(
        graph_add(job->run->search->graph, thought_new(KIND_PART, text, job->input->pdata[0])));
    Job *merger = job_on(job, merge_section, section);
    *(CombineState *)merger->state =
        (CombineState){((CombineState *)job->state)->language, g_ptr_array_ref(passages)};
    return merger;
}

static void join_sections(Job *job) {
    Search *search = job->run->search;
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    guint unmerged = 0;
    for (guint i = 0; i < job->input->len; i++) {
        const Thought *section = job->input->pdata[i];
        g_ptr_array_add(texts, section->text);
        unmerged += section->kind == KIND_PART;
    }
    if (!texts->len || (unmerged == texts->len && !search->counts.visited)) {
        g_ptr_array_set_size(texts, 0); // the model was never reached, so nothing is merged
        job_finish(job, texts);
        return;
    }
    if (unmerged)
        json_append_printf(
            search->report.warnings,
            "%u of %u sections had no usable merge, and stand as in the documents, so "
            "they may say things twice",
            unmerged, texts->len);
    g_autofree char *text = join_texts(texts, "\n\n");
    Thought *answer = job_add_answer(job, job->input->pdata[0], text);
    for (guint i = 1; i < job->input->len; i++)
        thought_add_parent(answer, job->input->pdata[i]);
    g_autoptr(GPtrArray) output = array_of_one(answer);
    job_finish(job, output);
}

static void start(Job *job) {
    Search *search = job->run->search;
    CombineState *state = job->state;
    if (!job->input->len) {
        job_pass_on(job);
        return;
    }
    Slice slice = scope_slice(scopes_whole(job->run->scopes), NULL);
    state->language = language_of_document(slice.text, strlen(slice.text));
    g_autoptr(Request) empty = request_without_text(job, job->op->prompt, &(Bindings){0}, 1);
    guint room = room_after(search, empty);
    if (search->refusal && search->refusal->context)
        room = MIN(room, search->refusal->context * 3 / 4);
    g_autoptr(GPtrArray) sections =
        find_sections(slice, section_tokens(&search->spec, room), state->language);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint i = 0; i < sections->len; i++)
        g_ptr_array_add(jobs, start_section(job, sections->pdata[i]));
    job_after_jobs(job, join_sections, jobs);
}

static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    enum { PROMPT_TOKENS = 120 };
    static const double FILLED = 0.75; // of a section, as it ends with a cluster
    if (!input->len)
        return;
    const char *text = walk->estimate->problem->text;
    guint context = walk->spec->context ? walk->spec->context : UNKNOWN_ROOM;
    guint size = section_tokens(walk->spec, context - MIN(PROMPT_TOKENS, context));
    double sections = ceil(tokens_estimate(text, strlen(text)) / (size * FILLED));
    estimate_count(walk->estimate, sections, ((const CombineSettings *)op->settings)->samples);
    walk->estimate->parts += (guint)sections;
    walk->estimate->cuts_by_tokens = walk->estimate->guesses_parts = true;
    flow_add(output, flow_scope(input), 1);
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    g_string_append_printf(line,
                           "put like passages together, merge them a section at a time, n=%u, and "
                           "keep the best",
                           ((const CombineSettings *)op->settings)->samples);
}

const Operation combine_operation = {"combine",
                                     parse,
                                     start,
                                     estimate,
                                     describe,
                                     .keys = WORDS("n"),
                                     .settings_size = sizeof(CombineSettings),
                                     .state_size = sizeof(CombineState),
                                     .clear_state = clear_state,
                                     .check = op_check_prose};
