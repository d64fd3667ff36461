// Mini crosswords. A state has a line for each slot: "h1. SC___: A smell". The rules know no words.
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "papers/papers.h"

#include <math.h>
#include <string.h>

// The board is 5 by 5. Slots 0 to 4 are the rows h1 to h5, and 5 to 9 the columns v1 to v5.
enum { SIDE = 5, SLOTS = 2 * SIDE, CELLS = SIDE * SIDE, EMPTY = '_' };

typedef struct {
    char cells[CELLS]; // capital letters and EMPTY, row by row
} Grid;

typedef struct {
    char text[SIDE + 1];
} Word;

static Grid board_empty(void) {
    Grid board;
    memset(board.cells, EMPTY, CELLS);
    return board;
}

static int slot_cell(int slot, int position) {
    return slot < SIDE ? slot * SIDE + position : position * SIDE + slot - SIDE;
}

static Word slot_name(int slot) {
    return (Word){{slot < SIDE ? 'h' : 'v', (char)('1' + slot % SIDE)}};
}

// From "h1" and the like, in any case.
static int slot_from_name(const char *name) {
    return (g_ascii_tolower(name[0]) == 'v' ? SIDE : 0) + name[1] - '1';
}

static Word board_word(const Grid *board, int slot) {
    Word word = {0};
    for (int i = 0; i < SIDE; i++)
        word.text[i] = board->cells[slot_cell(slot, i)];
    return word;
}

static void board_place(Grid *board, int slot, const char *word) {
    for (int i = 0; i < SIDE && *word; word++)
        if (g_ascii_isalpha(*word) || *word == EMPTY)
            board->cells[slot_cell(slot, i++)] = g_ascii_toupper(*word);
}

static int count_letters(const char *cells, int count) {
    int letters = 0;
    for (int i = 0; i < count; i++)
        letters += cells[i] != EMPTY;
    return letters;
}

static int board_letters(const Grid *board) {
    return count_letters(board->cells, CELLS);
}

static int word_letters(const Word *word) {
    return count_letters(word->text, SIDE);
}

// Of a run of more than five rows, the last five count.
static bool read_rows(char **lines, Grid *board) {
    PATTERN(
        row,
        "^[\\s|*\\[\"']*(?:[A-Za-z_](?:[ ,|\"']+[A-Za-z_]){2,11}_?|[A-Z_]{3,9}|[A-Za-z_]{5})[\\s|*\\]\"',]*$");
    PATTERN(rule, "^[-+|: ]*$");
    const char *rows[SIDE] = {0};
    int count = 0;
    for (guint i = g_strv_length(lines); i-- > 0 && count < SIDE;) {
        if (pattern_matches(&row, lines[i]))
            rows[count++] = lines[i];
        else if (!pattern_matches(&rule, lines[i]))
            count = 0;
    }
    for (int i = 0; i < SIDE && count == SIDE; i++)
        board_place(board, i, rows[SIDE - 1 - i]);
    return count == SIDE;
}

static bool read_slots(char **lines, Grid *board) {
    PATTERN(entry, "^\\W*([hvHV][1-5])\\b(?:.*:)?[^\\w\\n]*([A-Za-z]{5})\\W*$");
    bool found = false;
    for (const char *direction = "vh"; *direction; direction++) {
        for (char **line = lines; *line; line++) {
            g_autofree char *name = pattern_first(&entry, *line, 1);
            if (!name || g_ascii_tolower(*name) != *direction)
                continue;
            g_autofree char *word = pattern_first(&entry, *line, 2);
            board_place(board, slot_from_name(name), word);
            found = true;
        }
    }
    return found;
}

// One line that holds every cell, as in a label or a JSON list.
static bool read_cells(const char *text, Grid *board) {
    PATTERN(cells, "^\\W*(?:(?:[A-Za-z_]\\W+){24}[A-Za-z_]|(?:[A-Za-z_]{5}\\W*){5})\\W*$");
    if (strlen(text) > (size_t)CELLS * CELLS || !pattern_matches(&cells, text))
        return false;
    for (int i = 0; *text; text++)
        if (g_ascii_isalpha(*text) || *text == EMPTY)
            board->cells[i++] = g_ascii_toupper(*text);
    return true;
}

