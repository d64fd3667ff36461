// A guided trace is a depth-first search that is written out, a line a decision, as one reply:
//
//     try double -> 2
//     try add -> 3 fails
//     back -> 1
//
// Each call carries the trace so far as the start of its reply, so the prefix cache leaves only the
// new lines to evaluate. The model writes no token: its probabilities put a state's moves in order
// at the first try from it, and choose each time between the best that is left and going back.
//
// Code does what leaves no choice. On reaching a state, the rules play each move that they list for
// it, as in a tree search, and those that end the path are checked. A move to a state that the
// trace has been in is dropped, and a state with no move left is left. A state that the model gives
// up keeps its untried moves, and the search takes them up once nothing else remains.
#include "search/guided_trace.h"

#include "base/error.h"
#include "base/text.h"
#include "search/answers.h"
#include "search/generate.h"

#include <float.h>
#include <math.h>

// A state that the trace has reached.
typedef struct {
    Thought *thought;
    GPtrArray *untried; // Thought, outside the graph: where its other moves lead
    bool is_ranked;     // `untried` has the best first
    Ask *ranking;       // the call that put them so, or NULL
} Branch;

typedef struct {
    Search *search;
    GString *text;
    char *try_word, *fails_word, *back_word;
    GQueue path;         // Branch: those that are open, the current one last
    GQueue given_up;     // Branch: those that were left with moves untried, the earliest first
    GHashTable *reached; // what makes a state equal to another, to the last thought in that state
    GRand *random;       // decides under guide=random; else NULL
    guint steps;         // "try" lines
    guint backs;         // states given up by choice
    bool is_new_branch;  // the search has returned to a state that was given up, to try a move
    bool met_depth;      // a path was cut at the depth limit
    bool context_is_full;
    bool call_failed;
} GuidedTrace;

static const char *guide_lacks(const Spec *spec) {
    const Rules *rules = spec->task->rules;
    return spec_count(spec, &guide_key) != GUIDE_OFF && !rules->moves && !rules->has_nodes
               ? "a guided trace needs rules that list the legal steps"
               : NULL;
}

const Param guide_key = {"guide", GUIDE_OFF, .words = WORDS("off", "on", "random"),
                         .unmet_need = guide_lacks};

static bool model_can_be_guided(const Spec *spec, GError **error) {
    return spec_count(spec, &guide_key) != GUIDE_ON || spec->can.generator.continue_reply ||
           fail(error, ERROR_USAGE,
                "aot:guide=on needs an in-process model, such as a GGUF file, as it reads the "
                "model's probabilities in the middle of a reply; use guide=off or a tree search "
                "with this one");
}

static void branch_free(Branch *branch) {
    for (guint i = 0; i < branch->untried->len; i++)
        thought_free(branch->untried->pdata[i]);
    g_ptr_array_unref(branch->untried);
    ask_free(branch->ranking);
    g_free(branch);
}

static bool is_at_depth_limit(const GuidedTrace *trace, const Thought *thought) {
    return thought->hops >= spec_count(&trace->search->spec, &depth_key);
}

// A user's rules say which ends are equal. Under any others, the answers tell them apart.
static char *identity_of(const Thought *thought) {
    return thought->answer
               ? g_strconcat("end ", thought->node ? state_identity(thought) : thought->answer,
                             NULL)
               : g_strconcat("state ", state_identity(thought), NULL);
}

// A state that was met only at the depth limit has not been searched, so a shorter way to it is
// new.
static bool is_new(const GuidedTrace *trace, const Thought *thought) {
    g_autofree char *identity = identity_of(thought);
    const Thought *earlier = g_hash_table_lookup(trace->reached, identity);
    return !earlier || (!thought->answer && is_at_depth_limit(trace, earlier) &&
                        !is_at_depth_limit(trace, thought));
}

// Returns whether any is left.
static bool drop_known_moves(const GuidedTrace *trace, Branch *branch) {
    for (guint i = branch->untried->len; i-- > 0;)
        if (!is_new(trace, branch->untried->pdata[i]))
            thought_free(g_ptr_array_steal_index(branch->untried, i));
    return branch->untried->len > 0;
}

static const TraceRules *rules_of(const GuidedTrace *trace) {
    return &trace->search->task->rules->trace;
}

