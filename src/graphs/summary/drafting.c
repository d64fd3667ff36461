#include "graphs/summary/drafting.h"

#include "base/pattern.h"
#include "read/summary/fidelity.h"

#include <string.h>

bool drafting_parse(Op *op, const Task *task, GError **error) {
    DraftingSettings *settings = op->settings;
    settings->samples = 1;
    op->traits = OP_GENERATES | OP_WRITES_NOTES;
    if (!op_read_prompt(op->source, op->type->name, task, op, error) ||
        !op_read_count(op->source, "n", 1, MOST_SAMPLES, &settings->samples, error))
        return false;
    settings->samples_for_whole = settings->samples;
    return op_read_count(op->source, "n_whole", 1, MOST_SAMPLES, &settings->samples_for_whole,
                         error);
}

void drafting_clear(Drafting *drafting) {
    g_clear_pointer(&drafting->sections, g_strfreev);
}

static void add_phrase(GString *phrases, const Job *job, const char *name, Bindings bindings) {
    g_autoptr(Request) request =
        request_without_text(job, task_prompt(job->run->search->task, name), &bindings, 1);
    g_string_append_printf(phrases, "%s%s", phrases->len ? " " : "", request_prompt(request));
}

// {{state}}: what the prompt says of the focus, the form and the language.
static char *phrases_for(const Job *job, const Drafting *drafting) {
    const SummaryBrief *brief = drafting->brief;
    const SummaryLength *length = &drafting->length;
    GString *phrases = g_string_new(NULL);
    if (drafting->is_whole && drafting->is_of_notes)
        add_phrase(phrases, job, "summary_of_notes", (Bindings){0});
    if (!drafting->is_whole && brief->request.focus->len)
        add_phrase(phrases, job, "summary_interest", (Bindings){.uncut = brief->request.wording});
    if (!drafting->is_of_notes && brief->request.names_topic)
        add_phrase(phrases, job, "summary_nothing", (Bindings){0});
    bool is_list = length->form >= FORM_BULLETS;
    g_autofree char *count = text_from_number(length->points ? length->points : length->paragraphs);
    const char *form = length->points       ? (is_list ? "summary_points" : "summary_sentences")
                       : length->paragraphs ? "summary_paragraphs"
                       : is_list            ? "summary_list"
                                            : NULL;
    if (form)
        add_phrase(phrases, job, form, (Bindings){.k = count});
    const TextLanguage *language =
        drafting->is_whole && !brief->translates ? brief->request.language : brief->language;
    if (language)
        add_phrase(phrases, job, "summary_language", (Bindings){.state = language->name});
    return g_string_free(phrases, FALSE);
}

static PromptId prompt_for(const Job *job, const Drafting *drafting) {
    return drafting->is_whole ? task_prompt(job->run->search->task, "summary_whole")
                              : job->op->prompt;
}

static Request *request_for(const Job *job, const Drafting *drafting) {
    const DraftingSettings *settings = job->op->settings;
    g_autofree char *text = g_strjoinv(drafting->is_of_notes ? "\n\n" : "", drafting->sections);
    g_autofree char *words = text_from_number(drafting->length.words);
    g_autofree char *phrases = phrases_for(job, drafting);
    Bindings bindings = {
        .part = text, .k = words, .state = phrases, .uncut = drafting->brief->request.wording};
    return request_without_text(job, prompt_for(job, drafting), &bindings,
                                drafting->is_whole ? settings->samples_for_whole
                                                   : settings->samples);
}

guint drafting_room(const Job *job, const Drafting *drafting) {
    static const double MARGIN = 1.2;
    g_autoptr(Request) request = request_for(job, drafting);
    return (guint)(room_after(job->run->search, request) / drafting->brief->tokens_a_word / MARGIN);
}

static bool says_nothing(const char *text, const Material *material) {
    PATTERN(none, "(?i)^\\W*(?:none|nothing(?: relevant)?|n/a)\\W*(?:$|[.(])");
    PATTERN(denial, "(?i)^[^.]{0,40}\\b(?:no (?:mention|information|discussion|reference)|"
                    "(?:does not|doesn['’]t) (?:mention|discuss|say|contain|provide|address))");
    return pattern_matches(&none, text) ||
           (!material_has_focus(material) && pattern_matches(&denial, text));
}

static char *describe_fidelity(const Fidelity *fidelity) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "retention %.2f, support %.2f", fidelity->retention, fidelity->support);
    if (fidelity->invention) {
        g_autofree char *invention = text_excerpt(fidelity->invention, 60);
        g_string_append_printf(text, "; \"%s\" is not in what it was shown", invention);
    }
    g_string_append(text, fidelity->misses_length ? "; it misses the length" : "");
    return g_string_free(text, FALSE);
}

