#include "search/generate.h"

#include "base/text.h"
#include "read/reply_cleanup.h"
#include "read/span.h"

#include <string.h>

enum { WEIGHED_STEPS = 40 }; // of one reply

char *state_steps(const Thought *thought) {
    g_autoptr(GPtrArray) path = thought_path(thought);
    GString *steps = g_string_new(NULL);
    for (guint i = 0; i < path->len; i++)
        g_string_append_printf(steps, "%s%s", i ? "\n" : "", ((Thought *)path->pdata[i])->text);
    return g_string_free(steps, FALSE);
}

const char *state_text(const Thought *thought) {
    return thought->state ? thought->state : thought->text;
}

guint generate_levels(const Spec *spec) {
    const Task *task = spec->task;
    bool ends_at_depth =
        task_has_steps(task) || (task->rules && task->rules->extras.answer_is_last_step);
    return spec_count(spec, &depth_key) + !ends_at_depth;
}

Ask *generate_start(Search *search, const Thought *parent) {
    const Spec *spec = &search->spec;
    guint k = spec_count(spec, &k_key);
    bool samples = spec_count(spec, &generate_key) == GENERATE_SAMPLE;
    PromptId prompt = samples ? PROMPT_SAMPLE : PROMPT_PROPOSE;
    if (!task_has_steps(search->task) && parent->hops + 1 >= generate_levels(spec))
        prompt = PROMPT_CONCLUDE;
    g_autofree char *steps =
        prompt_uses(search->task, prompt, "steps") ? state_steps(parent) : NULL;
    g_autofree char *most = text_from_number(k);
    Bindings bindings = {.steps = steps, .state = state_text(parent), .k = most};
    Request *request = search_request(search, search->problem, prompt, &bindings,
                                      samples ? k : spec_count(spec, &proposals_key));
    if (spec_count(spec, &grammar_key)) {
        request->want = WANT_LINES;
        request->choices = search->task->rules->moves(parent->state);
        request->lines = prompt == PROMPT_SAMPLE ? 1 : MIN(k, g_strv_length(request->choices));
    }
    return search_ask(search, AS_GENERATOR, prompt, request, "");
}

typedef struct {
    Search *search;
    Thought *parent;
    GArray *children;
    guint sample;
    guint *dropped;
} Reading;

static void add_child(const Reading *reading, Thought *thought) {
    g_array_append_val(reading->children, ((Child){thought, reading->sample}));
}

static char *compose_answer(const Problem *problem, const Thought *last) {
    g_autofree char *joined = state_steps(last);
    g_auto(GStrv) steps = g_strsplit(joined, "\n", -1);
    return problem->task->rules->extras.compose(problem->start, (const char *const *)steps);
}

Thought *thought_from_move(const Problem *problem, Move *move, const char *line, Thought *parent) {
    Thought *thought =
        thought_new(move->last ? KIND_ANSWER : KIND_STEP, move->text ? move->text : line, parent);
    thought->state = g_steal_pointer(&move->state);
    thought->confidence = move->confidence;
    if (move->kind == MOVE_ILLEGAL)
        thought_mark(thought, THOUGHT_INVALID, move->reason);
    else if (move->last)
        thought->answer =
            move->answer ? g_steal_pointer(&move->answer) : compose_answer(problem, thought);
    return thought;
}

// NULL when the rules see no step in the line.
static Thought *read_line(const Reading *reading, const char *line) {
    Search *search = reading->search;
    bool has_steps = task_has_steps(search->task);
    g_autofree char *marked = has_steps ? NULL : span_marked(line);
    if (prose_is_answer_line(line) || !text_is_blank(marked))
        return search_read_answer(search, line, reading->parent);
    if (!has_steps)
        return thought_new(KIND_STEP, line, reading->parent);
    Case facts = problem_case(search->problem);
    // With no way back, a later step is the only way to mend an earlier one.
    facts.may_overwrite =
        spec_takes(&search->spec, &backtrack_key) && !spec_is_on(&search->spec, &backtrack_key);
    g_auto(Move) move = search_step(search, &facts, reading->parent->state, line);
    return move.kind == MOVE_NONE
               ? NULL
               : thought_from_move(search->problem, &move, line, reading->parent);
}