static bool line_gives_end(const GuidedTrace *trace, const Thought *move) {
    return rules_of(trace)->goal && !is_at_depth_limit(trace, move) &&
           rules_of(trace)->has_only_last_moves(move->state);
}

// A move's line, up to what the rules write after its arrow.
static char *try_line(const GuidedTrace *trace, const Thought *move) {
    bool by_state = rules_of(trace)->names_moves_by_state;
    return g_strconcat(trace->try_word, " ", by_state ? move->state : move->text,
                       !by_state || line_gives_end(trace, move) ? " ->" : "", NULL);
}

// Has the rules play the state's moves, and checks those that end the path.
static Branch *branch_open(GuidedTrace *trace, Thought *thought) {
    Search *search = trace->search;
    Branch *branch = g_new(Branch, 1);
    *branch = (Branch){thought, g_ptr_array_new()};
    g_hash_table_insert(trace->reached, identity_of(thought), thought);
    if (is_at_depth_limit(trace, thought)) {
        trace->met_depth = true;
        return branch;
    }
    search->counts.expanded++;
    g_autoptr(GPtrArray) children =
        children_read(search, NULL, thought, &search->counts.dropped_lines);
    for (guint i = 0; i < children->len; i++) {
        Thought *child = children->pdata[i];
        bool is_legal = child->status == THOUGHT_KEPT;
        if (search_is_over(search) || (is_legal && !is_new(trace, child))) {
            thought_free(child);
        } else if (!is_legal) {
            search_add(search, child, NULL, 0);
        } else if (child->answer) {
            g_hash_table_insert(trace->reached, identity_of(child), child);
            add_candidate(search, search_add(search, child, NULL, 0), NULL);
        } else {
            g_ptr_array_add(branch->untried, child);
        }
    }
    return branch;
}

// Asks how likely each of `lines`, which it takes, is to begin the trace's next line. NULL when the
// model cannot say, which ends the search.
static Ask *weigh_lines(GuidedTrace *trace, GStrv lines) {
    Search *search = trace->search;
    PromptId prompt = task_prompt(search->task, "aot_guided");
    Request *request = search_request(search, search->problem, prompt,
                                      &(Bindings){.state = graph_root(search->graph)->state}, 1);
    request->want = WANT_WEIGHTS;
    request->choices = lines;
    request->reply_start = g_strdup(trace->text->str);
    request->max_tokens = 1;
    request->temperature = 0;
    g_autoptr(Ask) ask = search_ask(search, ROLE_GENERATOR, prompt, request, "");
    if (search_wait(search, ask)->samples->weights)
        return g_steal_pointer(&ask);
    trace->call_failed = true;
    trace->context_is_full = trace->steps && error_is(ask->error, ERROR_OVERFLOW);
    if (trace->context_is_full)
        g_clear_error(&search->failure); // it is the trace's natural end
    else
        search_note_error(search, ask->error);
    return NULL;
}

// Going back competes with the best move that is left, which has only its share of the probability
// of "try". Against all of that, a model that has failed a few times in a row would never stop.
// By chance, going back is as likely as any one move.
static bool chooses_back(GuidedTrace *trace, const Branch *branch) {
    if (trace->random)
        return g_rand_int_range(trace->random, 0, (int)branch->untried->len + 1) == 0;
    g_autoptr(Ask) ask =
        weigh_lines(trace, g_strdupv((char *[]){trace->try_word, trace->back_word, NULL}));
    double share = branch->ranking ? ((Thought *)branch->untried->pdata[0])->confidence : 1;
    return ask && ask->reply->samples->weights[1] > ask->reply->samples->weights[0] * share;
}

static void shuffle(GPtrArray *moves, GRand *random) {
    for (guint left = moves->len; left > 0; left--)
        g_ptr_array_add(moves,
                        g_ptr_array_steal_index(moves, g_rand_int_range(random, 0, (int)left)));
}

// Each move's line; and after one that is to give an end, the same line with the goal as its end.
static GStrv lines_to_weigh(const GuidedTrace *trace, const GPtrArray *moves) {
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (guint i = 0; i < moves->len; i++) {
        g_autofree char *line = try_line(trace, moves->pdata[i]);
        g_autofree char *winning = line_gives_end(trace, moves->pdata[i])
                                       ? g_strjoin(" ", line, rules_of(trace)->goal, NULL)
                                       : NULL;
        g_strv_builder_add_many(lines, line, winning, NULL);
    }
    return g_strv_builder_end(lines);
}

