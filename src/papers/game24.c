// The Game of 24 on exact fractions. A state is the numbers left, in rising order.
#include "base/error.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "papers/game24_moves.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TARGET = 24, LARGEST = 9999 };

static char *start(const char *input, GError **error) {
    PATTERN(separators, "[\\s,;\\[\\]()\"']+");
    g_autofree char *spaced = g_strdup(input);
    pattern_replace(&separators, &spaced, " ");
    g_auto(GStrv) words = g_strsplit(g_strstrip(spaced), " ", GAME24_NUMBERS + 1);
    Fraction numbers[GAME24_NUMBERS];
    bool valid = g_strv_length(words) == GAME24_NUMBERS;
    for (int i = 0; valid && i < GAME24_NUMBERS; i++)
        valid = fraction_parse(words[i], &numbers[i]) && numbers[i].bottom == 1 &&
                numbers[i].top >= 0 && numbers[i].top <= LARGEST;
    if (valid)
        return state_from_numbers(numbers, GAME24_NUMBERS);
    g_autofree char *shown = text_excerpt(input, 60);
    fail(
        error, ERROR_USAGE,
        "a Game of 24 puzzle is four whole numbers from 0 to %d, such as \"4 9 10 13\", not \"%s\"",
        LARGEST, shown);
    return NULL;
}

static int count_of(const char *text, char character) {
    int count = 0;
    for (; *text; text++)
        count += *text == character;
    return count;
}

// Drops what a run of arithmetic characters took from the prose around it.
static void trim_prose(char **run) {
    PATTERN(ends, "^(?:[ .!)\\]]|- )+|[ .!(\\[]+$");
    pattern_replace(&ends, run, "");
    int unclosed = count_of(*run, '(') - count_of(*run, ')');
    if (unclosed > 0 && **run == '(')
        **run = ' ';
    else if (unclosed < 0 && g_str_has_suffix(*run, ")"))
        (*run)[strlen(*run) - 1] = '\0';
}

// The expression with the most numbers. What the model says it equals does not matter.
static char *read_answer(const char *line) {
    // Powers and the like stay in a run, so that it fails as a whole instead of passing in part.
    PATTERN(arithmetic, "[-+*/()\\[\\]\\d. ^%!√²³]{3,}");
    if (strlen(line) > LIMIT_EXPRESSION_BYTES)
        return NULL;
    g_autofree char *plain = arithmetic_plain(line);
    char *longest = NULL;
    guint most = 1;
    pattern_foreach(&arithmetic, plain, match) {
        g_autofree char *run = g_match_info_fetch(match, 0);
        trim_prose(&run);
        g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(Fraction));
        g_auto(Expression) expression = {0};
        if (expression_parse(run, &expression, numbers) && numbers->len > most) {
            most = numbers->len;
            g_free(longest);
            longest = g_steal_pointer(&expression.text);
        }
    }
    return longest;
}

static char *find_error(const char *start_state, const char *answer) {
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(Fraction));
    g_auto(Expression) expression = {0};
    if (!expression_parse(answer, &expression, numbers))
        return g_strdup("it is not an expression of + - * / and brackets");
    g_autofree char *used = state_from_numbers((Fraction *)numbers->data, numbers->len);
    if (strcmp(used, start_state) != 0)
        return g_strdup_printf("it uses the numbers %s, not %s", used, start_state);
    if (expression.undefined)
        return g_strdup("it divides by zero");
    if (fraction_compare(expression.value, (Fraction){TARGET, 1}) == 0)
        return NULL;
    g_auto(Expression) value = expression_of_number(expression.value);
    return g_strdup_printf("it makes %s, not %d", value.text, TARGET);
}

static RulesVerdict judge(const RulesInput *problem, const char *answer) {
    char *message = find_error(problem->start, answer);
    return (RulesVerdict){message ? RULES_WRONG : RULES_RIGHT, NAN, message};
}

static bool can_reach_target(const Hand *hand) {
    for (int pair = 0; pair < hand->count * hand->count; pair++) {
        int left = pair / hand->count;
        int right = pair % hand->count;
        for (const char *sign = left < right ? "+*-/" : "-/"; left != right && *sign; sign++) {
            Hand next = *hand;
            if (!fraction_apply(hand->values[left], *sign, hand->values[right], &next.values[left]))
                continue;
            next.values[right] = next.values[--next.count];
            if (can_reach_target(&next))
                return true;
        }
    }
    return hand->count == 1 && fraction_compare(hand->values[0], (Fraction){TARGET, 1}) == 0;
}

