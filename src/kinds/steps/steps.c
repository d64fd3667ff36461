// An answer is a list of moves, which a user's own rules play out from the start. All that the
// rules say goes through the journal, so that they can fail, and a replay finds their word in the
// store.
#include "base/error.h"
#include "base/limits.h"
#include "kinds/steps/external_rules.h"
#include "read/answers/answer_span.h"
#include "read/reply/cleanup.h"
#include "read/reply/move_lines.h"
#include "search/answers.h"
#include "search/generate.h"

#include <math.h>

extern const TaskKind steps_kind;

// The start of a question to the journal about this problem's rules.
static json_t *step_question(const Problem *problem, const char *kind) {
    return json_pack("[sssO]", kind, problem->task->name, problem->task->description,
                     problem_as_json(problem));
}

static RulesClient step_rules_client(CallScheduler *calls, const Problem *problem) {
    return (RulesClient){(const ExternalRules *)problem->task->rules, calls, problem};
}

static json_t *compute_start(const void *rules_client, GError **error) {
    return rules_client_start(rules_client, error);
}

// The node before any move. It lives as long as the scheduler.
static json_t *step_start(CallScheduler *calls, const Problem *problem, GError **error) {
    RulesClient rules_client = step_rules_client(calls, problem);
    g_autoptr(json_t) question = step_question(problem, "start");
    json_t *node = scheduler_compute(calls, question, compute_start, &rules_client, error);
    if (!node_illegal_reason(node))
        return node;
    fail(error, ERROR_USAGE, "the rules refuse the input%s%s",
         *node_illegal_reason(node) ? ": " : "", node_illegal_reason(node));
    return NULL;
}

typedef struct {
    RulesClient rules_client;
    const json_t *from, *lines;
} Steps;

static json_t *compute_steps(const void *payload, GError **error) {
    const Steps *steps = payload;
    return rules_client_steps(&steps->rules_client, steps->from, steps->lines, error);
}

// One entry of the journal holds all of the lines. The states of a StepFunction are plain text, so
// its thoughts have no nodes.
static void take_steps(CallScheduler *calls, const Problem *problem, const Thought *from,
                       char *const *lines, Move *moves, GError **error) {
    g_autoptr(json_t) node =
        from->node ? json_incref(from->node) : json_pack("{ss?}", "state", from->state);
    g_autoptr(json_t) question = step_question(problem, "steps");
    g_autoptr(json_t) list = json_from_strv(lines);
    json_array_append_new(question, json_text_or_null(node_state(node)));
    json_array_append(question, list);
    const json_t *nodes =
        scheduler_compute(calls, question, compute_steps,
                          &(Steps){step_rules_client(calls, problem), node, list}, error);
    for (size_t i = 0; nodes && lines[i]; i++) {
        moves[i] = node_to_move(json_array_get(nodes, i), lines[i]);
        if (!from->node)
            g_clear_pointer(&moves[i].node, json_decref);
    }
}

// The lines of a whole answer are played from the start, up to the first illegal one.
// The ending is the last node reached, or one that says what was illegal.
typedef struct {
    RulesClient rules_client;
    json_t *start;
    char *const *lines;
} Game;

static json_t *refusal(const json_t *at, const json_t *said, guint number, const char *move) {
    const char *why = node_is_done(at) ? "the moves before it have already ended the path"
                                       : node_illegal_reason(said);
    g_autofree char *feedback =
        g_strdup_printf("move %u, \"%s\", is illegal%s%s\nThe state before it: %s", number, move,
                        *why ? ": " : "", why, node_text(at));
    return json_pack("{ssss}", "illegal", feedback, "refused", move);
}

