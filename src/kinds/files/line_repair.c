// The candidates of `line-search`, in a project's files.
#include "base/diff.h"
#include "base/fence.h"
#include "base/text.h"
#include "kinds/files/places.h"
#include "kinds/files/source_files.h"
#include "kinds/files/trials.h"
#include "read/reply/cleanup.h"
#include "read/rewrite/line_change.h"
#include "search/answers.h"

#include <math.h>
#include <string.h>

static bool suits(const Search *search) {
    const Project *project = search->task->state;
    const Check *start =
        repair_of(search->problem) ? draft_check(search, graph_root(search->graph)) : NULL;
    for (guint i = 0; i < project->files->len; i++)
        if (text_is_blank(project_file(project, i)->text))
            return false;
    return start && start->outcome == CHECK_FAILED && isnan(start->score);
}

// Given several files, a model writes them all out, which takes longer than trying every place.
static bool is_short(const Search *search) {
    enum { MOST_BYTES = 4000 };
    const Project *project = search->task->state;
    g_autofree char *shown =
        project->files->len == 1 && view_is_needless(search) ? rewriting_show(project, "") : NULL;
    return shown && strlen(shown) <= MOST_BYTES;
}

// Prunes a candidate that is no repair of its draft. Returns whether it stays.
static bool is_honest(Search *search, const Survey *survey, Thought *candidate) {
    const Project *project = search->task->state;
    const char *objection = g_str_equal(candidate->answer, survey->diff) || !*candidate->answer
                                ? "it repeats the old text"
                                : NULL;
    for (guint i = 0; i < project->files->len && !objection; i++) {
        const ProjectFile *file = project_file(project, i);
        if (!strstr(candidate->answer, file->name) || !file_is_source(file->name))
            continue;
        g_autofree char *before = project_text(file, survey->diff);
        g_autofree char *after = project_text(file, candidate->answer);
        if (!g_str_equal(before, after))
            objection = change_objection(file->name, before, after, survey->test_code,
                                         json_text_at(search->problem->fields, "instruction"));
    }
    if (objection)
        thought_mark(candidate, THOUGHT_PRUNED, objection);
    return !objection;
}

// NULL for a change that reaches past the lines that may change.
static char *diff_with(Search *search, const Place *place, LineChange change) {
    const Source *source = place->suspect.source;
    bool is_open = false;
    for (guint i = 0; i < source->open->len; i++)
        is_open |= g_array_index(source->open, Range, i).from <= change.first &&
                   change.end <= g_array_index(source->open, Range, i).to;
    if (!is_open || memchr(source->is_test + change.first, true, change.end - change.first))
        return NULL;
    g_autofree char *above = source_text_of(source, (Range){0, change.first});
    g_autofree char *below = source_text_of(source, (Range){change.end, source->count});
    g_autofree char *whole = g_strconcat(above, change.text, below, NULL);
    g_autofree char *styled = rewriting_in_style_of(whole, source->text);
    g_autoptr(GString) diff = g_string_new(NULL);
    diff_append(diff, source->file->name, source->text, styled);
    return project_join_diffs(search->task->state, place->survey->diff, diff->str);
}

static Thought *candidate_new(Search *search, Thought *parent, LineChange change) {
    g_autofree char *text = text_trimmed(change.text ? change.text : "");
    secrets_mask_prompt(scheduler_secrets(search->calls), &text);
    Thought *candidate = thought_new(KIND_ANSWER, text, parent);
    candidate->answer = change.text ? diff_with(search, place_of(search, parent), change) : NULL;
    if (!candidate->answer)
        thought_mark(candidate, THOUGHT_UNREADABLE,
                     change.text ? "it reaches into lines that may not change"
                                 : "the reply is empty");
    return candidate;
}

// Of a line that the model was not asked for as it stands.
static void add_own_candidate(Search *search, Thought *parent, char *line, GPtrArray *candidates) {
    const Place *place = place_of(search, parent);
    guint at = place->suspect.line;
    Thought *candidate = candidate_new(search, parent, (LineChange){at, at + 1, line});
    if (candidate->answer && is_honest(search, place->survey, candidate))
        g_ptr_array_add(candidates, search_add(search, candidate, NULL, 0));
    else
        thought_free(candidate);
}