// A line's probability mostly follows the habits of the lines before it. So where the model also
// says how likely the line is to end in the goal, that counts for more. The confidences sum to 1.
static void set_confidences(const GuidedTrace *trace, const GPtrArray *moves,
                            const double *weights) {
    const double power_of_line = 0.2;
    double sum = DBL_MIN;
    for (guint i = 0; i < moves->len; i++) {
        Thought *move = moves->pdata[i];
        double line = fmax(*weights++, DBL_MIN);
        move->confidence =
            line_gives_end(trace, move) ? *weights++ / line * pow(line, power_of_line) : line;
        sum += move->confidence;
    }
    for (guint i = 0; i < moves->len; i++)
        ((Thought *)moves->pdata[i])->confidence /= sum;
}

static void rank_moves(GuidedTrace *trace, Branch *branch) {
    GPtrArray *moves = branch->untried;
    branch->is_ranked = true;
    if (trace->random)
        shuffle(moves, trace->random);
    else if (moves->len > 1)
        branch->ranking = weigh_lines(trace, lines_to_weigh(trace, moves));
    if (!branch->ranking)
        return;
    set_confidences(trace, moves, branch->ranking->reply->samples->weights);
    g_ptr_array_sort(moves, surest_first);
}

static void write_move(GuidedTrace *trace, const Thought *move, bool is_dead_end) {
    g_autofree char *line = try_line(trace, move);
    g_autofree char *end =
        line_gives_end(trace, move) ? rules_of(trace)->nearest_end(move->state) : NULL;
    g_string_append(trace->text, line);
    if (end || !rules_of(trace)->names_moves_by_state)
        g_string_append_printf(trace->text, " %s", end ? end : move->state);
    if (is_dead_end && !end)
        g_string_append_printf(trace->text, " %s", trace->fails_word);
    g_string_append_c(trace->text, '\n');
}

static void try_best_move(GuidedTrace *trace, Branch *from) {
    Search *search = trace->search;
    Thought *move = search_add(search, g_ptr_array_steal_index(from->untried, 0), from->ranking, 0);
    Branch *branch = branch_open(trace, move);
    trace->steps++;
    write_move(trace, move, !branch->untried->len && !search_is_over(search));
    if (branch->untried->len)
        g_queue_push_tail(&trace->path, branch);
    else
        branch_free(branch);
}

// Leaves the current state for the nearest one on the path that has a move left, or else for the
// one that was given up earliest. The path stays empty if there is none.
static void go_back(GuidedTrace *trace) {
    Branch *left = g_queue_pop_tail(&trace->path);
    if (left->untried->len)
        g_queue_push_tail(&trace->given_up, left);
    else
        branch_free(left);
    while (trace->path.length || trace->given_up.length) {
        trace->is_new_branch = !trace->path.length;
        Branch *branch = trace->is_new_branch ? g_queue_pop_head(&trace->given_up)
                                              : g_queue_pop_tail(&trace->path);
        if (drop_known_moves(trace, branch)) {
            g_queue_push_tail(&trace->path, branch);
            g_string_append_printf(trace->text, "%s -> %s\n", trace->back_word,
                                   branch->thought->state);
            return;
        }
        branch_free(branch);
    }
}

// Going back is a choice only where it leads somewhere: not from the start, nor from a state that
// the search has just taken up again.
static bool may_go_back(const GuidedTrace *trace, const Branch *branch) {
    return branch->thought->hops && !trace->is_new_branch &&
           (trace->path.length > 1 || trace->given_up.length);
}

static void write_next_line(GuidedTrace *trace) {
    Branch *branch = g_queue_peek_tail(&trace->path);
    if (!drop_known_moves(trace, branch)) {
        go_back(trace);
        return;
    }
    // The first move of a state that has only one is forced.
    bool is_forced = !branch->is_ranked && branch->untried->len == 1;
    if (!is_forced && may_go_back(trace, branch) && chooses_back(trace, branch)) {
        trace->backs++;
        go_back(trace);
        return;
    }
    trace->is_new_branch = false;
    if (!branch->is_ranked && !trace->call_failed)
        rank_moves(trace, branch);
    if (!trace->call_failed)
        try_best_move(trace, branch);
}

