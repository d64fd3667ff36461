// Swapping day and year scatters the days of one month over thirty years. So the right reading is
// usually the one whose dates lie closer together, or do not reach into the future. A monthly or
// yearly series is the exception, and shows itself by keeping to the first or last day of a month.
// The year comes last in most files, so that reading stands unless something speaks against it.
#include "kinds/sql/date_span.h"

static guint number_at(const char *digits) {
    return (guint)g_ascii_strtoull(digits, NULL, 10);
}

void date_span_add(DateSpan *span, const char *date) {
    enum { MONTH_AT = 5, DAY_AT = 8 };
    if (!*date)
        return;
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_dmy(&day, (GDateDay)number_at(date + DAY_AT), (GDateMonth)number_at(date + MONTH_AT),
                   (GDateYear)number_at(date));
    guint32 julian = g_date_get_julian(&day);
    span->first = span->count++ ? MIN(span->first, julian) : julian;
    span->last = MAX(span->last, julian);
    span->month_edges += g_date_is_first_of_month(&day) || g_date_is_last_of_month(&day);
}

static guint32 days_of(const DateSpan *span) {
    return span->last - span->first;
}

static bool is_series(const DateSpan *span) {
    return days_of(span) && span->month_edges == span->count;
}

static bool reaches_far_ahead(const DateSpan *span) {
    enum { DAYS_AHEAD = 365 };
    GDate today;
    g_date_clear(&today, 1);
    g_date_set_time_t(&today, time(NULL));
    return span->last > g_date_get_julian(&today) + DAYS_AHEAD;
}

static bool is_likelier(const DateSpan *year_first, const DateSpan *year_last) {
    enum { TIMES_WIDER = 3, ENOUGH_DATES = 3 };
    if (2 * year_last->count < year_first->count)
        return year_first->count >= ENOUGH_DATES && days_of(year_first);
    if (is_series(year_first) != is_series(year_last))
        return is_series(year_first);
    if (reaches_far_ahead(year_last) && !reaches_far_ahead(year_first))
        return days_of(year_last) > days_of(year_first);
    return days_of(year_last) > TIMES_WIDER * days_of(year_first);
}

bool date_spans_favour_year_first(const DateSpan *year_first, const DateSpan year_last[WAYS]) {
    return is_likelier(year_first, &year_last[DAY_FIRST]) &&
           (year_last[MONTH_FIRST].count < year_first->count ||
            is_likelier(year_first, &year_last[MONTH_FIRST]));
}