// The last grid in a text: rows of letters, or else words by slot. Rows are cut or padded to fit.
static bool board_read(const char *text, Grid *board) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    *board = board_empty();
    return read_rows(lines, board) || read_cells(text, board) || read_slots(lines, board);
}

// Five lines such as "S C E N T".
static char *board_write(const Grid *board) {
    char *text = g_malloc((gsize)2 * CELLS);
    char *at = text;
    for (int i = 0; i < CELLS; i++) {
        *at++ = board->cells[i];
        *at++ = i % SIDE == SIDE - 1 ? '\n' : ' ';
    }
    at[-1] = '\0';
    return text;
}

enum { PATTERN_COLUMN = 4, LEAST_JUDGED_LETTERS = 2, ENOUGH_WORDS = 8, MOST_SUGGESTIONS = 200 };

static GPtrArray *read_clues(const char *input) {
    PATTERN(heading, "(?i)^\\W*(?:across|down|horizontal|vertical|clues|input)\\W*$");
    g_autoptr(json_t) list = json_loads(input, 0, NULL);
    g_auto(GStrv) lines = json_is_array(list) ? NULL : g_strsplit(input, "\n", -1);
    GPtrArray *clues = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; lines ? lines[i] != NULL : i < json_array_size(list); i++) {
        const char *clue = lines ? lines[i] : json_string_value(json_array_get(list, i));
        if (!text_is_blank(clue) && !(lines && pattern_matches(&heading, clue)))
            g_ptr_array_add(clues, text_squeezed(clue));
    }
    return clues;
}

static bool tidy(const RulesInput *problem, GError **error) {
    PATTERN(label, "^(?:([hvHV][1-5])\\b[.:)]?|\\d{1,2}[.)] ) *");
    g_autoptr(GPtrArray) clues = read_clues(rules_input_field(problem, 0));
    if (clues->len != SLOTS)
        return fail(
            error, ERROR_USAGE,
            "a crossword has 10 clues, 5 across and then 5 down, one a line or as a JSON list; this has %u",
            clues->len);
    g_auto(GStrv) lines = g_new0(char *, SLOTS + 1);
    bool repeats = false;
    for (int i = 0; i < SLOTS; i++) {
        g_autofree char *name = pattern_first(&label, clues->pdata[i], 1);
        int slot = name && *name ? slot_from_name(name) : i;
        pattern_replace(&label, (char **)&clues->pdata[i], "");
        repeats |= lines[slot] != NULL;
        while (lines[slot])
            slot = (slot + 1) % SLOTS;
        lines[slot] = g_strconcat(slot_name(slot).text, ". ", clues->pdata[i], NULL);
    }
    if (repeats)
        return fail(error, ERROR_USAGE, "the clues must be for h1 to h5 and v1 to v5, once each");
    rules_input_set_field(problem, 0, g_strjoinv("\n", lines));
    return true;
}

static char *start(const char *input, GError **error) {
    PATTERN(label, "(?m)^([hv][1-5]\\. )");
    char *state = g_strdup(input);
    pattern_replace(&label, &state, "\\1_____: ");
    return state;
}

static char *pattern_of(const char *state, int slot) {
    for (; slot > 0; slot--)
        state = strchr(state, '\n') + 1;
    return (char *)state + PATTERN_COLUMN;
}

static Grid board_of(const char *state) {
    Grid board = board_empty();
    for (int row = 0; row < SIDE; row++)
        board_place(&board, row, pattern_of(state, row));
    return board;
}

static char *answer_so_far(const char *state) {
    Grid board = board_of(state);
    return board_write(&board);
}

static double read_confidence(const char *line) {
    PATTERN(level, "(?i)\\b(certain|high|medium|low)\\b");
    static const char *const levels[] = {"certain", "high", "medium", "low", NULL};
    static const double weights[] = {1, 0.5, 0.2, 0.1};
    g_autofree char *word = pattern_last(&level, line, 1);
    return weights[text_index(word ? word : "low", levels)];
}

static char *why_it_does_not_fit(const RulesInput *problem, const Word *held, const char *word) {
    if (strlen(word) != SIDE)
        return g_strdup_printf("%s has %zu letters", word, strlen(word));
    for (int i = 0; i < SIDE && !problem->may_overwrite; i++)
        if (held->text[i] != EMPTY && held->text[i] != word[i])
            return g_strdup_printf("%s does not fit %s", word, held->text);
    return NULL;
}