static bool can_be_solved(const char *state, const char *label) {
    Hand hand = hand_from_state(state);
    return can_reach_target(&hand);
}

// `size` is the largest number. Below 3 no puzzle can be solved.
static GStrv generate_problem(GRand *random, guint size) {
    enum { KING = 13 };
    for (;;) {
        Fraction numbers[GAME24_NUMBERS];
        for (int i = 0; i < GAME24_NUMBERS; i++)
            numbers[i] = (Fraction){
                g_rand_int_range(random, 0, size ? CLAMP((int)size, 3, 99) : KING) + 1, 1};
        g_autofree char *puzzle = state_from_numbers(numbers, GAME24_NUMBERS);
        if (can_be_solved(puzzle, NULL))
            return g_strdupv((char *[]){puzzle, NULL});
    }
}

// Game of 24 search traces, in which one line takes a second step and lists all third ones:
//     1.2. 13 - 9 = 4 (left: 4 6) -> 10, 2, 24

#define SOLVED "24"

enum { SECOND_STEPS = 3, MOST_SEEDS = 5000 };

// First steps that an example tries, by TraceLength.
static const struct { guint least, most; } widths[] = {{1, 2}, {3, 4}, {6, 8}};

static void move_free(Move *move) {
    move_clear(move);
    g_free(move);
}

// Spares the solver from parsing its own steps, which end in "(left: STATE)".
static GPtrArray *moves_from(const char *state) {
    g_auto(GStrv) steps = game24_moves(state);
    GPtrArray *moves = g_ptr_array_new_with_free_func((GDestroyNotify)move_free);
    for (char **step = steps; *step; step++) {
        const char *left = strchr(*step, ':') + 2;
        Move *move = g_new0(Move, 1);
        move->text = g_strdup(*step);
        move->state = g_strndup(left, strlen(left) - 1);
        g_ptr_array_add(moves, move);
    }
    return moves;
}

static bool visit(const char *state, guint *visited) {
    g_autoptr(GPtrArray) moves = moves_from(state);
    for (guint i = 0; i < moves->len; i++) {
        ++*visited;
        if (visit(((Move *)moves->pdata[i])->state, visited))
            return true;
    }
    return strcmp(state, SOLVED) == 0;
}

static guint game24_count_plain_dfs(const char *start) {
    guint visited = 0;
    visit(start, &visited);
    return visited;
}

static bool is_pair(const char *state) {
    return count_of(state, ' ') == 1;
}

static char *nearest_end(const char *pair) {
    g_autoptr(GPtrArray) moves = moves_from(pair);
    const char *nearest = NULL;
    double least = INFINITY;
    for (guint i = 0; i < moves->len; i++) {
        const char *end = ((Move *)moves->pdata[i])->state;
        double distance = fabs(fraction_value(hand_from_state(end).values[0]) - TARGET);
        if (distance < least) {
            nearest = end;
            least = distance;
        }
    }
    return g_strdup(nearest);
}

static GStrv game24_implied_steps(const char *state, const char *line) {
    PATTERN(results, "\\)\\s*(?:->|→|=>|:|gives) *(-?\\d[-\\d/.,; ]*)");
    g_autofree char *listed = is_pair(state) ? pattern_last(&results, line, 1) : NULL;
    if (!listed)
        return NULL;
    g_auto(GStrv) numbers = g_strsplit_set(listed, ",; ", -1);
    g_autoptr(GPtrArray) moves = moves_from(state);
    g_autoptr(GStrvBuilder) steps = g_strv_builder_new();
    for (char **number = numbers; *number; number++) {
        if (g_str_has_suffix(*number, "."))
            (*number)[strlen(*number) - 1] = '\0';
        for (guint i = 0; i < moves->len; i++)
            if (strcmp(((Move *)moves->pdata[i])->state, *number) == 0)
                g_strv_builder_add(steps, ((Move *)moves->pdata[i])->text);
    }
    return g_strv_builder_end(steps);
}

