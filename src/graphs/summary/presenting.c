// Code can compare a summary with its text only in the text's language. So the sources are found
// first, and then each point is translated by itself, and keeps them.
#include "graphs/summary/presenting.h"

#include "base/pattern.h"
#include "read/summary/attribution.h"
#include "read/summary/fidelity.h"

#include <string.h>

enum { SHOWN_CHARACTERS = 60 };

static Slice whole_text(const Job *job) {
    return scope_slice(scopes_whole(job->run->scopes), NULL);
}

// In a transcript, a turn need not end with a full stop.
static void add_turns(GArray *sentences, const char *text, Range sentence) {
    PATTERN(speaker, "\\n(?=\\p{Lu}[\\w .]{0,30}: )");
    g_autofree char *own = g_strndup(text + sentence.from, sentence.to - sentence.from);
    gsize from = sentence.from;
    pattern_foreach(&speaker, own, match) {
        int end = 0;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        g_array_append_val(sentences, ((Range){from, sentence.from + (gsize)end}));
        from = sentence.from + (gsize)end;
    }
    g_array_append_val(sentences, ((Range){from, sentence.to}));
}

// The sentences of the user's own texts, without the tags between those.
static GArray *sentences_of(Slice whole) {
    GArray *sentences = g_array_new(FALSE, FALSE, sizeof(Range));
    for (guint i = 0; i < whole.texts->len; i++) {
        const InputText *text = whole.texts->pdata[i];
        g_autoptr(GArray) own = cut_into_sentences(
            whole.text, (Range){text->start, text->start + text->length}, whole.tables);
        for (guint j = 0; j < own->len; j++)
            add_turns(sentences, whole.text, g_array_index(own, Range, j));
    }
    return sentences;
}

static GPtrArray *find_sources(const Job *job, const Presenting *presenting) {
    Slice whole = whole_text(job);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(NotedPart));
    for (guint i = 0; i < presenting->notes->len; i++) {
        const Thought *note = presenting->notes->pdata[i];
        NotedPart part = {scope_slice(scope_of(job->run->scopes, note), NULL).range, note->text};
        g_array_append_val(parts, part);
    }
    g_autoptr(GArray) sentences = sentences_of(whole);
    return attribute_points(presenting->points, whole.text, sentences, parts,
                            presenting->brief->language);
}

// An invention is still there only if every candidate of some node had nothing else.
static void warn_of_inventions(const Job *job, const Presenting *presenting, bool is_foreign) {
    const SummaryBrief *brief = presenting->brief;
    Search *search = job->run->search;
    g_autoptr(Material) material =
        material_new(WORDS(whole_text(job).text), brief->request.wording, NULL, brief->language);
    for (guint i = 0; i < presenting->points->len; i++) {
        const Point *point = presenting->points->pdata[i];
        g_autofree char *invention = material_find_invention(material, point->text, is_foreign);
        g_autofree char *start = text_excerpt(point->text, SHOWN_CHARACTERS);
        if (point->kind == POINT_HEADER)
            continue;
        if (invention)
            json_append_printf(search->report.warnings,
                               "\"%s\" is not in the text, so this may be invented: %s", invention,
                               start);
        else if (!((GArray *)presenting->sources->pdata[i])->len)
            json_append_printf(search->report.warnings,
                               "no source was found for this, so it may be invented: %s", start);
    }
}

guint presenting_most_calls(const SummaryBrief *brief) {
    enum { FEWEST_WORDS_A_POINT = 6 };
    const SummaryLength *length = &brief->length;
    return !brief->translates ? 0
           : length->points   ? length->points
                              : length->words / FEWEST_WORDS_A_POINT + 1;
}

static void read_translation(Job *job) {
    g_autoptr(GPtrArray) translations = job_read_samples(job, KIND_STEP);
    job_finish(job, translations);
}

static void translate(Job *job, const char *text, const TextLanguage *language, JobStep *next) {
    enum { SPARE_TOKENS = 48, MOST_GROWTH = 4 };
    PromptId prompt = task_prompt(job->run->search->task, "summary_translate");
    Bindings bindings = {.part = text, .state = language->name};
    job_ask_within(job, next, prompt, request_without_text(job, prompt, &bindings, 1),
                   SPARE_TOKENS + MOST_GROWTH * tokens_estimate(text, strlen(text)), job->label);
}