static Move place(const RulesInput *problem, const char *state, int slot, const char *word) {
    Grid board = board_of(state);
    Word held = board_word(&board, slot);
    if (strcmp(held.text, word) == 0)
        return (Move){.kind = MOVE_NONE};
    Move move = {.text = g_strconcat(slot_name(slot).text, ". ", word, NULL),
                 .reason = why_it_does_not_fit(problem, &held, word)};
    move.kind = move.reason ? MOVE_ILLEGAL : MOVE_LEGAL;
    if (move.reason) {
        move.failure = "wrong_placement";
        return move;
    }
    board_place(&board, slot, word);
    move.state = g_strdup(state);
    for (int i = 0; i < SLOTS; i++)
        memcpy(pattern_of(move.state, i), board_word(&board, i).text, SIDE);
    move.last = board_letters(&board) == CELLS;
    move.answer = move.last ? board_write(&board) : NULL;
    return move;
}

// "v2 reads C____" takes no step, but it can be wrong.
static Move check_reading(const char *state, int slot, const char *claim) {
    Grid claimed = board_empty();
    board_place(&claimed, 0, claim);
    const char *held = pattern_of(state, slot);
    if (memcmp(claimed.cells, held, SIDE) == 0)
        return (Move){.kind = MOVE_NONE};
    return (Move){.kind = MOVE_ILLEGAL,
                  .failure = "misread_pattern",
                  .reason = g_strdup_printf("%s reads %.5s", slot_name(slot).text, held)};
}

static Move move(const RulesInput *problem, const char *state, const char *line) {
    PATTERN(reading,
            "(?i)\\b([hv][1-5])\\b:? (?:reads|pattern(?: is)?):? ((?:[a-z_] ?){4}[a-z_])\\b");
    PATTERN(
        placement,
        "(?i)\\b([hv][1-5])\\b(?:\\. [^:\\n]*:|[.:)=]| -| =)? *[\"']?([a-z]{2,12}|(?:[a-z] ){4}[a-z])[\"']?"
        "(?: *[(\\[].*| *[-–,:] *(?:confidence:? )?(?:certain|high|medium|low)\\b.*|\\.)? *$");
    PATTERN(space, " ");
    enum { LONGEST_LINE = 1000 };
    Pattern *shape = pattern_matches(&reading, line) ? &reading : &placement;
    g_autofree char *name = strlen(line) > LONGEST_LINE ? NULL : pattern_first(shape, line, 1);
    if (!name)
        return (Move){.kind = MOVE_NONE};
    g_autofree char *letters = pattern_first(shape, line, 2);
    if (shape == &reading)
        return check_reading(state, slot_from_name(name), letters);
    pattern_replace(&space, &letters, "");
    g_autofree char *word = g_ascii_strup(letters, -1);
    Move placed = place(problem, state, slot_from_name(name), word);
    placed.confidence = read_confidence(line);
    return placed;
}

static GStrv aspects(const char *state) {
    Grid board = board_of(state);
    g_autoptr(GStrvBuilder) slots = g_strv_builder_new();
    for (int slot = 0; slot < SLOTS; slot++) {
        Word word = board_word(&board, slot);
        const char *line = pattern_of(state, slot);
        g_autofree char *text = g_strndup(line, strcspn(line, "\n"));
        if (word_letters(&word) >= LEAST_JUDGED_LETTERS)
            g_strv_builder_add(slots, text);
    }
    return g_strv_builder_end(slots);
}

static char *read_text(const char *text, bool is_marked) {
    Grid board;
    return board_read(text, &board) ? board_write(&board) : NULL;
}

static RulesVerdict judge(const RulesInput *problem, const char *answer) {
    Grid board;
    board_read(answer, &board);
    int empty = CELLS - board_letters(&board);
    if (!empty)
        return (RulesVerdict){RULES_NO_ERROR_FOUND, NAN};
    return (RulesVerdict){RULES_WRONG, -empty,
                          g_strdup_printf("%d of the 25 cells are empty", empty)};
}

