// ICU proposes boundaries by Unicode's rules (UAX #29). Those rules also break at every line's end,
// after "Dr." and inside an address such as "a?b=c", so each boundary is then checked here.
#include "read/documents/sentences.h"

#include "base/text.h"

#include <string.h>
#include <unicode/ubrk.h>
#include <unicode/uchar.h>

#define SPACE " \t\n"

// ICU is shown a window of the text, which doubles until it holds a boundary. The rules look ahead,
// so a boundary near the window's end is not trusted.
enum { FIRST_WINDOW = 1024, LOOKAHEAD = 128 };
enum { LONGEST_ABBREVIATION = 24 }; // in bytes

// None of them is also a common word or name.
static const char abbreviations[] =
    "Prof Profa Profs Rev Revd Hon Gen Col Maj Capt Cmdr Adm Gov Sen Rep Pres Supt Insp Messrs Esq "
    "Sra Srta Sres Sras Dra Dras Dres Dña Lic Ing Arq Ud Uds Vd Excmo Exmo Exma Eng Av Avda Ave "
    "Mme Mmes Mlle MM Ste Sig Sigg Dott Avv Geom Hr Hrn Frl Dipl Mag Dhr Mevr Ir Smt Adv "
    "Inc Corp Co Bros Dept Univ Assn Fig Figs Eq Eqs Sec Sect Chap Vol Vols Ref Refs Abs Abb Kap "
    "Feb Apr Aug Sep Sept Oct Nov Dec "
    "vs cf etc viz al ca approx fig eq vol pp resp incl excl bzw vgl ggf inkl evtl usw sog pág núm "
    "ул им проф др гг стр рис см тов акад डॉ प्रो";

static gunichar character_before(const char *at) {
    return g_utf8_get_char(g_utf8_prev_char(at));
}

static bool is_in_word(gunichar character) {
    return g_unichar_isalnum(character) || g_unichar_ismark(character);
}

static Abbreviation classify_word(const char *word) {
    glong length = g_utf8_strlen(word, -1);
    bool is_capitalised = g_unichar_isupper(g_utf8_get_char(word));
    bool has_no_vowel = !word[1 + strspn(word + 1, "bcdfghjklmnpqrstvwxz")]; // as Sr, Mrs and Ltd
    if (text_has_word(abbreviations, word) ||
        (is_capitalised &&
         (length == 1 || (length <= 4 && has_no_vowel && !strchr("AEIOU", *word)))))
        return ABBREVIATION_KNOWN;
    return is_capitalised && length <= 4 ? ABBREVIATION_POSSIBLE : ABBREVIATION_NONE;
}

Abbreviation abbreviation_before(const char *text, gsize end) {
    while (end && strchr(SPACE, text[end - 1]))
        end--;
    if (!end || text[end - 1] != '.')
        return ABBREVIATION_NONE;
    const char *stop = text + end - 1;
    const char *start = stop;
    while (start > text && stop - start <= LONGEST_ABBREVIATION &&
           is_in_word(character_before(start)))
        start = g_utf8_prev_char(start);
    if (start == stop || !g_unichar_isalpha(g_utf8_get_char(start)))
        return ABBREVIATION_NONE;
    if (g_utf8_next_char(start) == stop && start > text && start[-1] == '.') // as "e.g."
        return ABBREVIATION_KNOWN;
    g_autofree char *word = g_strndup(start, (gsize)(stop - start));
    return classify_word(word);
}

// As the "2." before an item or a heading.
static bool ends_a_label(const char *text, const char *stop) {
    const char *start = stop;
    while (start > text && stop - start < LONGEST_ABBREVIATION && strchr("0123456789.", start[-1]))
        start--;
    if (!g_ascii_isdigit(*start) || strspn(start, "0123456789") > 2 || stop[1] != ' ')
        return false;
    while (start > text && strchr(" \t#", start[-1]))
        start--;
    return start == text;
}

static bool may_follow_stop(gunichar character) {
    return g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT ||
           u_getIntPropertyValue((UChar32)character, UCHAR_SENTENCE_BREAK) == U_SB_CLOSE;
}

// Whether a sentence ends at a boundary that ICU has proposed. `previous` is the one before it.
static bool ends_sentence(const char *text, const char *previous, const char *boundary) {
    const char *stop = g_utf8_prev_char(boundary);
    while (stop > previous && may_follow_stop(g_utf8_get_char(stop)))
        stop = g_utf8_prev_char(stop);
    if (!u_hasBinaryProperty((UChar32)g_utf8_get_char(stop), UCHAR_S_TERM))
        return false;
    if ((guchar)*stop >= 0x80)
        return true;
    gunichar next = g_utf8_get_char(boundary);
    if (g_unichar_islower(next) ||
        !(g_unichar_isspace(character_before(boundary)) || g_unichar_iswide(next)))
        return false;
    return *stop != '.' ||
           (!ends_a_label(text, stop) &&
            abbreviation_before(text, (gsize)(stop - text) + 1) != ABBREVIATION_KNOWN);
}

static void close_iterator(void *iterator) {
    ubrk_close(iterator);
}

// Opening one takes far longer than finding a sentence, so each thread keeps its own.
static UBreakIterator *thread_iterator(void) {
    static GPrivate kept = G_PRIVATE_INIT(close_iterator);
    if (!g_private_get(&kept)) {
        UErrorCode status = U_ZERO_ERROR;
        g_private_set(&kept, ubrk_open(UBRK_SENTENCE, "", NULL, 0, &status));
        if (U_FAILURE(status))
            g_error("ICU has no rules for sentences: %s", u_errorName(status));
    }
    return g_private_get(&kept);
}

// The first sentence's end, if it is before `trusted`; else 0.
static gsize end_in_window(const char *text, gsize window, gsize trusted) {
    UBreakIterator *iterator = thread_iterator();
    UErrorCode status = U_ZERO_ERROR;
    UText view = UTEXT_INITIALIZER;
    ubrk_setUText(iterator, utext_openUTF8(&view, text, (int64_t)window, &status), &status);
    utext_close(&view);
    for (int32_t from = 0, end; (end = ubrk_next(iterator)) != UBRK_DONE && (gsize)end < trusted;
         from = end)
        if (ends_sentence(text, text + from, text + end))
            return (gsize)end;
    return 0;
}

gsize sentences_first_length(const char *text) {
    for (gsize size = FIRST_WINDOW;; size *= 2) {
        gsize window = strnlen(text, size);
        const char *blank_line = memmem(text, window, "\n\n", 2);
        bool is_whole = blank_line || window < size;
        window = blank_line ? (gsize)(blank_line - text) : window;
        gsize end = end_in_window(text, window, is_whole ? window : window - LOOKAHEAD);
        // With no space between sentences, the rules give the next one's opening bracket to this.
        while (end && g_unichar_type(character_before(text + end)) == G_UNICODE_OPEN_PUNCTUATION)
            end = (gsize)(g_utf8_prev_char(text + end) - text);
        if (end || is_whole) {
            end = end ? end : window;
            return end + strspn(text + end, SPACE);
        }
    }
}