void presenting_start(Job *job, Presenting *presenting, JobStep *next) {
    const SummaryBrief *brief = presenting->brief;
    const Thought *draft = job->input->pdata[0];
    presenting->points = points_read(draft->text, &brief->length);
    if (brief->translates && presenting->points->len > presenting_most_calls(brief))
        g_ptr_array_set_size(presenting->points, (int)presenting_most_calls(brief));
    presenting->sources = find_sources(job, presenting);
    bool translates = brief->translates &&
                      language_of(draft->text, strlen(draft->text)) != brief->request.language;
    warn_of_inventions(job, presenting, brief->translates && !translates);
    g_autoptr(GPtrArray) jobs = array_of_one(job_giving(job, job->input));
    for (guint i = 0; translates && i < presenting->points->len; i++) {
        Job *translator = job_new(job);
        translator->input = g_ptr_array_ref(job->input);
        translate(translator, ((Point *)presenting->points->pdata[i])->text,
                  brief->request.language, read_translation);
        g_ptr_array_add(jobs, translator);
    }
    job_after_jobs(job, next, jobs);
}

// The job's sources after the first are the translators.
static void put_in_translations(const Job *job, GPtrArray *points, const TextLanguage *language) {
    guint failed = 0;
    for (guint i = 1; i < job->sources->len; i++) {
        const GPtrArray *output = ((Job *)job->sources->pdata[i])->output;
        g_autoptr(GPtrArray) read = points_read(
            output->len ? ((Thought *)output->pdata[0])->text : "", &(SummaryLength){FORM_PROSE});
        g_autofree char *text = points_text(read);
        Point *point = points->pdata[i - 1];
        g_autoptr(Material) original = material_new(WORDS(point->text), "", NULL, language);
        g_autofree char *new_number = material_find_invention(original, text, true);
        failed += !*text || new_number;
        if (*text && !new_number && point->kind != POINT_HEADER) {
            g_free(point->text);
            point->text = text_squeezed(text);
        }
    }
    if (failed)
        json_append_printf(job->run->search->report.warnings,
                           "%u point%s of the summary could not be translated", failed,
                           text_plural(failed));
}

static void report_sources(const Job *job, const Presenting *presenting) {
    Search *search = job->run->search;
    g_autoptr(GArray) all = sources_new();
    json_t *points = json_array();
    GString *working = g_string_new(NULL);
    for (guint i = 0; i < presenting->points->len; i++) {
        const Point *point = presenting->points->pdata[i];
        const GArray *ranges = presenting->sources->pdata[i];
        if (point->kind == POINT_HEADER)
            continue;
        g_autoptr(GArray) own = sources_new();
        for (guint j = 0; j < ranges->len; j++)
            g_array_append_val(
                own, ((SourceRange){whole_text(job).field, g_array_index(ranges, Range, j)}));
        g_array_append_vals(all, own->data, own->len);
        json_t *sources = sources_to_json(search->problem, own);
        g_autofree char *start = text_excerpt(point->text, SHOWN_CHARACTERS);
        g_string_append_printf(working, "%s%s%s", working->len ? "\n" : "", start,
                               json_array_size(sources) ? "" : "\n  no source was found");
        for (size_t j = 0; j < json_array_size(sources); j++) {
            g_autofree char *line = source_describe(json_array_get(sources, j));
            g_string_append_printf(working, "\n  %s", line);
        }
        json_array_append_new(points, json_pack("{ssso}", "text", point->text, "sources", sources));
    }
    json_object_set_new(search->report.details, "points", points);
    json_object_set_new(search->report.details, "sources", sources_to_json(search->problem, all));
    g_free(search->report.working);
    search->report.working = g_string_free(working, FALSE);
}

static bool is_too_long(const GPtrArray *points, const SummaryLength *length) {
    g_autofree char *text = points_text(points);
    return (length->limits_words && count_words(text) > length->words) ||
           (length->characters && g_utf8_strlen(text, -1) > length->characters);
}

void presenting_finish(Job *job, Presenting *presenting) {
    GPtrArray *points = presenting->points;
    put_in_translations(job, points, presenting->brief->language);
    while (points->len > 1 && is_too_long(points, &presenting->brief->request.length))
        g_ptr_array_remove_index(points, points->len - 1);
    report_sources(job, presenting);
    g_autofree char *text = points_text(points);
    Thought *answer = job_add_answer(job, job->input->pdata[0], text);
    for (guint i = 1; i < job->input->len; i++)
        thought_add_parent(answer, job->input->pdata[i]);
    g_autoptr(GPtrArray) output = array_of_one(answer);
    job_finish(job, output);
}

void presenting_clear(Presenting *presenting) {
    g_clear_pointer(&presenting->notes, g_ptr_array_unref);
    g_clear_pointer(&presenting->points, g_ptr_array_unref);
    g_clear_pointer(&presenting->sources, g_ptr_array_unref);
}