static Grade grade(const RulesInput *problem, const char *answer, const char *label,
                   GError **error) {
    Grid right;
    Grid given = board_empty();
    if (!label)
        return (Grade){GRADE_NONE};
    if (!board_read(label, &right) || board_letters(&right) != CELLS) {
        fail(error, ERROR_USAGE, "a crossword's label is its 25 letters, row by row");
        return (Grade){GRADE_NONE};
    }
    if (answer)
        board_read(answer, &given);
    int letters = 0;
    int words = 0;
    for (int i = 0; i < CELLS; i++)
        letters += given.cells[i] == right.cells[i];
    for (int slot = 0; slot < SLOTS; slot++)
        words += strcmp(board_word(&given, slot).text, board_word(&right, slot).text) == 0;
    return (Grade){letters == CELLS ? GRADE_CORRECT : GRADE_WRONG,
                   {{"letters", (double)letters / CELLS},
                    {"words", (double)words / SLOTS},
                    {"games", letters == CELLS, true}}};
}

static bool can_be_solved(const char *state, const char *label) {
    Grid right;
    Grid board = board_of(state);
    bool agrees = label && board_read(label, &right);
    for (int i = 0; agrees && i < CELLS; i++)
        agrees = board.cells[i] == EMPTY || board.cells[i] == right.cells[i];
    return agrees;
}

typedef struct {
    int slot;
    Word word;
} Suggestion;

static GArray *read_suggestions(char *const *lines) {
    PATTERN(name, "\\b[hvHV][1-5]\\b");
    PATTERN(lead, "^.*?\\b[hvHV][1-5]\\b(?:.*:)?");
    GArray *suggestions = g_array_new(FALSE, FALSE, sizeof(Suggestion));
    for (; *lines && suggestions->len < MOST_SUGGESTIONS; lines++) {
        g_autofree char *slot = pattern_first(&name, *lines, 0);
        if (!slot)
            continue;
        g_autofree char *listed = g_ascii_strup(*lines, -1);
        pattern_replace(&lead, &listed, "");
        g_auto(GStrv) words = g_strsplit_set(listed, " ,;.()[]\"'", MOST_SUGGESTIONS);
        for (char **word = words; *word; word++) {
            if (strlen(*word) != SIDE || strspn(*word, G_CSET_A_2_Z) != SIDE)
                continue;
            Suggestion suggestion = {slot_from_name(slot)};
            memcpy(suggestion.word.text, *word, SIDE);
            g_array_append_val(suggestions, suggestion);
        }
    }
    return suggestions;
}

// How many of the slots that cross it have a suggestion that shares its letter.
static int count_agreeing(const GArray *suggestions, const Suggestion *own) {
    unsigned agreeing = 0;
    for (guint i = 0; i < suggestions->len; i++) {
        const Suggestion *other = &g_array_index(suggestions, Suggestion, i);
        if (other->slot / SIDE != own->slot / SIDE &&
            other->word.text[own->slot % SIDE] == own->word.text[other->slot % SIDE])
            agreeing |= 1U << other->slot;
    }
    return __builtin_popcount(agreeing);
}

static char *choose_opening(const RulesInput *problem, char *const *lines) {
    g_autoptr(GArray) suggestions = read_suggestions(lines);
    const Suggestion *best = NULL;
    int most = -1;
    for (guint i = 0; i < suggestions->len; i++) {
        const Suggestion *suggestion = &g_array_index(suggestions, Suggestion, i);
        int agreeing = count_agreeing(suggestions, suggestion);
        if (agreeing > most) {
            most = agreeing;
            best = suggestion;
        }
    }
    return best ? g_strconcat(slot_name(best->slot).text, ". ", best->word.text, NULL) : NULL;
}

static bool is_too_early_to_answer(const char *state) {
    Grid board = board_of(state);
    int complete = 0;
    for (int slot = 0; slot < SLOTS; slot++)
        complete += !strchr(board_word(&board, slot).text, EMPTY);
    return complete < ENOUGH_WORDS;
}

const Rules crossword_rules = {
    .name = "crossword",
    .judge = judge,
    .start = start,
    .step = move,
    .tidy = tidy,
    .read_text = read_text,
    .grade = grade,
    .answer_so_far = answer_so_far,
    .aspects = aspects,
    .most_aspects = SLOTS,
    .weighs_steps = true,
    .can_be_solved = can_be_solved,
    .trace = {.choose_opening = choose_opening, .is_too_early_to_answer = is_too_early_to_answer},
};