// After the end a line is tried from the state before, as rules need not expect a state that is
// done.
static json_t *compute_play(const void *payload, GError **error) {
    const Game *game = payload;
    g_autoptr(json_t) at = json_incref(game->start);
    g_autoptr(json_t) open = json_incref(at);
    g_autoptr(GString) played = g_string_new(NULL);
    json_t *ending = NULL;
    guint count = 0;
    for (char *const *line = game->lines; *line && !ending; line++) {
        g_autofree char *move = move_spelling(*line, node_moves(open));
        g_autoptr(json_t) moves = *move ? json_pack("[s]", move) : json_array();
        g_autoptr(json_t) replies = rules_client_steps(&game->rules_client, open, moves, error);
        json_t *said = json_array_get(replies, 0);
        if (!replies)
            return NULL;
        if (node_kind(said) == MOVE_NONE)
            continue;
        if (node_is_done(at) || node_illegal_reason(said)) {
            ending = refusal(at, said, count + 1, move);
            continue;
        }
        g_string_append_printf(played, "%s%s", count++ ? "\n" : "", move);
        json_decref(at);
        at = json_incref(said);
        if (!node_is_done(at)) {
            json_decref(open);
            open = json_incref(at);
        }
    }
    ending = ending ? ending : count ? json_copy(at) : json_object();
    if (count)
        json_object_set_new(ending, "played", json_string(played->str));
    return ending;
}

// Takes the lines. An empty object when none is a move.
static json_t *play_lines(CallScheduler *calls, const Problem *problem, GStrv lines,
                          GError **error) {
    Game game = {step_rules_client(calls, problem), step_start(calls, problem, error), lines};
    g_autoptr(json_t) question = step_question(problem, "play");
    json_array_append_new(question, json_from_strv(lines));
    json_t *ending =
        game.start ? scheduler_compute(calls, question, compute_play, &game, error) : NULL;
    g_strfreev(lines);
    return ending;
}

static json_t *play_marked(CallScheduler *calls, const Problem *problem, const char *marked,
                           GError **error) {
    GStrv lines = move_lines(marked, LIMIT_TRACE_LINES);
    g_auto(GStrv) items = lines[0] ? move_items(lines[0]) : NULL;
    json_t *ending = play_lines(calls, problem, lines, error);
    if (!ending || node_played_moves(ending) || !items || g_strv_length(items) < 2)
        return ending;
    json_t *by_items = play_lines(calls, problem, g_steal_pointer(&items), error);
    return !by_items || node_played_moves(by_items) ? by_items : ending;
}

// The ending of the moves after the reply's "Answer:". If there are none, and unless `needs_mark`,
// that of all its lines. NULL when it holds no move. It lives as long as the scheduler.
static json_t *play_reply(CallScheduler *calls, const Problem *problem, const char *reply,
                          bool needs_mark, GError **error) {
    g_autofree char *spoken = strip_reasoning(reply);
    g_autofree char *marked = span_marked(spoken);
    json_t *ending = marked ? play_marked(calls, problem, marked, error) : NULL;
    if (marked && !ending)
        return NULL;
    if (!json_object_size(ending) && !needs_mark)
        ending = play_lines(calls, problem, move_lines(spoken, LIMIT_TRACE_LINES), error);
    return json_object_size(ending) ? ending : NULL;
}

static void read_moves(Search *search, Thought *thought, const char *reply, bool needs_mark) {
    g_autoptr(GError) error = NULL;
    if (!error_is(search->stop, ERROR_CHECK))
        thought->node =
            json_incref(play_reply(search->calls, search->problem, reply, needs_mark, &error));
    // The answer is the rules' own, or else the moves. An illegal move is the last of them, so that
    // answers with different verdicts differ.
    const char *played = node_played_moves(thought->node);
    const char *refused = node_refused_move(thought->node);
    if (refused)
        thought->answer = played ? g_strjoin("\n", played, refused, NULL) : g_strdup(refused);
    else
        thought->answer =
            g_strdup(node_answer(thought->node) ? node_answer(thought->node) : played);
    search_note_rules_error(search, error);
}

static void read_answer(Search *search, Thought *thought, const char *reply) {
    read_moves(search, thought, reply, false);
}

static void read_conclusion(Search *search, Thought *thought, const char *reply) {
    read_moves(search, thought, reply, true);
}

