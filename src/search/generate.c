#include "search/generate.h"

#include "base/error.h"
#include "base/text.h"
#include "read/answers/answer_span.h"
#include "read/reply/cleanup.h"
#include "read/reply/move_lines.h"
#include "rules/node.h"

#include <math.h>
#include <string.h>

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

const char *state_identity(const Thought *thought) {
    return thought->state && thought->node ? node_key(thought->node) : state_text(thought);
}

guint generate_levels(const Spec *spec) {
    const Task *task = spec->task;
    bool ends_at_depth = task_has_steps(task) || task->rules->answer_is_last_step;
    return spec_count(spec, &depth_key) + !ends_at_depth;
}

// NULL when the rules do not list them.
static GStrv legal_moves(const Task *task, const Thought *from) {
    return task->rules->moves ? task->rules->moves(from->state) : node_distinct_moves(from->node);
}

static void hold_to_moves(const Search *search, Request *request, PromptId prompt, GStrv moves) {
    request->want = WANT_LINES;
    request->choices = g_strdupv(moves);
    request->lines =
        prompt == PROMPT_SAMPLE ? 1 : MIN(spec_count(&search->spec, &k_key), g_strv_length(moves));
    // One list of a domain's moves is a ranking, which noise would only spoil.
    if (search->task->rules->has_nodes && request->samples == 1 && prompt == PROMPT_PROPOSE &&
        isnan(search->sampling.temperature))
        request->temperature = 0;
}

Request *generate_request(Search *search, const Thought *parent, PromptId prompt) {
    const Spec *spec = &search->spec;
    const Task *task = search->task;
    guint k = spec_count(spec, &k_key);
    bool has_grammar = spec_count(spec, &grammar_key);
    g_auto(GStrv) moves =
        has_grammar || prompt_uses(task, prompt, "moves") ? legal_moves(task, parent) : NULL;
    g_autofree char *listed = moves ? g_strjoinv("\n", moves) : NULL;
    g_autofree char *steps = prompt_uses(task, prompt, "steps") ? state_steps(parent) : NULL;
    g_autofree char *most = text_from_number(k);
    Bindings bindings = {.steps = steps, .state = state_text(parent), .k = most, .moves = listed};
    bool samples = spec_count(spec, &generate_key) == GENERATE_SAMPLE;
    Request *request = search_request(search, search->problem, prompt, &bindings,
                                      samples ? k : spec_count(spec, &proposals_key));
    if (has_grammar && moves)
        hold_to_moves(search, request, prompt, moves);
    return request;
}

Ask *generate_start(Search *search, const Thought *parent) {
    const Spec *spec = &search->spec;
    const json_t *listed = node_moves(parent->node);
    bool leaves_no_choice = listed && json_array_size(listed) <= spec_count(spec, &grammar_key);
    if (spec_count(spec, &generate_key) == GENERATE_MOVES || leaves_no_choice)
        return NULL;
    PromptId prompt =
        spec_count(spec, &generate_key) == GENERATE_SAMPLE ? PROMPT_SAMPLE : PROMPT_PROPOSE;
    if (!task_has_steps(search->task) && parent->hops + 1 >= generate_levels(spec))
        prompt = PROMPT_CONCLUDE;
    return search_ask(search, ROLE_GENERATOR, prompt, generate_request(search, parent, prompt), "");
}

static char *compose_answer(const Problem *problem, const Thought *last) {
    g_autofree char *joined = state_steps(last);
    g_auto(GStrv) steps = g_strsplit(joined, "\n", -1);
    return problem->task->rules->compose(problem->start, (const char *const *)steps);
}

Thought *thought_from_move(const Problem *problem, Move *move, const char *line, Thought *parent) {
    Thought *thought =
        thought_new(move->last ? KIND_ANSWER : KIND_STEP, move->text ? move->text : line, parent);
    thought->state = g_steal_pointer(&move->state);
    thought->node = g_steal_pointer(&move->node);
    thought->confidence = move->confidence;
    if (move->kind == MOVE_ILLEGAL)
        thought_mark(thought, THOUGHT_INVALID, move->reason);
    else if (move->last)
        thought->answer =
            move->answer ? g_steal_pointer(&move->answer) : compose_answer(problem, thought);
    return thought;
}