typedef struct {
    GRand *random;
    GString *text;
    GHashTable *known;   // state to its pruned moves, for all seeds
    const char *path[4]; // the winning steps, once found
} Solver;

// Pruning: no fractions and no negative numbers.
static GPtrArray *pruned_moves(Solver *solver, const char *state) {
    GPtrArray *moves = g_hash_table_lookup(solver->known, state);
    if (moves)
        return moves;
    moves = moves_from(state);
    for (guint i = moves->len; i-- > 0;)
        if (strpbrk(((Move *)moves->pdata[i])->state, "-/"))
            g_ptr_array_remove_index(moves, i);
    g_hash_table_insert(solver->known, g_strdup(state), moves);
    return moves;
}

static GPtrArray *some_moves(Solver *solver, const char *state, guint most) {
    const GPtrArray *all = pruned_moves(solver, state);
    GPtrArray *moves = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        g_ptr_array_insert(moves, g_rand_int_range(solver->random, 0, (int)i + 1), all->pdata[i]);
    g_ptr_array_set_size(moves, (int)MIN(moves->len, most));
    return moves;
}

// Returns whether it has reached 24.
static bool search_below(Solver *solver, const Move *first, guint number, guint tries) {
    g_autoptr(GPtrArray) seconds = some_moves(solver, first->state, tries);
    for (guint i = 0; i < seconds->len; i++) {
        const Move *second = seconds->pdata[i];
        const GPtrArray *thirds = pruned_moves(solver, second->state);
        g_string_append_printf(solver->text, "%u.%u. %s ->", number, i + 1, second->text);
        for (guint j = 0; j < thirds->len; j++) {
            const Move *third = thirds->pdata[j];
            g_string_append_printf(solver->text, "%s %s", j ? "," : "", third->state);
            if (strcmp(third->state, SOLVED) == 0) {
                memcpy(solver->path, (const char *[]){first->text, second->text, third->text, NULL},
                       sizeof solver->path);
                return true;
            }
        }
        g_string_append_c(solver->text, '\n');
    }
    return false;
}

// Returns how many first steps it went below to reach 24, or 0. A random search gives each first
// step one try, and starts again.
static guint search(Solver *solver, const char *start, TraceStyle style, guint most) {
    g_autoptr(GPtrArray) firsts = some_moves(solver, start, most);
    for (guint i = 0; style == TRACE_BFS && i < firsts->len; i++)
        g_string_append_printf(solver->text, "%u. %s\n", i + 1, ((Move *)firsts->pdata[i])->text);
    for (guint i = 0; i < firsts->len; i++) {
        const Move *first = firsts->pdata[i];
        if (style != TRACE_BFS)
            g_string_append_printf(solver->text, "%u. %s\n", i + 1, first->text);
        if (search_below(solver, first, i + 1, style == TRACE_RANDOM ? 1 : SECOND_STEPS))
            return i + 1;
    }
    return 0;
}

// Searches with one seed after another, until a search happens to be of the wanted length.
static char *game24_write_example(const char *start, TraceStyle style, TraceLength length) {
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(start));
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    Solver solver = {random, text, known};
    for (int round = 0; round < MOST_SEEDS; round++) {
        g_string_truncate(text, 0);
        if (search(&solver, start, style, widths[length].most) < widths[length].least)
            continue;
        g_autofree char *retraced = g_strjoinv("\n", (char **)solver.path);
        g_autofree char *answer = game24_compose(start, solver.path);
        return g_strdup_printf("%s\n\n%s\nAnswer: %s", text->str, retraced, answer);
    }
    return NULL;
}

const Rules game24_rules = {
    .name = "game24",
    .judge = judge,
    .start = start,
    .step = game24_move,
    .moves = game24_moves,
    .read_line = read_answer,
    .may_prove_right = true,
    .compose = game24_compose,
    .can_be_solved = can_be_solved,
    .generate_problem = generate_problem,
    .trace = {.write_example = game24_write_example,
              .count_plain_dfs = game24_count_plain_dfs,
              .implied_steps = game24_implied_steps,
              .names_moves_by_state = true,
              .goal = SOLVED,
              .has_only_last_moves = is_pair,
              .nearest_end = nearest_end},
};
