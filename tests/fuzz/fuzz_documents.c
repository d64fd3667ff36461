#include "support.h"

#include "read/documents/sentences.h"
#include "read/formats/html.h"
#include "read/formats/pdf/paragraphs.h"
#include "read/formats/pdf/running_lines.h"
#include "read/formats/pdf/word_boxes.h"

// The bytes are read as a web page, as what pdftotext prints, and as sentences.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) bytes = g_string_new_len((const char *)data, (gssize)size);
    g_auto(Conversion) page = html_convert(bytes);
    g_assert(!page.text != !page.fault);
    require_valid(page.text);

    WordBoxReader *reader = word_box_reader_new();
    word_box_reader_take(reader, bytes);
    g_autoptr(GPtrArray) pages = word_box_reader_finish(reader);
    pdf_remove_running_lines(pages);
    g_auto(Conversion) pdf = pdf_pages_to_text(pages, conversion_deadline());
    require_valid(pdf.text);

    g_autofree char *text = fuzz_text(data, size);
    for (gsize at = 0, length; text[at]; at += length) {
        length = sentences_first_length(text + at);
        g_assert(length > 0 && g_utf8_validate_len(text + at, length, NULL));
    }
    return 0;
}