enum { WEIGHED_STEPS = 40 }; // of one reply

typedef struct {
    Search *search;
    Thought *parent;
    GPtrArray *children;
    guint sample;
    guint *dropped;
} ChildReader;

static void add_child(const ChildReader *reader, Thought *thought) {
    thought->sample = reader->sample;
    g_ptr_array_add(reader->children, thought);
}

// NULL when the rules see no step in the line.
static Thought *read_line(const ChildReader *reader, const char *line) {
    Search *search = reader->search;
    bool has_steps = task_has_steps(search->task);
    g_autofree char *marked = has_steps ? NULL : span_marked(line);
    if (prose_is_answer_line(line) || !text_is_blank(marked))
        return search_read_answer(search, line, reader->parent);
    if (!has_steps)
        return thought_new(KIND_STEP, line, reader->parent);
    g_auto(Move) move = search_step(search, reader->parent, line);
    return move.kind == MOVE_NONE ? NULL
                                  : thought_from_move(search->problem, &move, line, reader->parent);
}

static bool weighs_steps(const Search *search) {
    return search->task->rules->weighs_steps;
}

// Reads up to `most` usable steps, one a line. Repeats and illegal ones do not count towards it.
static void read_lines(const ChildReader *reader, const char *text, guint most, bool only_first) {
    g_auto(Items) items = prose_items(text, task_has_steps(reader->search->task));
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    guint taken = 0;
    *reader->dropped += items.dropped;
    for (char **line = items.lines; *line; line++) {
        // A model caught in a loop must not flood the graph.
        bool full =
            g_hash_table_size(distinct) >= most || taken >= (only_first ? 1 : 4 * most + 16);
        Thought *thought = full ? NULL : read_line(reader, *line);
        if (!thought) {
            ++*reader->dropped;
            continue;
        }
        taken++;
        if (thought->status == THOUGHT_KEPT)
            g_hash_table_add(distinct, (char *)state_text(thought));
        add_child(reader, thought);
    }
}

// The rules get all the lines at once.
static void add_moves(const ChildReader *reader, char *const *lines, guint most) {
    g_autoptr(GArray) moves = search_steps(reader->search, reader->parent, lines);
    for (guint i = 0, taken = 0; lines[i]; i++) {
        Move *move = &g_array_index(moves, Move, i);
        if (move->kind != MOVE_NONE && taken++ < most)
            add_child(reader,
                      thought_from_move(reader->search->problem, move, lines[i], reader->parent));
        else
            ++*reader->dropped;
    }
}

static void read_moves(const ChildReader *reader, const char *text, guint most, bool only_first) {
    enum { LINES_OF_PROSE = 200 };
    g_autofree char *spoken = strip_reasoning(text);
    g_auto(GStrv) lines = move_lines(spoken, 4 * most + LINES_OF_PROSE);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStrvBuilder) distinct = g_strv_builder_new();
    for (char **line = lines; *line; line++) {
        g_autofree char *move = move_spelling(*line, node_moves(reader->parent->node));
        if (*move && g_hash_table_add(seen, g_strdup(move)))
            g_strv_builder_add(distinct, move);
        else
            ++*reader->dropped;
    }
    g_auto(GStrv) moves = g_strv_builder_end(distinct);
    add_moves(reader, moves, only_first ? 1 : 4 * most + 16);
}

// Where there are more than k, chance picks, as their order says nothing of their worth.
static void take_listed_moves(const ChildReader *reader) {
    Search *search = reader->search;
    g_auto(GStrv) moves = legal_moves(search->task, reader->parent);
    if (!moves) {
        g_autofree char *state = text_excerpt(state_text(reader->parent), 200);
        g_autoptr(GError) error = NULL;
        fail(&error, reader->parent->hops ? ERROR_CHECK : ERROR_USAGE,
             "%s needs \"moves\" in every node that is not done, and the rules gave none for: %s",
             spec_takes(&search->spec, &generate_key) ? "generate=moves" : "a guided trace", state);
        search_note_error(search, error);
        return;
    }
    guint k = spec_count(&search->spec, &k_key);
    guint count = g_strv_length(moves);
    g_autoptr(GRand) random =
        count > k ? search_random(search, state_identity(reader->parent)) : NULL;
    for (; count > k; count--) {
        int dropped = g_rand_int_range(random, 0, (int)count);
        g_free(moves[dropped]);
        moves[dropped] = moves[count - 1];
        moves[count - 1] = NULL;
    }
    add_moves(reader, moves, k);
}

