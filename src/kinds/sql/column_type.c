// A column holds numbers, or dates, if every cell with a digit is one, and cells such as "TBD" are
// not most of it. Anything else stays text, and no cell is dropped to make a column fit a type.
//
// A cell such as "1,250" or "03/04/2024" is read as the rest of its column must be read. Failing
// that, the user's word decides, then the table's other columns, and for numbers what is usual in
// such a file. What is still open is a doubt, which matters only if an answer depends on it.
#include "kinds/sql/column_type.h"

#include "base/pattern.h"
#include "base/text.h"
#include "kinds/sql/words.h"

#include <string.h>

static bool is_twofold(const CellReading *reading) {
    return !g_str_equal(cell_value(reading, 0), cell_value(reading, 1));
}

static void keep_first(CellExample *example, const char *text, guint line) {
    enum { CHARACTERS = 40 };
    if (!example->text)
        *example = (CellExample){text_excerpt(text, CHARACTERS), line};
}

static void add_evidence(WayEvidence *evidence, const CellReading *reading, const char *text,
                         guint line) {
    evidence->count++;
    for (int way = 0; way < WAYS; way++)
        evidence->only[way] += !*reading->value[!way];
    if (is_twofold(reading))
        keep_first(&evidence->twofold, text, line);
}

static void add_number(ColumnProfile *profile, const CellReading *reading, const char *text) {
    enum { MOST_DIGITS = 18 };
    bool is_whole = true;
    for (int way = 0; way < WAYS; way++) {
        const char *value = cell_value(reading, way);
        bool has_fraction = strpbrk(value, ".e") || strlen(value + (*value == '-')) > MOST_DIGITS;
        profile->has_fraction[way] |= has_fraction;
        is_whole &= !has_fraction;
    }
    profile->whole += is_whole;
    profile->codes += reading->is_code;
    profile->has_leading_zero |= reading->is_code && *text == '0';
    profile->longest = MAX(profile->longest, (guint)strlen(text));
    profile->has_needless_zero |= is_twofold(reading) && g_str_has_suffix(text, "0");
    if (!*reading->unit)
        profile->bare += g_ascii_strtod(cell_value(reading, 0), NULL) != 0;
    else if (!*profile->first_unit.unit)
        profile->first_unit = *reading;
    else
        profile->has_other_unit |= !g_str_equal(reading->unit, profile->first_unit.unit);
}

// `usual` is what cell_read_date made of the text, which serves where a whole year comes first.
static void add_year_first(ColumnProfile *profile, const CellReading *usual, const char *text,
                           guint line) {
    if (profile->year_first.count + profile->words + 1 != profile->filled)
        return;
    CellReading reading = *usual;
    if (strspn(text, G_CSET_DIGITS) != strlen("2024")) {
        if (!cell_read_year_first(text, &reading))
            return;
        keep_first(&profile->short_year, text, line);
        profile->has_time |= strchr(cell_value(&reading, 0), ':') != NULL;
    }
    date_span_add(&profile->year_first, cell_value(&reading, 0));
    for (int way = 0; way < WAYS; way++)
        date_span_add(&profile->year_last[way], usual->value[way]);
}

// Once a column is plainly text, its other cells are only counted.
void column_profile_add(ColumnProfile *profile, ColumnSum *sum, const TableCell *cell, guint line) {
    enum { ENOUGH_TEXTS = 1000 };
    PATTERN(name, "\\A[\\p{L}\\d_/-]+\\z");
    g_autofree char *text = cell_trimmed(cell->text);
    if (cell_is_placeholder(text))
        return;
    if (!profile->filled++)
        profile->first_length = strlen(text);
    profile->lengths_differ |= strlen(text) != profile->first_length;
    profile->figures += g_ascii_isdigit(*text) != 0;
    if (profile->garbled.text && !profile->numbers.count && !profile->dates.count &&
        !profile->year_first.count && profile->filled > ENOUGH_TEXTS)
        return;
    CellReading reading;
    if (cell_read_stored_number(text, cell->type, &reading)) {
        add_evidence(&profile->numbers, &reading, text, line);
        add_number(profile, &reading, text);
        column_sum_add(sum, &reading);
    } else if (cell_read_date(text, &reading)) {
        add_evidence(&profile->dates, &reading, text, line);
        profile->has_time |= strchr(cell_value(&reading, 0), ':') != NULL;
        add_year_first(profile, &reading, text, line);
    } else if (*text == '#' ? g_str_has_suffix(text, "!") || !strpbrk(text, G_CSET_DIGITS)
                            : !strpbrk(text, G_CSET_DIGITS)) {
        profile->words++;
        keep_first(&profile->word, text, line);
    } else {
        profile->spaced += !profile->spaced && !pattern_matches(&name, text);
        keep_first(&profile->garbled, text, line);
        add_year_first(profile, &reading, text, line);
    }
}

void column_profile_clear(ColumnProfile *profile) {
    g_free(profile->numbers.twofold.text);
    g_free(profile->dates.twofold.text);
    g_free(profile->word.text);
    g_free(profile->garbled.text);
    g_free(profile->short_year.text);
}