static RulesVerdict judge(const RulesInput *problem, const char *answer) {
    const json_t *node = problem->node;
    if (node_illegal_reason(node))
        return (RulesVerdict){RULES_WRONG, NAN, g_strdup(node_illegal_reason(node))};
    if (node_is_solved(node))
        return (RulesVerdict){RULES_RIGHT, node_score(node)};
    return (RulesVerdict){RULES_WRONG, node_score(node),
                          g_strdup_printf("the moves are legal, but %s: %s",
                                          node_is_done(node) ? "they end with no solution"
                                                             : "they stop short of the goal",
                                          node_text(node))};
}

static char *compose(const char *start, const char *const *steps) {
    return g_strjoinv("\n", (char **)steps);
}

static void use_rules(Task *task, ExternalRules *external) {
    external->rules = (Rules){.name = "the task's",
                              .free = (void (*)(Rules *))external_rules_free,
                              .calls_program = !external->command,
                              .journalled_steps = take_steps};
    task_set_rules(task, &external->rules);
    if (external->step) // such rules verify steps and no more, under any kind
        return;
    external->rules.has_nodes = external->rules.may_prove_right = true;
    external->rules.compose = compose;
    external->rules.judge = judge;
    task->checks.is_sandboxed |= task->kind->needs_sandbox;
    task_set_kind(task, &steps_kind, NULL);
    task_add_fallbacks(task, "base/moves");
}

static void finish_loading(Task *task) {
    use_rules(task, external_rules_of_command(task));
}

void steps_use_functions(Task *task, RulesFunction *function, StepFunction *step, void *payload) {
    g_clear_pointer(&task->checks.rules_command.argv, g_strfreev);
    task_set_rules(task, NULL);
    if (task->kind == &steps_kind)
        task_set_kind(task, task->registry->default_kind, NULL);
    ExternalRules external = {.function = function, .step = step, .payload = payload};
    if (function || step)
        use_rules(task, g_memdup2(&external, sizeof external));
    else
        g_free(payload);
}

static bool review_input(CallScheduler *calls, const Problem *problem, const char *label,
                         bool will_search, GError **error) {
    return will_search || step_start(calls, problem, error);
}

static char *lint(Search *search, guint *errors, GError **error) {
    RulesClient rules_client = step_rules_client(search->calls, search->problem);
    g_autoptr(GRand) random = search_random(search, "");
    return rules_audit(&rules_client, random, errors, error);
}

static bool begin_search(Search *search) {
    Thought *root = graph_root(search->graph);
    g_autoptr(GError) error = NULL;
    root->node = json_incref(step_start(search->calls, search->problem, &error));
    search_note_error(search, error);
    if (!root->node)
        return false;
    g_free(root->state);
    root->state = g_strdup(node_text(root->node));
    if (!node_is_done(root->node))
        return true;
    g_auto(Move) none = node_to_move(root->node, "");
    answer_choose(search,
                  search_add(search, thought_from_move(search->problem, &none, "", root), NULL, 0));
    json_append_printf(search->report.notes, "the rules say that the start is already the end");
    return false;
}

// The rules may refuse an example's input, and it is then shown as it is.
static const char *start_of_example(void *payload, const Problem *example) {
    Search *search = payload;
    g_autoptr(GError) error = NULL;
    const json_t *start = example->start ? step_start(search->calls, example, &error) : NULL;
    search_note_error(search, error_is(error, ERROR_USAGE) ? NULL : error);
    return node_text(start);
}

static Request *build_request(Search *search, const Problem *problem, PromptId prompt,
                              const Bindings *bindings) {
    Bindings all = *bindings;
    all.start_of = start_of_example;
    all.payload = search;
    return prompt_request(problem, prompt, &all);
}

const TaskKind steps_kind = {
    .finish_loading = finish_loading,
    .review_input = review_input,
    .lint = lint,
    .begin_search = begin_search,
    .build_request = build_request,
    .read_answer = read_answer,
    .read_conclusion = read_conclusion,
};
