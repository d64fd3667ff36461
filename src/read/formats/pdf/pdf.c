#include "read/formats/pdf/pdf.h"

#include "base/pattern.h"
#include "base/text.h"
#include "read/formats/pdf/paragraphs.h"
#include "read/formats/pdf/running_lines.h"
#include "read/formats/pdf/scans.h"
#include "read/formats/pdf/word_boxes.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MOST_NAMED_RUNS = 10, QUOTED_CHARACTERS = 120 };

#define OCR_ADVICE "An OCR program such as ocrmypdf can add the text"

// Such as "pages 2-4, 9". `numbers` holds guint, in order.
static char *name_pages(const GArray *numbers) {
    const guint *all = (guint *)numbers->data;
    GString *text = g_string_new(numbers->len > 1 ? "pages " : "page ");
    guint first = 0;
    for (guint runs = 0, last; first < numbers->len && runs < MOST_NAMED_RUNS;
         first = last + 1, runs++) {
        for (last = first; last + 1 < numbers->len && all[last + 1] == all[last] + 1;)
            last++;
        g_string_append_printf(text, "%s%u", runs ? ", " : "", all[first]);
        if (last > first)
            g_string_append_printf(text, "-%u", all[last]);
    }
    if (first < numbers->len)
        g_string_append_printf(text, " and %u more", numbers->len - first);
    return g_string_free(text, FALSE);
}

// The first error among what pdftotext printed, or NULL. It goes on after most errors, and drops
// the text that they touch. A warning costs no text.
static char *first_error(const char *printed) {
    PATTERN(error, "(?m)^(?!\\w+ Warning).*\\S.*$");
    g_autofree char *line = pattern_first(&error, printed, 0);
    g_autofree char *excerpt = line ? text_excerpt(line, QUOTED_CHARACTERS) : NULL;
    return excerpt ? text_harmless(excerpt) : NULL;
}

static Conversion explain_failure(PopplerOutcome outcome, const GString *bytes, bool has_pages,
                                  const char *printed) {
    if (outcome == POPPLER_MISSING)
        return conversion_failed("is a PDF, and reading one needs the program pdftotext. Install "
                                 "the package poppler-utils");
    if (outcome == POPPLER_TOO_SLOW)
        return conversion_too_slow();
    if (outcome == POPPLER_TOO_LARGE)
        return conversion_too_large();
    if (!has_pages && memmem(bytes->str, bytes->len, "/Encrypt", strlen("/Encrypt")))
        return conversion_failed("is a PDF that is locked with a password. Save a copy without "
                                 "one, as by: qpdf --decrypt --password=PASSWORD FILE copy.pdf");
    g_autofree char *error = first_error(printed);
    return conversion_failed("is a damaged PDF, or one that pdftotext cannot read%s%s",
                             error ? ": " : "", error ? error : "");
}

// Empties the pages whose text is nonsense, and returns their numbers.
static GArray *drop_garbled_pages(const GPtrArray *pages) {
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < pages->len; i++) {
        PdfPage *page = pages->pdata[i];
        if (page->is_garbled) {
            g_array_append_val(numbers, page->number);
            g_ptr_array_set_size(page->phrases, 0);
            g_ptr_array_set_size(page->asides, 0);
        }
    }
    return numbers;
}

static char *describe_gaps(const GArray *scans, const GArray *garbled, const char *error) {
    g_autofree char *scanned_pages = scans->len ? name_pages(scans) : NULL;
    g_autofree char *garbled_pages = garbled->len ? name_pages(garbled) : NULL;
    if (error)
        return g_strdup_printf("is a damaged PDF, or needs fonts that are missing, so some of its "
                               "text may be lost. pdftotext says: %s",
                               error);
    if (garbled_pages)
        return g_strdup_printf("has fonts that give no letters on %s%s%s. " OCR_ADVICE,
                               garbled_pages, scanned_pages ? ", and no text on " : "",
                               scanned_pages ? scanned_pages : "");
    return scanned_pages ? g_strdup_printf("has pictures in place of text on %s, which may be "
                                           "scanned. " OCR_ADVICE,
                                           scanned_pages)
                         : NULL;
}

static Conversion convert_pages(const PopplerInput *input, const GPtrArray *pages,
                                const char *printed) {
    g_autofree char *error = first_error(printed);
    bool is_sure = !error;
    g_autoptr(GArray) scans = pdf_find_scans(input, pages, &is_sure);
    g_autoptr(GArray) garbled = drop_garbled_pages(pages);
    pdf_remove_running_lines(pages);
    Conversion conversion = pdf_pages_to_text(pages, input->deadline);
    if (!conversion.text)
        return conversion;
    conversion.may_change = !is_sure;
    bool has_only_stamps = scans->len == pages->len;
    if (!*conversion.text || has_only_stamps)
        g_clear_pointer(&conversion.text, g_free);
    if (conversion.text || error || garbled->len)
        conversion.fault = describe_gaps(scans, garbled, error);
    else
        conversion.fault = g_strdup(scans->len ? "is a scanned PDF: its pages are pictures with no "
                                                 "text. " OCR_ADVICE
                                               : "is a PDF whose pages are blank");
    return conversion;
}

Conversion pdf_convert(const GString *bytes) {
    PopplerInput input = {conversion_input(bytes), conversion_deadline()};
    if (input.descriptor < 0)
        return conversion_failed("cannot be held in memory: %s", g_strerror(errno));
    // Diagonal text is a watermark.
    const char *command[] = {"pdftotext", "-tsv",       "-nodiag", "-enc",
                             "UTF-8",     POPPLER_FILE, "-",       NULL};
    WordBoxReader *reader = word_box_reader_new();
    g_autofree char *printed = NULL;
    PopplerOutcome outcome = poppler_run(&input, command, word_box_reader_take, reader, &printed);
    g_autoptr(GPtrArray) pages = word_box_reader_finish(reader);
    Conversion conversion = outcome == POPPLER_DONE && pages->len
                                ? convert_pages(&input, pages, printed)
                                : explain_failure(outcome, bytes, pages->len, printed);
    close(input.descriptor);
    return conversion;
}