static void prune_off_path(Search *search) {
    g_autoptr(GHashTable) on_path = g_hash_table_new(NULL, NULL);
    for (const Thought *at = answer_best(search); at; at = thought_parent(at))
        g_hash_table_add(on_path, (Thought *)at);
    for (guint i = 0; i < search->graph->thoughts->len; i++) {
        Thought *thought = search->graph->thoughts->pdata[i];
        if (thought->kind == KIND_STEP && thought->status == THOUGHT_KEPT &&
            !g_hash_table_contains(on_path, thought))
            thought_mark(thought, THOUGHT_PRUNED, NULL);
    }
}

static void report(const GuidedTrace *trace) {
    Search *search = trace->search;
    json_t *notes = search->report.notes;
    search->report.failure_class = trace->context_is_full ? "out_of_tokens" : NULL;
    json_object_set_new(search->report.details, "trace",
                        json_pack("{si si ss? ss}", "nodes", trace->steps, "backs", trace->backs,
                                  "failure", search->report.failure_class, "text",
                                  trace->text->str));
    if (search_is_over(search))
        return;
    if (trace->met_depth)
        json_append_printf(notes, "some paths were cut at depth=%u",
                           spec_count(&search->spec, &depth_key));
    if (trace->context_is_full)
        json_append_printf(notes, "the trace filled the context after %u step%s; raise --context",
                           trace->steps, text_plural(trace->steps));
    else if (trace->path.length && !trace->call_failed)
        json_append_printf(notes, "the search ended at steps=%u", trace->steps);
}

static char *word_of(const Search *search, const char *prompt) {
    return g_strstrip(prompt_text(search->problem, task_prompt(search->task, prompt)));
}

void search_guided_trace(Search *search) {
    if (search->stop || !model_can_be_guided(&search->spec, &search->stop))
        return;
    spec_set(&search->spec, &k_key, k_key.most, false); // as many moves as a state can have
    bool is_random = spec_count(&search->spec, &guide_key) == GUIDE_RANDOM;
    GuidedTrace trace = {
        .search = search,
        .text = g_string_new(NULL),
        .try_word = word_of(search, "aot_try"),
        .fails_word = word_of(search, "aot_fails"),
        .back_word = word_of(search, "aot_back"),
        .reached = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .random = is_random ? search_random(search, search->label ? search->label : "") : NULL,
    };
    g_queue_push_tail(&trace.path, branch_open(&trace, graph_root(search->graph)));
    while (trace.path.length && trace.steps < spec_count(&search->spec, &steps_key) &&
           !trace.call_failed && !search_is_over(search)) {
        write_next_line(&trace);
        // A search with no call to wait for must still notice Ctrl-C and its deadline.
        g_autoptr(GError) error = NULL;
        scheduler_yield(search->calls, &error);
        search_note_error(search, error);
    }
    prune_off_path(search);
    report(&trace);

    g_queue_clear_full(&trace.path, (GDestroyNotify)branch_free);
    g_queue_clear_full(&trace.given_up, (GDestroyNotify)branch_free);
    g_clear_pointer(&trace.random, g_rand_free);
    g_hash_table_unref(trace.reached);
    g_free(trace.try_word);
    g_free(trace.fails_word);
    g_free(trace.back_word);
    g_string_free(trace.text, TRUE);
}

// A step takes at most a call to choose "try", one to rank the moves, and one to go back later.
void estimate_guided_trace(CostEstimate *estimate) {
    enum { CALLS_A_STEP = 3 };
    const Spec *spec = estimate->spec;
    guint steps = spec_count(spec, &steps_key);
    bool asks_model = spec_count(spec, &guide_key) == GUIDE_ON;
    estimate_say(estimate, "write one trace of up to %u moves, on paths of up to %u:", steps,
                 spec_count(spec, &depth_key));
    estimate_say(estimate, "  the rules list the moves, write each state, and check each end");
    estimate_say(estimate, "  %s orders a state's moves, and picks when to go back",
                 asks_model ? "the model" : "chance");
    if (!asks_model || !model_can_be_guided(spec, &estimate->error))
        return;
    estimate_say(estimate, "  each call goes on from the last, and evaluates only what is new");
    estimate->decisions = CALLS_A_STEP * steps;
    estimate_count(estimate, estimate->decisions, 1);
}
