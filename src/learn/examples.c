#include "learn/examples.h"

#include "learn/explore.h"
#include "search/choice_request.h"
#include "search/learned_value.h"

#include <math.h>

typedef struct {
    const Thought *thought;
    double worth;
    guint rank;  // among those of its kind, which chance decides
    guint32 lot; // likewise, among all
    Ask *ask;    // for its hidden states
} Specimen;

static void example_clear(Example *example) {
    g_free(example->text);
    g_bytes_unref(example->hidden);
}

void lesson_free(Lesson *lesson) {
    if (!lesson)
        return;
    g_array_unref(lesson->examples);
    g_ptr_array_unref(lesson->reached);
    g_free(lesson);
}

static int by_rank_and_lot(const void *a, const void *b) {
    const Specimen *first = a;
    const Specimen *second = b;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

// Most states are far from a solution, or dead. So it draws evenly from each kind: the states at
// one distance from a solution, or the dead ends at one depth. An end that the check decides is
// never judged, and nor is the first state.
static void choose_states(GArray *chosen, Search *search, const GArray *states, guint most) {
    g_autoptr(GRand) random = search_random(search, "examples");
    bool is_end_checked = search->problem->has_exact_check || search->task->rules->has_nodes;
    for (guint i = 1; i < states->len; i++) {
        const ExploredState *state = &g_array_index(states, ExploredState, i);
        if (!isnan(state->worth) && !(state->thought->answer && is_end_checked))
            g_array_append_val(chosen,
                               ((Specimen){state->thought, state->worth, 0, g_rand_int(random)}));
    }
    g_array_sort(chosen, by_rank_and_lot);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < chosen->len; i++) {
        Specimen *specimen = &g_array_index(chosen, Specimen, i);
        char *kind = g_strdup_printf("%a %u", specimen->worth,
                                     specimen->worth > 0 ? 0 : specimen->thought->hops);
        specimen->rank = GPOINTER_TO_UINT(g_hash_table_lookup(counts, kind));
        g_hash_table_insert(counts, kind, GUINT_TO_POINTER(specimen->rank + 1));
    }
    g_array_sort(chosen, by_rank_and_lot);
    bool differ = false;
    for (guint i = 1; i < MIN(most, chosen->len); i++)
        differ |=
            g_array_index(chosen, Specimen, i).worth != g_array_index(chosen, Specimen, 0).worth;
    g_array_set_size(chosen, differ ? MIN(most, chosen->len) : 0); // equals teach no ranking
}

static void sample_answers(GArray *chosen, Search *search) {
    search->sampling.kept_depths = CANDIDATE_DEPTHS;
    g_autoptr(GPtrArray) answers =
        search_sample_wave(search, spec_count(&search->spec, &n_key), &(guint){0});
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < answers->len; i++)
        if (g_hash_table_add(seen, ((Thought *)answers->pdata[i])->text))
            g_array_append_val(chosen, (Specimen){answers->pdata[i]});
}

static void list_states(GPtrArray *texts, Search *search, const GArray *states) {
    for (guint i = 1; i < states->len; i++) {
        const Thought *thought = g_array_index(states, ExploredState, i).thought;
        g_autoptr(Request) request =
            learned_request(search, search->problem, JUDGES_STATES, thought, 0);
        g_ptr_array_add(texts, g_strdup(request_prompt(request)));
    }
}

static void add_right_choice(GArray *examples, Search *search, const Label *label) {
    char *const *choices = search->task->answer.reader.choices;
    for (guint i = 0; choices[i] && !search->stop; i++) {
        Thought *answer = thought_new(KIND_ANSWER, choices[i], graph_root(search->graph));
        answer->answer = g_strdup(choices[i]);
        double worth = answer_worth(search, answer, label);
        thought_free(answer);
        if (worth != 1)
            continue;
        g_autoptr(Ask) ask = search_ask(search, ROLE_JUDGE, PROMPT_CLASSIFY,
                                        choice_states_request(search, CANDIDATE_DEPTHS), "");
        GBytes *hidden = search_wait(search, ask)->samples[0].hidden;
        if (hidden)
            g_array_append_val(examples,
                               ((Example){g_strdup(request_prompt(future_request(ask->future))),
                                          g_bytes_ref(hidden), worth, i}));
        return;
    }
}

Lesson *lesson_gather(reckon_run *run, const LessonPlan *plan) {
    JudgeSubject subject = plan->subject;
    Search *search = run->search;
    bool has_work = search_begin(search);
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(Specimen));
    g_autoptr(GArray) states =
        has_work && subject == JUDGES_STATES ? explore(search, &run->label) : NULL;
    if (states)
        choose_states(chosen, search, states, plan->most_states);
    else if (has_work && subject == JUDGES_ANSWERS)
        sample_answers(chosen, search);
    Specimen *specimens = (Specimen *)chosen->data;
    for (guint i = 0; i < chosen->len; i++)
        specimens[i].ask = search_ask(search, ROLE_JUDGE, judge_prompt(subject),
                                      learned_request(search, search->problem, subject,
                                                      specimens[i].thought, CANDIDATE_DEPTHS),
                                      "");
    Lesson *lesson = g_new(Lesson, 1);
    *lesson = (Lesson){g_array_new(FALSE, FALSE, sizeof(Example)),
                       g_ptr_array_new_with_free_func(g_free), rules_list_moves(search)};
    if (states && plan->wants_reached)
        list_states(lesson->reached, search, states);
    g_array_set_clear_func(lesson->examples, (GDestroyNotify)example_clear);
    if (has_work && subject == JUDGES_CHOICES)
        add_right_choice(lesson->examples, search, &run->label);
    for (guint i = 0; i < chosen->len; i++) {
        g_autoptr(Ask) ask = specimens[i].ask;
        GBytes *hidden = search_wait(search, ask)->samples[0].hidden;
        double worth =
            states ? specimens[i].worth : answer_worth(search, specimens[i].thought, &run->label);
        if (hidden && !isnan(worth))
            g_array_append_val(lesson->examples,
                               ((Example){g_strdup(request_prompt(future_request(ask->future))),
                                          g_bytes_ref(hidden), worth}));
    }
    json_append_printf(search->report.notes,
                       "this run labelled %u %s for `reckon learn`, and chose no answer",
                       lesson->examples->len, judge_subject_names[subject]);
    if (search->stop)
        g_clear_pointer(&lesson, lesson_free);
    return lesson;
}