// "555 123 456" and "1.10" look like numbers, and only the header says that they are none.
static bool is_named_as_code(const char *name) {
    g_auto(GStrv) words = words_of_name(name);
    guint count = g_strv_length(words);
    count -= count > 1 && text_has_word("no nr number code address", words[count - 1]);
    return count && text_has_word("zip zipcode postcode postal plz phone telephone telefon tel fax"
                                  " version sku isbn ean upc barcode iban ip",
                                  words[count - 1]);
}

static ColumnType type_of(const ColumnProfile *profile, const char *name) {
    guint numbers = profile->numbers.count;
    guint dates = profile->dates.count;
    if (profile->garbled.text || !numbers == !dates || numbers + dates < profile->words)
        return COLUMN_TEXT;
    if (profile->codes || is_named_as_code(name))
        return COLUMN_TEXT;
    return dates ? COLUMN_DATE : COLUMN_REAL;
}

static bool fits_year_first(const ColumnProfile *profile, const char *name) {
    guint dates = profile->year_first.count;
    return profile->short_year.text && dates + profile->words == profile->filled &&
           dates >= profile->words && !is_named_as_code(name);
}

// Where one column seems to start with the year, so may the table's others.
static bool seems_year_first(const ColumnProfile *profiles, char *const *names) {
    for (guint i = 0; names[i]; i++)
        if (fits_year_first(&profiles[i], names[i]) &&
            date_spans_favour_year_first(&profiles[i].year_first, profiles[i].year_last))
            return true;
    return false;
}

static void plan_year_first(ColumnPlan *plan, const ColumnProfile *profile, bool is_guess) {
    *plan = (ColumnPlan){COLUMN_DATE, .has_year_first = true};
    if (is_guess)
        plan->doubt =
            g_strdup_printf("has '%s' on line %u, and its dates seem to start with the year; give "
                            "--field notation=year-first, or else day-first or month-first",
                            profile->short_year.text, profile->short_year.line);
}

static int way_of(const guint only[WAYS]) {
    return !only[0] == !only[1] ? UNSETTLED : only[0] ? 0 : 1;
}

// A file with semicolons is from where the comma is the decimal mark, but it may be from
// Switzerland. Money seldom has three decimals, and "1.250" beside "950" is in no usual format.
static int usual_decimal_mark(const ColumnProfile *profile, char separator) {
    const CellReading *unit = &profile->first_unit;
    if (separator == ';')
        return UNSETTLED;
    if (strchr(profile->numbers.twofold.text, ','))
        return (unit->is_money && !unit->has_unit_first) || g_str_equal(unit->unit, "%")
                   ? UNSETTLED
                   : DECIMAL_POINT;
    return unit->is_money || (profile->whole && profile->has_needless_zero) ? UNSETTLED
                                                                            : DECIMAL_POINT;
}

// `in_table` counts the cells of that sort, in all columns, that can be read just one way.
static void settle_way(ColumnPlan *plan, const ColumnProfile *profile, const guint in_table[WAYS],
                       char separator, CellNotation notation) {
    bool is_date = plan->type == COLUMN_DATE;
    const WayEvidence *own = is_date ? &profile->dates : &profile->numbers;
    const CellExample *cell = &own->twofold;
    if (!cell->text)
        return;
    int ways[] = {way_of(own->only), is_date ? notation.date_order : notation.decimal_mark,
                  way_of(in_table)};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        if ((plan->way = ways[i]) != UNSETTLED)
            return;
    plan->way = is_date || in_table[0] ? UNSETTLED : usual_decimal_mark(profile, separator);
    if (plan->way == UNSETTLED) {
        plan->way = (!is_date && separator == ';') != notation.flips_guesses;
        plan->doubt = g_strdup_printf(
            is_date ? "has '%s' on line %u, and nothing shows whether the day or the month comes "
                      "first; give --field notation=day-first or month-first"
                    : "has '%s' on line %u, and nothing shows which is the decimal mark; give "
                      "--field notation=decimal-comma or decimal-point",
            cell->text, cell->line);
    } else if (separator != ',' && strchr(cell->text, ',') && !profile->first_unit.is_money) {
        plan->warning = g_strdup_printf(
            "has '%s' on line %u, which was read as thousands; if that is a decimal comma, give "
            "--field notation=decimal-comma",
            cell->text, cell->line);
    }
}

static void plan_number(ColumnPlan *plan, const ColumnProfile *profile) {
    const char *unit = profile->first_unit.unit;
    bool is_percentage = g_str_equal(unit, "%");
    plan->mixes_units = profile->has_other_unit || (is_percentage && profile->bare);
    if (!profile->has_fraction[plan->way] && !*unit)
        plan->type = COLUMN_INTEGER;
    if (plan->mixes_units) {
        plan->remark = g_strdup("in different units");
        plan->bar_reason = g_strdup_printf("has numbers in %s and numbers that are not", unit);
    } else if (*unit) {
        plan->remark =
            is_percentage ? g_strdup("a fraction: 0.25 is 25%") : g_strconcat("in ", unit, NULL);
    }
}

