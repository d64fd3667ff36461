// A page with no word is blank or a scan, so it is drawn small and looked at for ink. That also
// finds letters that are drawn as outlines. A scan may bear a stamp or a page number as real text,
// so a page with only a few words is one too if pictures cover much of it. A picture that several
// pages with text share is their background.
#include "read/formats/pdf/scans.h"

#include "read/formats/pdf/page.h"

#include <string.h>

enum { FEW_WORDS = 10, MOST_DRAWN_PICTURES = 10 };

// Shares of a page's area. A title page may have a picture nearly as large as a scan.
#define SCAN_COVER 0.25
#define TITLED_SCAN_COVER 0.5

typedef struct {
    guint page, object;
    double area; // in square points
} PdfPicture;

static bool has_few_words(const PdfPage *page) {
    return page->inner_words < FEW_WORDS;
}

// A PopplerReader for the lines of `pdfimages -list`.
static bool read_pictures(void *pictures, GString *output) {
    enum { PAGE, TYPE = 2, WIDTH, HEIGHT, OBJECT = 10, POINTS_IN_AN_INCH = 72 };
    enum { X_PPI_FROM_END = 4, Y_PPI_FROM_END = 3, FEWEST_WORDS = 15, MOST_PICTURES = 1000000 };
    char *line = output->str;
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        g_autoptr(GPtrArray) list = g_ptr_array_new();
        char *rest = NULL;
        for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
            g_ptr_array_add(list, word);
        char **words = (char **)list->pdata;
        if (list->len < FEWEST_WORDS || g_str_has_suffix(words[TYPE], "mask"))
            continue;
        double across = g_ascii_strtod(words[list->len - X_PPI_FROM_END], NULL);
        double down = g_ascii_strtod(words[list->len - Y_PPI_FROM_END], NULL);
        double pixels = g_ascii_strtod(words[WIDTH], NULL) * g_ascii_strtod(words[HEIGHT], NULL);
        PdfPicture picture = {(guint)g_ascii_strtoull(words[PAGE], NULL, 10),
                              (guint)g_ascii_strtoull(words[OBJECT], NULL, 10),
                              pixels * POINTS_IN_AN_INCH * POINTS_IN_AN_INCH /
                                  MAX(across * down, 0.01)};
        g_array_append_val(pictures, picture);
    }
    g_string_erase(output, 0, line - output->str);
    return ((GArray *)pictures)->len < MOST_PICTURES;
}

// The share of each page that its own pictures cover, or NULL if they cannot be listed.
static double *find_covers(const PopplerInput *input, const GPtrArray *pages) {
    g_autoptr(GArray) pictures = g_array_new(FALSE, FALSE, sizeof(PdfPicture));
    const char *command[] = {"pdfimages", "-list", POPPLER_FILE, NULL};
    if (poppler_run(input, command, read_pictures, pictures, NULL) != POPPLER_DONE)
        return NULL;
    g_autoptr(GHashTable) backgrounds = g_hash_table_new(NULL, NULL);
    double *covers = g_new0(double, pages->len);
    for (int is_measuring = 0; is_measuring < 2; is_measuring++) {
        for (guint i = 0; i < pictures->len; i++) {
            const PdfPicture *picture = &g_array_index(pictures, PdfPicture, i);
            if (picture->page < 1 || picture->page > pages->len)
                continue;
            const PdfPage *page = pages->pdata[picture->page - 1];
            void *object = GUINT_TO_POINTER(picture->object);
            if (!is_measuring && object && !has_few_words(page))
                g_hash_table_add(backgrounds, object);
            if (is_measuring && !g_hash_table_contains(backgrounds, object))
                covers[picture->page - 1] += picture->area / (page->width * page->height);
        }
    }
    return covers;
}

// A PopplerReader that counts the dark bytes of a grey picture. Its short header adds a few.
static bool count_ink(void *ink, GString *output) {
    enum { LIGHTEST_INK = 224 };
    for (gsize i = 0; i < output->len; i++)
        *(gsize *)ink += (guchar)output->str[i] < LIGHTEST_INK;
    g_string_truncate(output, 0);
    return true;
}

static bool has_ink(const PopplerInput *input, guint page, bool *is_sure) {
    enum { SPECKS = 60 }; // pixels
    g_autofree char *number = g_strdup_printf("%u", page);
    const char *command[] = {"pdftoppm", "-gray", "-scale-to", "600",        "-f",
                             number,     "-l",    number,      POPPLER_FILE, NULL};
    gsize ink = 0;
    bool is_drawn = g_get_monotonic_time() < input->deadline &&
                    poppler_run(input, command, count_ink, &ink, NULL) == POPPLER_DONE;
    *is_sure &= is_drawn;
    return !is_drawn || ink > SPECKS;
}

GArray *pdf_find_scans(const PopplerInput *input, const GPtrArray *pages, bool *is_sure) {
    GArray *scans = g_array_new(FALSE, FALSE, sizeof(guint));
    bool is_needed = false;
    for (guint i = 0; i < pages->len; i++)
        is_needed |= has_few_words(pages->pdata[i]);
    g_autofree double *covers = is_needed ? find_covers(input, pages) : NULL;
    *is_sure &= covers || !is_needed;
    for (guint i = 0; i < pages->len; i++) {
        const PdfPage *page = pages->pdata[i];
        if (!has_few_words(page))
            continue;
        bool is_covered =
            !covers || covers[i] >= (page->inner_words ? TITLED_SCAN_COVER : SCAN_COVER);
        // Drawing a scan is slow, and once there are many, a blank one among them changes nothing.
        bool is_drawn = !page->words && !(is_covered && scans->len >= MOST_DRAWN_PICTURES);
        if (is_drawn ? has_ink(input, page->number, is_sure) : is_covered)
            g_array_append_val(scans, page->number);
    }
    return scans;
}