// Without rules a sampled step may be a whole paragraph, and one that holds an answer is final.
static void read_free_step(const ChildReader *reader, const char *text) {
    g_autofree char *bare = strip_markup(text);
    g_autofree char *answer = span_marked(bare);
    g_autofree char *step = answer ? NULL : prose_single_item(text);
    if (answer)
        add_child(reader, search_read_answer(reader->search, text, reader->parent));
    else if (*step)
        add_child(reader, thought_new(KIND_STEP, step, reader->parent));
}

static void read_sample(const ChildReader *reader, const Ask *ask) {
    const Sample *sample = &ask->reply->samples[reader->sample];
    Search *search = reader->search;
    guint before = reader->children->len;
    // The complete lines of a reply that was cut off are as good as any.
    g_autofree char *text = NULL;
    bool by_line = ask->prompt == PROMPT_PROPOSE ||
                   (ask->prompt == PROMPT_SAMPLE && task_has_steps(search->task));
    if (sample->finish == FINISH_STOP)
        text = g_strdup(sample->text);
    else if (sample->finish == FINISH_LENGTH && by_line && strchr(sample->text, '\n'))
        text = g_strndup(sample->text, (gsize)(strrchr(sample->text, '\n') - sample->text));

    guint most = MAX(spec_count(&search->spec, &k_key), weighs_steps(search) ? WEIGHED_STEPS : 0);
    if (text && by_line && search->task->rules->has_nodes)
        read_moves(reader, text, most, ask->prompt == PROMPT_SAMPLE);
    else if (text && by_line)
        read_lines(reader, text, most, ask->prompt == PROMPT_SAMPLE);
    else if (text && ask->prompt == PROMPT_CONCLUDE)
        add_child(reader, search_read_answer(search, text, reader->parent));
    else if (text)
        read_free_step(reader, text);

    Thought *unusable = search_unusable(ask, reader->sample, KIND_STEP, reader->parent);
    if (!unusable && text && reader->children->len == before) {
        unusable = thought_new(KIND_STEP, text, reader->parent);
        thought_mark(unusable, THOUGHT_UNREADABLE,
                     text_is_blank(text) ? "the reply is empty" : "the reply holds no step");
    }
    if (unusable)
        add_child(reader, unusable);
}

int surest_first(const void *a, const void *b) {
    return compare_values((*(Thought *const *)a)->confidence, (*(Thought *const *)b)->confidence);
}

// A step that is proposed again adds its confidence to its first mention.
static void add_up_confidences(GPtrArray *children) {
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    guint kept = 0;
    for (guint i = 0; i < children->len; i++) {
        Thought *child = children->pdata[i];
        Thought *first = child->confidence ? g_hash_table_lookup(firsts, child->text) : NULL;
        if (first) {
            first->confidence += child->confidence;
            thought_free(child);
        } else {
            g_hash_table_insert(firsts, child->text, child);
            children->pdata[kept++] = child;
        }
    }
    g_ptr_array_set_size(children, (int)kept);
    g_ptr_array_sort(children, surest_first);
}

GPtrArray *children_read(Search *search, Ask *ask, Thought *parent, guint *dropped) {
    GPtrArray *children = g_ptr_array_new();
    if (!ask)
        take_listed_moves(&(ChildReader){search, parent, children, 0, dropped});
    for (guint i = 0; ask && i < search_wait(search, ask)->count; i++)
        read_sample(&(ChildReader){search, parent, children, i, dropped}, ask);
    if (weighs_steps(search))
        add_up_confidences(children);
    return children;
}