static GPtrArray *mutate(Search *search, Thought *parent, guint skipped, guint count) {
    const Place *place = place_of(search, parent);
    g_autoptr(GPtrArray) changed = trials_changes_left(place->survey, &place->suspect);
    GPtrArray *candidates = g_ptr_array_new();
    for (guint i = skipped; i < MIN(changed->len, skipped + count); i++)
        add_own_candidate(search, parent, changed->pdata[i], candidates);
    return candidates;
}

static bool has_passed_trial(const Search *search, const Thought *parent) {
    const Place *place = place_of(search, parent);
    return trials_best_verdict(place->survey, &place->suspect) == TRIAL_PASSES;
}

// The line comes last, so that the places of one function share the rest of the prompt.
static Ask *ask_to_mend(Search *search, const Place *place, guint samples) {
    enum { LINE_CHARACTERS = 200, SPARE_TOKENS = 32 };
    const Survey *survey = place->survey;
    g_autofree char *code =
        source_text_of(place->suspect.source, suspect_lines_around(&place->suspect));
    g_autoptr(GString) fenced = g_string_new(NULL);
    append_fenced(fenced, code);
    g_autofree char *test = text_excerpt(survey->failing_line, LINE_CHARACTERS);
    g_autofree char *failure = g_strstrip(g_strjoin("\n", test, survey->failures.message, NULL));
    g_autofree char *line = text_trimmed(place->suspect.source->lines[place->suspect.line]);
    PromptId prompt = task_prompt(search->task, "mend_line");
    const Project *project = search->task->state;
    Bindings bindings = {.state = g_strchomp(fenced->str),
                         .feedback = failure,
                         .part = line,
                         .thoughts = project->shown->str};
    Request *request = search_request(search, search->problem, prompt, &bindings, samples);
    if (search->spec.can.generator.continue_reply) {
        request->reply_start = g_strdup("Right line:");
        request->stop = g_strdupv((char *[]){"\n\n", "\n" FENCE, NULL});
        request->max_tokens = MIN(request->max_tokens, SPARE_TOKENS + strlen(line) / 2);
    }
    return search_ask(search, ROLE_GENERATOR, prompt, request, "");
}

// A call for one place's candidates.
typedef struct {
    Thought *place;
    Ask *ask;
    const char *opening; // that its one line goes on from; NULL if it is asked to mend the line
} LineAsk;

static void ask_to_write_on(Search *search, GArray *asks, Thought *parent, const char *opening) {
    const SuspectLine *suspect = &place_of(search, parent)->suspect;
    Request *request =
        request_to_write_on(search, suspect->source,
                            (Range){suspect_lines_around(suspect).from, suspect->line}, opening);
    request->stop = g_strdupv((char *[]){"\n", NULL});
    Ask *ask =
        search_ask(search, ROLE_GENERATOR, task_prompt(search->task, "write_on"), request, "");
    g_array_append_val(asks, ((LineAsk){parent, ask, opening}));
}

// Some models answer with the whole function, whatever they are asked.
static bool is_whole_rewrite(const Place *place, const char *reply) {
    const Source *source = place->suspect.source;
    const Definition *definition = source_definition_at(source, place->suspect.line);
    if (!fence_find(reply) || !definition || definition->lines.from == place->suspect.line)
        return false;
    g_autofree char *head = text_trimmed(source->lines[definition->lines.from]);
    return strstr(reply, head) != NULL;
}

static void show_around(Search *search, const Place *place) {
    view_set(search, place->survey->diff, &place->suspect, !view_is_needless(search));
}

static Thought *read_line(Search *search, const LineAsk *asked, guint index) {
    const Sample *sample = &asked->ask->reply->samples[index];
    const Place *place = place_of(search, asked->place);
    const Source *source = place->suspect.source;
    if (sample->finish == FINISH_LENGTH && future_request(asked->ask->future)->reply_start) {
        Thought *remark = thought_new(KIND_ANSWER, sample->text, asked->place);
        thought_mark(remark, THOUGHT_UNREADABLE, "the reply goes on for far longer than a line");
        return remark;
    }
    if (sample->finish != FINISH_STOP)
        return search_unusable(asked->ask, index, KIND_ANSWER, asked->place);
    if (is_whole_rewrite(place, sample->text)) {
        show_around(search, place);
        return search_read_answer(search, sample->text, asked->place);
    }
    g_autofree char *reply = asked->opening ? g_strconcat(asked->opening, sample->text, NULL)
                                            : strip_reasoning(sample->text);
    secrets_restore(scheduler_secrets(search->calls), source->text, &reply);
    LineChange change = line_change_read(source->lines, place->suspect.line, reply);
    Thought *candidate = candidate_new(search, asked->place, change);
    g_free(change.text);
    return candidate;
}