typedef enum { DRAFT_UNUSABLE, DRAFT_SAYS_NOTHING, DRAFT_SCORED, DRAFT_MISSES_LENGTH } DraftVerdict;

// Puts the revised text in the thought, and scores it. A reply that ran on until it was cut off is
// used as far as its points are whole.
static DraftVerdict revise(Search *search, Thought *draft, const Drafting *drafting,
                           const Material *material) {
    bool is_cut_off = draft->status == THOUGHT_TRUNCATED;
    if (draft->status != THOUGHT_KEPT && !is_cut_off)
        return DRAFT_UNUSABLE;
    g_autoptr(GPtrArray) points = points_read(draft->text, &drafting->length);
    if (is_cut_off && points->len < 2)
        return DRAFT_UNUSABLE;
    if (is_cut_off) {
        g_ptr_array_remove_index(points, points->len - 1);
        search->counts.visited++;
    }
    g_autofree char *as_written = points_text(points);
    bool is_empty = says_nothing(as_written, material);
    if (is_empty && drafting->brief->request.focus->len && !drafting->is_of_notes)
        return DRAFT_SAYS_NOTHING;
    if (!points->len || (is_empty && count_words(as_written) < 3)) {
        thought_mark(draft, THOUGHT_UNREADABLE, "the reply holds no summary");
        return DRAFT_UNUSABLE;
    }
    g_auto(Fidelity) fidelity = points_revise(points, material, &drafting->length);
    if (fidelity.support < 0.5 && answer_is_refusal(as_written)) {
        thought_mark(draft, THOUGHT_REFUSED, "the model declined to summarise it");
        return DRAFT_UNUSABLE;
    }
    g_autofree char *reason = describe_fidelity(&fidelity);
    g_free(draft->text);
    draft->text = points_text(points);
    draft->scores.value = fidelity.score;
    thought_mark(draft, THOUGHT_PRUNED, reason); // until it has won
    return fidelity.misses_length ? DRAFT_MISSES_LENGTH : DRAFT_SCORED;
}

static void read_drafts(Job *job) {
    Search *search = job->run->search;
    Drafting *drafting = job->state;
    const SummaryRequest *request = &drafting->brief->request;
    const GPtrArray *thoughts = search->graph->thoughts;
    guint first = thoughts->len;
    g_ptr_array_unref(job_read_samples(job, KIND_STEP));
    g_autoptr(Material) material =
        material_new((const char *const *)drafting->sections, request->wording, request->focus,
                     drafting->brief->language);
    Thought *denial = NULL;
    for (guint id = first; id < thoughts->len; id++) {
        Thought *draft = thoughts->pdata[id];
        DraftVerdict verdict = revise(search, draft, drafting, material);
        if (verdict == DRAFT_SAYS_NOTHING) {
            thought_mark(draft, THOUGHT_PRUNED, "it says that the text has nothing on the subject");
            denial = draft;
        } else if (verdict == DRAFT_UNUSABLE && job->overflowed && drafting->is_of_notes) {
            thought_mark(draft, THOUGHT_PRUNED, NULL); // fewer notes will be sent
        } else if (verdict != DRAFT_UNUSABLE &&
                   (!drafting->best || draft->scores.value > drafting->best->scores.value)) {
            drafting->best = draft;
            drafting->misses_length = verdict == DRAFT_MISSES_LENGTH;
        }
    }
    if (denial && (!drafting->best || (request->names_topic && !material_has_focus(material)))) {
        mark_consumed(job, denial, NULL);
        drafting->best = NULL;
    } else if (drafting->misses_length && job->calls->len < MOST_DRAFTING_ROUNDS && !search->stop) {
        drafting_start(job);
        return;
    }
    if (drafting->best && drafting->misses_length)
        json_append_printf(search->report.warnings,
                           "no draft of the summary had the length that was asked for");
    g_autoptr(GPtrArray) output = g_ptr_array_new();
    if (drafting->best) {
        thought_mark(drafting->best, THOUGHT_KEPT, NULL);
        g_ptr_array_add(output, drafting->best);
    }
    job_finish(job, output);
}

// Models write more than they are asked to, and code can choose what to keep only from what is
// there.
void drafting_start(Job *job) {
    enum { SPARE_TOKENS = 32, OVERSHOOT = 2 };
    const Drafting *drafting = job->state;
    double tokens = drafting->length.words * drafting->brief->tokens_a_word * OVERSHOOT;
    g_autofree char *draw = g_strdup_printf("%s %u", job->label, job->calls ? job->calls->len : 0);
    job_ask_within(job, read_drafts, prompt_for(job, drafting), request_for(job, drafting),
                   (guint)tokens + SPARE_TOKENS, draw);
}
