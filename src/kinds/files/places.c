#include "kinds/files/places.h"

#include "base/fence.h"
#include "base/text.h"
#include "kinds/files/trials.h"

#include <string.h>

const Place *place_of(const Search *search, const Thought *thought) {
    return g_hash_table_lookup(repair_of(search->problem)->places, thought);
}

Range suspect_lines_around(const SuspectLine *suspect) {
    return source_lines_around(suspect->source, suspect->line);
}

bool suspects_are_together(const SuspectLine *first, const SuspectLine *second) {
    return first->source == second->source &&
           suspect_lines_around(first).from == suspect_lines_around(second).from;
}

Request *request_to_write_on(Search *search, const Source *source, Range lines,
                             const char *opening) {
    Request *request = search_request(search, search->problem,
                                      task_prompt(search->task, "write_on"), &(Bindings){0}, 1);
    g_autofree char *code = source_text_of(source, lines);
    request->reply_start = g_strconcat(FENCE "\n", code, opening, NULL);
    search_make_greedy(search, request);
    return request;
}

// Blank lines go with the line above, as a tokenizer joins their ends.
static Ask *ask_for_surprise(Search *search, const SuspectLine *suspect) {
    Range lines = suspect_lines_around(suspect);
    Request *request = request_to_write_on(search, suspect->source, (Range){0, 0}, "");
    g_autoptr(GStrvBuilder) choices = g_strv_builder_new();
    for (gsize from = lines.from, to; from < lines.to; from = to) {
        for (to = from + 1; to < lines.to && text_is_blank(suspect->source->lines[to]);)
            to++;
        g_autofree char *text = source_text_of(suspect->source, (Range){from, to});
        g_strv_builder_add(choices, text);
    }
    request->want = WANT_SURPRISE;
    request->choices = g_strv_builder_end(choices);
    request->max_tokens = 1;
    return search_ask(search, ROLE_GENERATOR, task_prompt(search->task, "write_on"), request, "");
}

static guint choice_of(const SuspectLine *suspect) {
    guint choice = 0;
    for (gsize line = suspect_lines_around(suspect).from + 1; line <= suspect->line; line++)
        choice += !text_is_blank(suspect->source->lines[line]);
    return choice;
}

// Surprise can at most double a line's score. A function's first line is always a surprise.
static void weigh_surprise(Place *place, const Sample *sample) {
    const double half = 4; // the surprise that gives half of that
    guint choice = choice_of(&place->suspect);
    place->suspect.score *=
        choice ? 1 + sample->weights[choice] / (sample->weights[choice] + half) : 1;
}

static Place *place_new(const SuspectLine *suspect, Survey *survey, const Sample *sample) {
    const double least = 1; // surprise, for an opening to be worth a call
    g_auto(GStrv) openings = g_strsplit(sample ? sample->text : "", "\n", -1);
    guint choice = choice_of(suspect);
    bool is_known =
        sample && choice && choice < g_strv_length(openings) && sample->weights[choice] >= least;
    const char *opening = is_known ? openings[choice] : "";
    Place *place = g_malloc(sizeof *place + strlen(opening) + 1);
    place->suspect = *suspect;
    place->survey = survey;
    g_strlcpy(place->opening, opening, strlen(opening) + 1);
    if (sample)
        weigh_surprise(place, sample);
    return place;
}

static int likeliest_first(const void *first, const void *second) {
    double difference =
        (*(Place *const *)second)->suspect.score - (*(Place *const *)first)->suspect.score;
    return (difference > 0) - (difference < 0);
}

// The model reads the best few functions, unless surprise could not bring one to the top.
static GPtrArray *rank_places(Search *search, Survey *survey, bool may_ask) {
    const GArray *all = survey_suspects(search, survey);
    const SuspectLine *suspects = (SuspectLine *)all->data;
    g_autoptr(GPtrArray) read = g_ptr_array_new(); // SuspectLine: one for each of the asks
    g_autoptr(GPtrArray) asks = g_ptr_array_new_with_free_func((GDestroyNotify)ask_free);
    g_autofree guint *ask_of = g_new0(guint, all->len + 1);
    for (guint i = 0; i < all->len; i++) {
        while (ask_of[i] < asks->len &&
               !suspects_are_together(read->pdata[ask_of[i]], &suspects[i]))
            ask_of[i]++;
        if (ask_of[i] < asks->len)
            continue;
        if (may_ask && search->spec.can.generator.show_surprise &&
            asks->len < MOST_SURPRISE_CALLS && 2 * suspects[i].score > suspects[0].score) {
            g_ptr_array_add(read, (SuspectLine *)&suspects[i]);
            g_ptr_array_add(asks, ask_for_surprise(search, &suspects[i]));
        }
    }
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len; i++) {
        const Reply *reply =
            ask_of[i] < asks->len ? search_wait(search, asks->pdata[ask_of[i]]) : NULL;
        const Sample *sample =
            reply && reply->count && reply->samples[0].weights ? reply->samples : NULL;
        g_ptr_array_add(places, place_new(&suspects[i], survey, sample));
    }
    g_ptr_array_sort(places, likeliest_first); // stable
    return places;
}

GPtrArray *places_find(Search *search, Thought *draft, guint count, RepairMeans means) {
    GPtrArray *thoughts = g_ptr_array_new();
    if (!repair_of(search->problem))
        return thoughts;
    Survey *survey = survey_of(search, draft);
    if (means.mutates && !draft->answer)
        trials_run(search, survey);
    const GArray *suspects = survey_suspects(search, survey);
    bool is_found =
        suspects->len && trials_best_verdict(survey, (SuspectLine *)suspects->data) == TRIAL_PASSES;
    g_autoptr(GPtrArray) places = rank_places(search, survey, means.asks && !is_found);
    g_autoptr(json_t) listed = json_array();
    for (guint i = 0; i < MIN(count, places->len); i++) {
        Place *place = g_steal_pointer(&places->pdata[i]);
        const Source *source = place->suspect.source;
        int number = (int)place->suspect.line + 1;
        g_autofree char *line = text_trimmed(source->lines[place->suspect.line]);
        g_autofree char *text = g_strdup_printf("%s:%d\n%s", source->file->name, number, line);
        secrets_mask_prompt(scheduler_secrets(search->calls), &text);
        Thought *thought = search_add(search, thought_new(KIND_STEP, text, draft), NULL, 0);
        g_hash_table_insert(repair_of(search->problem)->places, thought, place);
        g_ptr_array_add(thoughts, thought);
        json_array_append_new(listed, json_pack("{sssisi}", "file", source->file->name, "first",
                                                number, "last", number));
    }
    if (!draft->answer)
        json_object_set(search->report.details, "places", listed);
    return thoughts;
}