static bool weighs_steps(const Search *search) {
    return search->task->rules && search->task->rules->extras.weighs_steps;
}

// Reads up to `most` usable steps, one a line. Repeats and illegal ones do not count towards it.
static void read_lines(const Reading *reading, const char *text, guint most, bool only_first) {
    g_auto(Items) items = prose_items(text, task_has_steps(reading->search->task));
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    guint taken = 0;
    *reading->dropped += items.dropped;
    for (char **line = items.lines; *line; line++) {
        // A model caught in a loop must not flood the graph.
        bool full =
            g_hash_table_size(distinct) >= most || taken >= (only_first ? 1 : 4 * most + 16);
        Thought *thought = full ? NULL : read_line(reading, *line);
        if (!thought) {
            ++*reading->dropped;
            continue;
        }
        taken++;
        if (thought->status == THOUGHT_KEPT)
            g_hash_table_add(distinct, (char *)state_text(thought));
        add_child(reading, thought);
    }
}

// Without rules a sampled step may be a whole paragraph, and one that holds an answer is final.
static void read_free_step(const Reading *reading, const char *text) {
    g_autofree char *bare = prose_bare(text);
    g_autofree char *answer = span_marked(bare);
    g_autofree char *step = answer ? NULL : prose_single_item(text);
    if (answer)
        add_child(reading, search_read_answer(reading->search, text, reading->parent));
    else if (*step)
        add_child(reading, thought_new(KIND_STEP, step, reading->parent));
}

static void read_sample(const Reading *reading, const Ask *ask) {
    const Sample *sample = &ask->reply->samples[reading->sample];
    Search *search = reading->search;
    guint before = reading->children->len;
    // The complete lines of a reply that was cut off are as good as any.
    g_autofree char *text = NULL;
    bool by_line = ask->prompt == PROMPT_PROPOSE ||
                   (ask->prompt == PROMPT_SAMPLE && task_has_steps(search->task));
    if (sample->finish == FINISH_STOP)
        text = g_strdup(sample->text);
    else if (sample->finish == FINISH_LENGTH && by_line && strchr(sample->text, '\n'))
        text = g_strndup(sample->text, (gsize)(strrchr(sample->text, '\n') - sample->text));

    if (text && by_line)
        read_lines(reading, text,
                   MAX(spec_count(&search->spec, &k_key), weighs_steps(search) ? WEIGHED_STEPS : 0),
                   ask->prompt == PROMPT_SAMPLE);
    else if (text && ask->prompt == PROMPT_CONCLUDE)
        add_child(reading, search_read_answer(search, text, reading->parent));
    else if (text)
        read_free_step(reading, text);

    Thought *unusable = search_unusable(ask, reading->sample, KIND_STEP, reading->parent);
    if (!unusable && text && reading->children->len == before) {
        unusable = thought_new(KIND_STEP, text, reading->parent);
        thought_mark(unusable, THOUGHT_UNREADABLE,
                     text_is_blank(text) ? "the reply is empty" : "the reply holds no step");
    }
    if (unusable)
        add_child(reading, unusable);
}

static int surest_first(const void *a, const void *b) {
    return compare_values(((const Child *)a)->thought->confidence,
                          ((const Child *)b)->thought->confidence);
}

// A step that is proposed again adds its confidence to its first mention.
static void add_up_confidences(GArray *children) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    guint kept = 0;
    for (guint i = 0; i < children->len; i++) {
        Child child = g_array_index(children, Child, i);
        Thought *first =
            child.thought->confidence ? g_hash_table_lookup(firsts, child.thought->text) : NULL;
        if (first) {
            first->confidence += child.thought->confidence;
            thought_free(child.thought);
        } else {
            g_hash_table_insert(firsts, child.thought->text, child.thought);
            g_array_index(children, Child, kept++) = child;
        }
    }
    g_array_set_size(children, kept);
    g_array_sort(children, surest_first);
}

GArray *generate_read(Search *search, Ask *ask, Thought *parent, guint *dropped) {
    const Reply *reply = search_wait(search, ask);
    GArray *children = g_array_new(FALSE, FALSE, sizeof(Child));
    for (guint i = 0; i < reply->count; i++)
        read_sample(&(Reading){search, parent, children, i, dropped}, ask);
    if (weighs_steps(search))
        add_up_confidences(children);
    return children;
}