// SQLite would add up '1,200' as 1, and sort '9' after '10'.
static void plan_text(ColumnPlan *plan, const ColumnProfile *profile) {
    guint numbers = profile->numbers.count;
    guint dates = profile->dates.count;
    if (numbers && numbers + profile->words == profile->filled && numbers >= profile->words) {
        plan->code_width = profile->longest;
        plan->has_leading_zeros = profile->has_leading_zero;
        if (profile->whole == numbers && !profile->words && profile->codes)
            return;
    }
    const CellExample *cell = profile->garbled.text ? &profile->garbled
                              : profile->word.text  ? &profile->word
                                                    : NULL;
    plan->holds_only_words = profile->words && profile->words == profile->filled;
    if (!numbers && !dates && !profile->garbled.text)
        return;
    bool has_figures =
        2 * profile->figures >= profile->filled || (numbers && !profile->garbled.text);
    bool holds_names =
        !dates && profile->whole == numbers && profile->longest <= 6 && !profile->spaced;
    plan->bar = 2 * (numbers + dates) >= profile->filled && !holds_names && !plan->code_width
                    ? BARS_SORTING
                : has_figures && profile->lengths_differ && !plan->code_width ? BARS_COMPARING
                                                                              : BARS_ARITHMETIC;
    plan->bar_reason =
        cell ? g_strdup_printf("is text, since '%s' on line %u is no %s", cell->text, cell->line,
                               dates > numbers ? "date" : "number")
             : g_strdup(dates && numbers ? "is text, since it has both numbers and dates"
                                         : "is text, since it looks like a column of codes");
    if (plan->bar == BARS_SORTING)
        plan->warning = g_strdup(plan->bar_reason);
}

void column_plans_make(const ColumnProfile *profiles, char *const *names, char separator,
                       CellNotation notation, ColumnPlan *plans) {
    guint numbers_only[WAYS] = {0};
    guint dates_only[WAYS] = {0};
    bool guesses_year_first = notation.date_order == UNSETTLED && !notation.flips_guesses &&
                              seems_year_first(profiles, names);
    for (guint i = 0; names[i]; i++) {
        if ((notation.has_year_first || guesses_year_first) &&
            fits_year_first(&profiles[i], names[i])) {
            plan_year_first(&plans[i], &profiles[i], !notation.has_year_first);
            continue;
        }
        plans[i] = (ColumnPlan){type_of(&profiles[i], names[i])};
        for (int way = 0; plans[i].type != COLUMN_TEXT && way < WAYS; way++) {
            numbers_only[way] += profiles[i].numbers.only[way];
            dates_only[way] += profiles[i].dates.only[way];
        }
    }
    for (guint i = 0; names[i]; i++) {
        ColumnPlan *plan = &plans[i];
        const ColumnProfile *profile = &profiles[i];
        if (plan->type == COLUMN_TEXT) {
            plan_text(plan, profile);
            continue;
        }
        bool is_date = plan->type == COLUMN_DATE;
        if (!plan->has_year_first)
            settle_way(plan, profile, is_date ? dates_only : numbers_only, separator, notation);
        if (is_date)
            plan->remark = g_strdup(profile->has_time ? "a date and time" : "a date");
        else
            plan_number(plan, profile);
        plan->has_notes = profile->words || plan->mixes_units;
        g_autofree char *earlier = profile->words ? g_steal_pointer(&plan->warning) : NULL;
        if (profile->words)
            plan->warning = g_strdup_printf(
                "%s%shas %u cell%s with no %s, such as '%s' on line %u, taken as empty",
                earlier ? earlier : "", earlier ? ". It also " : "", profile->words,
                text_plural(profile->words), is_date ? "date" : "number", profile->word.text,
                profile->word.line);
    }
}

void column_plan_clear(ColumnPlan *plan) {
    g_free(plan->remark);
    g_free(plan->warning);
    g_free(plan->doubt);
    g_free(plan->bar_reason);
}

// People keep a code's zeros from Excel by writing ="007".
char *column_plan_convert(const ColumnPlan *plan, const TableCell *cell, char **note) {
    g_autofree char *text = cell_trimmed(cell->text);
    *note = NULL;
    if (plan->type == COLUMN_TEXT) {
        size_t length = strlen(text);
        if (length > 3 && g_str_has_prefix(text, "=\"") &&
            strchr(text + 2, '"') == text + length - 1)
            return g_strndup(text + 2, length - 3);
        return cell_is_absent(text) ? NULL : g_steal_pointer(&text);
    }
    CellReading reading;
    if (plan->has_year_first && cell_read_year_first(text, &reading))
        return g_strdup(cell_value(&reading, 0));
    if (plan->type == COLUMN_DATE ? cell_read_date(text, &reading)
                                  : cell_read_stored_number(text, cell->type, &reading)) {
        *note = plan->mixes_units && *reading.unit ? g_strdup(reading.unit) : NULL;
        return g_strdup(cell_value(&reading, plan->way));
    }
    *note = cell_is_placeholder(text) ? NULL : g_steal_pointer(&text);
    return NULL;
}