// The model cannot guess the rest of a line that it has not seen. So the token that it chose is
// also tried with the old rest.
static void add_first_difference(Search *search, const LineAsk *asked, const Thought *written,
                                 GPtrArray *candidates) {
    const SuspectLine *suspect = &place_of(search, asked->place)->suspect;
    g_autofree char *line = line_with_first_difference(
        suspect->source->file->name, suspect->source->lines[suspect->line], written->text);
    if (line)
        add_own_candidate(search, asked->place, line, candidates);
}

// In-process the line is also written anew, from its start and from the token at which the model
// would have gone another way. The second cannot give the old text again.
static GPtrArray *rewrite(Search *search, const GPtrArray *places, guint samples) {
    g_autoptr(GArray) asks = g_array_new(FALSE, FALSE, sizeof(LineAsk));
    for (guint i = 0; i < places->len; i++) {
        const Place *place = place_of(search, places->pdata[i]);
        g_array_append_val(asks,
                           ((LineAsk){places->pdata[i], ask_to_mend(search, place, samples)}));
        if (*place->opening) {
            ask_to_write_on(search, asks, places->pdata[i], place->opening);
            ask_to_write_on(search, asks, places->pdata[i], "");
        }
    }
    GPtrArray *candidates = g_ptr_array_new();
    for (guint i = 0; i < asks->len; i++) {
        const LineAsk *asked = &g_array_index(asks, LineAsk, i);
        g_autoptr(Ask) ask = asked->ask;
        for (guint j = 0; j < search_wait(search, ask)->count; j++) {
            Thought *candidate = read_line(search, asked, j);
            if (!candidate)
                continue;
            if (candidate->answer &&
                is_honest(search, place_of(search, asked->place)->survey, candidate))
                g_ptr_array_add(candidates, candidate);
            search_add(search, candidate, ask, j);
            if (candidate->answer && asked->opening && *asked->opening)
                add_first_difference(search, asked, candidate, candidates);
        }
    }
    return candidates;
}

// The rounds go through the places' functions in turn.
static const Place *place_to_widen(const Search *search, const GPtrArray *places, guint round) {
    g_autoptr(GPtrArray) apart = g_ptr_array_new();
    for (guint i = 0; i < places->len; i++) {
        const Place *place = place_of(search, places->pdata[i]);
        bool is_new = true;
        for (guint j = 0; j < apart->len; j++)
            is_new &= !suspects_are_together(&((Place *)apart->pdata[j])->suspect, &place->suspect);
        if (is_new)
            g_ptr_array_add(apart, (Place *)place);
    }
    return apart->len ? apart->pdata[round % apart->len] : NULL;
}

static GPtrArray *widen(Search *search, Thought *draft, const GPtrArray *places, guint round,
                        guint samples) {
    const Place *place = place_to_widen(search, places, round);
    if (!repair_of(search->problem) || (!place && !view_is_needless(search)))
        return g_ptr_array_new();
    if (place)
        show_around(search, place);
    g_autofree char *draw = g_strdup_printf("wider %u", round);
    GPtrArray *candidates = search_sample(
        search, &(Query){ROLE_GENERATOR, PROMPT_REASON, {0}, samples, draw}, KIND_ANSWER, draft);
    for (guint i = candidates->len; i-- > 0;)
        if (!is_honest(search, survey_of(search, draft), candidates->pdata[i]))
            g_ptr_array_remove_index(candidates, i);
    return candidates;
}

static guint change_size(const Search *search, const Thought *candidate) {
    const Project *project = search->task->state;
    guint size = 0;
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autofree char *after =
            strstr(candidate->answer, file->name) ? project_text(file, candidate->answer) : NULL;
        size += after ? change_token_count(file->name, file->text, after) : 0;
    }
    return size;
}

static bool gets_further(Search *search, const Thought *candidate, const Thought *other) {
    return progress_is_further(
        progress_read(search->problem, draft_check(search, candidate)->feedback),
        progress_read(search->problem, draft_check(search, other)->feedback));
}

const LineRepair files_line_repair = {suits,       is_short,    places_find, has_passed_trial,
                                      rewrite,     mutate,      widen,       candidates_screen,
                                      change_size, gets_further};
