// A date becomes ISO 8601, which sorts as text and is what SQLite's functions read. A date of three
// numbers with the year last can be read two ways, unless it has points, which put the day first.
// One that starts with a year of two digits is read apart, since only a whole column can show that.
#include "kinds/sql/cell_date.h"

#include "base/pattern.h"
#include "base/text.h"
#include "kinds/sql/words.h"

#include <stdlib.h>
#include <string.h>

// In English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
static const char *const month_names[] = {
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
};

// From 1, by a name or at least three letters of one. 0 if no month or more than one starts so.
static int month_of(const char *name) {
    g_auto(GStrv) words = words_of_text(name);
    g_autofree char *spaced = g_strconcat(" ", *words, NULL);
    int found = 0;
    for (int i = 0; *words && i < (int)G_N_ELEMENTS(month_names); i++) {
        if (!g_str_has_prefix(month_names[i], *words) && !strstr(month_names[i], spaced))
            continue;
        if (found)
            return 0;
        found = i + 1;
    }
    return found;
}

static int number_at(const GMatchInfo *match, const char *group) {
    g_autofree char *digits = g_match_info_fetch_named(match, group);
    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 0;
}

static bool has_group(const GMatchInfo *match, const char *group) {
    g_autofree char *text = g_match_info_fetch_named(match, group);
    return text && *text;
}

// What follows the date in ISO 8601, or NULL if the text is no time.
static char *read_time(const char *text) {
    PATTERN(
        time,
        "(?i)\\A(?:T|,?\\s+(?:at\\s+)?)(?<hour>\\d\\d?)(?=:|\\s*[ap]\\.?m)(?::(?<minute>[0-5]\\d)"
        "(?::(?<second>[0-5]\\d)(?:[.,](?<fraction>\\d{1,9}))?)?)?\\s*(?:(?<half>[ap])\\.?m\\.?)?"
        "\\s*(?:Z|UTC|GMT|Uhr)?(?:(?<zone>[+-]\\d\\d):?(?<zone_minute>\\d\\d)?)?\\z");
    if (!*text)
        return g_strdup("");
    g_autoptr(GMatchInfo) match = pattern_search(&time, text);
    if (!g_match_info_matches(match))
        return NULL;
    g_autofree char *half = g_match_info_fetch_named(match, "half");
    g_autofree char *fraction = g_match_info_fetch_named(match, "fraction");
    g_autofree char *zone = g_match_info_fetch_named(match, "zone");
    int hour = number_at(match, "hour");
    bool has_half = half && *half;
    if (hour > (has_half ? 12 : 23))
        return NULL;
    if (has_half)
        hour = hour % 12 + (g_ascii_tolower(*half) == 'p' ? 12 : 0);
    GString *iso = g_string_new(NULL);
    g_string_printf(iso, " %02d:%02d:%02d", hour, number_at(match, "minute"),
                    number_at(match, "second"));
    if (number_at(match, "fraction"))
        g_string_append_printf(iso, ".%s", fraction);
    if (number_at(match, "zone") || number_at(match, "zone_minute"))
        g_string_append_printf(iso, "%s:%02d", zone, number_at(match, "zone_minute"));
    return g_string_free(iso, FALSE);
}

static void spell_date(char *value, int year, int month, int day, const char *time) {
    if (day <= 31 && g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
        g_snprintf(value, CELL_VALUE_BYTES, "%04d-%02d-%02d%s", year, month, day, time);
}

#define WEEKDAY "(?:(?i:mon|tue|wed|thu|fri|sat|sun)\\p{Ll}{0,6}\\.?,? )?"
#define MONTH "(?<name>\\p{L}{3,10})\\.?"
#define DAY "(?<day>\\d\\d?)(?i:st|nd|rd|th|er)?"
#define YEAR "(?<year>[12]\\d{3}|\\d\\d)"
#define LONG_YEAR "(?<year>[12]\\d{3})"
#define FORM(date) \
    { .source = "\\A" WEEKDAY date "(?<time>(?:[T,\\s].*)?)\\z" }

// Two digits of a year stand for 1950 to 2049. A month with no day stands for its first.
static void read_form(const GMatchInfo *match, CellReading *reading) {
    enum { FIRST_SHORT_YEAR = 50 };
    g_autofree char *rest = g_match_info_fetch_named(match, "time");
    g_autofree char *name = g_match_info_fetch_named(match, "name");
    g_autofree char *time = read_time(rest ? rest : "");
    if (!time)
        return;
    int year = number_at(match, "year");
    year += year >= 100 ? 0 : year >= FIRST_SHORT_YEAR ? 1900 : 2000;
    int month = name ? month_of(name) : number_at(match, "month");
    int day = has_group(match, "day") ? number_at(match, "day") : 1;
    spell_date(reading->value[DAY_FIRST], year, month, day, time);
    if (has_group(match, "either"))
        spell_date(reading->value[MONTH_FIRST], year, day, month, time);
    else
        spell_date(reading->value[MONTH_FIRST], year, month, day, time);
}

bool cell_read_date(const char *text, CellReading *reading) {
    enum { SHORTEST = 6, LONGEST = 60 };
    static Pattern forms[] = {
        FORM("(?<year>\\d{4})([-/.])(?<month>\\d\\d?)\\2(?<day>\\d\\d?)"),
        FORM("(?<day>\\d\\d?)(?<either>[-/])(?<month>\\d\\d?)\\k<either>" YEAR),
        FORM("(?<day>\\d\\d?)\\. ?(?<month>\\d\\d?)\\. ?" YEAR),
        FORM(MONTH "-" YEAR),
        FORM("(?<month>\\d\\d?)/" LONG_YEAR),
        FORM(DAY "\\.?(?:[-/ ]| of | de )?" MONTH "(?:[-/ ]|, | de )?" YEAR),
        FORM(MONTH "[-/ ]" DAY "(?:[-/ ]|, ?)" YEAR),
        FORM(LONG_YEAR "[-/ ]" MONTH "[-/ ]" DAY),
        FORM(LONG_YEAR "年(?<month>\\d\\d?)月(?<day>\\d\\d?)日"),
        FORM(MONTH "(?:[-/ ]|, | de )" LONG_YEAR),
    };
    *reading = (CellReading){0};
    size_t length = strlen(text);
    if (length < SHORTEST || length > LONGEST || !strpbrk(text, G_CSET_DIGITS))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GMatchInfo) match = pattern_search(&forms[i], text);
        if (g_match_info_matches(match))
            read_form(match, reading);
        if (*reading->value[DAY_FIRST] || *reading->value[MONTH_FIRST])
            return true;
    }
    return false;
}

// With dashes or points, a last number of one digit is more often from a code or a version.
bool cell_read_year_first(const char *text, CellReading *reading) {
    static Pattern form = FORM("(?<year>\\d\\d)(?<mark>[-/.]) ?(?<month>\\d\\d?)\\k<mark> ?"
                               "(?<day>\\d\\d|(?<=/)\\d)");
    *reading = (CellReading){0};
    g_autoptr(GMatchInfo) match = pattern_search(&form, text);
    if (g_match_info_matches(match))
        read_form(match, reading);
    return *reading->value[DAY_FIRST];
}
