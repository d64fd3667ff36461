// Tables as people save them, and the rows that Reckon writes.
#include "harness.h"

#include "read/table/cell_values.h"
#include "read/table/table_reader.h"
#include "read/table/table_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

// The unique names and the rows, with / between cells. An error's message ends it.
static char *shown(TableReader *table, GError **error) {
    g_autofree char *names = table ? g_strjoinv("/", table_header(table)->unique_names) : NULL;
    GString *text = g_string_new(names);
    for (const TableRecord *row; table && (row = table_next(table, error));)
        for (guint i = 0; i < table_header(table)->width; i++)
            g_string_append_printf(text, "%s%s", i ? "/" : "\n", table_record_cell(row, i)->text);
    if (*error)
        g_string_append_printf(text, "\n! %s", (*error)->message);
    return g_string_free(text, FALSE);
}

static void assert_read_as(const char *text, const char *expected) {
    g_autoptr(GError) error = NULL;
    g_autoptr(TextStream) stream = text_stream_of_text(text, "t.csv");
    g_autoptr(TableReader) table = table_open_text(stream, &(TableOptions){0}, &error);
    g_autofree char *found = shown(table, &error);
    assert_string_equal(found, expected);
}

static void the_separator_is_found(void **state) {
    assert_read_as("a,b\r\n1, x \r\n\"2\n3\",5\" nail", "a/b\n1/ x \n2\n3/5\" nail");
    assert_read_as("\ufeffname;sum\rA;1,50\rB;2,5\r", "name/sum\nA/1,50\nB/2,5");
    assert_read_as("name;sum, net\nA;1,50\n", "name/sum, net\nA/1,50");
    assert_read_as("a\tb\n\"x\" y\tone, two\n", "a/b\n\"x\" y/one, two");
    assert_read_as("a|b\n1|2\n", "a/b\n1/2");
    assert_read_as("sep=;\na,b;c\n1,2;3\n", "a,b/c\n1,2/3");
    assert_read_as("a, b\n1, \"x, y\"\n", "a/b\n1/x, y");
    assert_read_as("text\nHi, there\nWell, no\n\"\"\n\nBye", "text\nHi, there\nWell, no\n\nBye");
    assert_read_as("\n \n", "");
}

static void the_header_is_found(void **state) {
    assert_read_as("Sales, by town\n\ntown,year,sum\nA,1,2\n,,\n\nB,3,4\n",
                   "town/year/sum\nA/1/2\nB/3/4");
    assert_read_as("Sales;;\nMade:;1.3.2024;\n;;\na;b;c\n1;2;3\na;b;c\n4;5\n",
                   "a/b/c\n1/2/3\n4/5/");
    assert_read_as("Tickets\nid,text\n1,x\n", "id/text\n1/x");
    assert_read_as("Tickets\n\ntext\nfirst\n", "text\nfirst");
    assert_read_as("Tickets, March\nid,text\n1,x\n", "id/text\n1/x");
    assert_read_as("Acme;Tickets;\nid;text;kind\n1;x;y\n", "id/text/kind\n1/x/y");
    assert_read_as(",a,b\r\r\n0,x,y\r\r\n1,z,w\r\r\n", "column_1/a/b\n0/x/y\n1/z/w");
    assert_read_as(",text\n0,x\n", "column_1/text\n0/x");
    assert_read_as("town,2023,2024\nA,1,2\n", "town/2023/2024\nA/1/2");
    assert_read_as("a,,A,a_2\nw,x,y,z\n", "a/column_2/A_3/a_2\nw/x/y/z");
}

static void a_bad_row_is_named(void **state) {
    assert_read_as("a,b\n1,2\n\n\"3,4\n",
                   "a/b\n1/2\n! t.csv:4: a quoted cell in this row has no end, or a quote in it is "
                   "not doubled");
    assert_read_as("a,b\n1,2\n3,4,5\n6,7\n",
                   "a/b\n1/2\n! t.csv:3: this row has 3 cells and the header 2; put quotes around "
                   "a cell that holds the separator");
}

static void no_character_or_line_end_is_cut_between_blocks(void **state) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 70000; i++)
        g_string_append(text, "é😀x\r\n");
    g_autoptr(TextStream) stream = text_stream_of_text(text->str, "t");
    g_autoptr(GString) line = g_string_new(NULL);
    guint count = 0;
    for (guint number; (number = text_stream_next_line(stream, line, NULL));) {
        assert_int_equal(number, ++count);
        assert_string_equal(line->str, "é😀x");
    }
    assert_int_equal(count, 70000);
}

static Workbook *workbook_of(const char *properties, const char *rows, GError **error) {
    g_autofree char *book = g_strconcat("<workbook xmlns:r='r'>", properties,
                                        "<sheet name='Old' state='hidden' r:id='h'/>"
                                        "<sheet name='Data' r:id='d'/></workbook>",
                                        NULL);
    const char *parts[][2] = {
        {"xl/workbook.xml", book},
        {"xl/_rels/workbook.xml.rels",
         "<R><Relationship Id='d' Type='x/worksheet' Target='/xl/s.xml'/>"
         "<Relationship Id='h' Type='x/worksheet' Target='s.xml'/>"
         "<Relationship Id='t' Type='x/sharedStrings' Target='t.xml'/>"
         "<Relationship Id='y' Type='x/styles' Target='y.xml'/></R>"},
        {"xl/t.xml",
         "<sst><si><r><t>a</t></r><r><t>b_x000D_</t></r><rPh><t>no</t></rPh></si></sst>"},
        {"xl/y.xml", "<s><numFmts><numFmt numFmtId='164' formatCode='00000'/></numFmts><cellXfs>"
                     "<xf/><xf numFmtId='14'/><xf numFmtId='164'/></cellXfs></s>"},
        {"xl/s.xml", rows}};
    int descriptor = scratch_file_open(NULL);
    struct archive *archive = archive_write_new();
    archive_write_set_format_zip(archive);
    archive_write_open_fd(archive, descriptor);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, parts[i][0]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(archive, entry);
        archive_write_data(archive, parts[i][1], strlen(parts[i][1]));
        archive_entry_free(entry);
    }
    archive_write_free(archive);
    return workbook_open_descriptor(descriptor, "t.xlsx", error);
}

static void assert_sheet_read_as(const char *properties, const char *rows, const char *expected) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Workbook) workbook = workbook_of(properties, rows, &error);
    assert_int_equal(workbook->sheets->len, 1);
    g_autoptr(TableReader) table = table_open_workbook(workbook, &(TableOptions){0}, &error);
    g_autofree char *found = shown(table, &error);
    assert_string_equal(found, expected);
}

#define TEXT_CELL(at, text) "<c r='" at "' t='inlineStr'><is><t>" text "</t></is></c>"

static void a_sheet_gives_its_values(void **state) {
    const char *rows = "<x:w xmlns:x='x'><row r='1'>" TEXT_CELL(
        "A1",
        "Title") "</row>"
                 "<row r='3'>" TEXT_CELL("B3", "p") TEXT_CELL("C3", "q") TEXT_CELL(
                     "D3",
                     "r") "</row>"
                          "<x:row r='4'><c r='B4' t='s'><v>0</v></c><c s='1'><v>45352</v></c><c s='2'><v>501</v></c></x:row>"
                          "<row><c r='B5' t='b'><v>1</v></c><c r='D5'><f>1+0.1</f><v>1.1000000000000001</v></c></row></x:w>";
    assert_sheet_read_as("", rows, "p/q/r\nab\r/2024-03-01/00501\nTRUE//1.1");
    assert_sheet_read_as("<workbookPr date1904='1'/>", rows,
                         "p/q/r\nab\r/2028-03-02/00501\nTRUE//1.1");
    assert_sheet_read_as("", "<!DOCTYPE w [<!ENTITY a 'b'>]><w/>",
                         "\n! t.xlsx: the workbook is damaged or cut short; save it again");
    assert_sheet_read_as("", "<w><row><c t='s'><v>1</v></c></row></w>",
                         "\n! t.xlsx: the text of a cell in row 1 is missing");
}

static void a_format_tells_a_date_from_a_number(void **state) {
    assert_int_equal(number_format_read(164, "dd\\.mm\\.yyyy").type, CELL_DATE);
    assert_int_equal(number_format_read(164, "[$-409]m/d/yy h:mm AM/PM;@").type, CELL_DATE_TIME);
    assert_int_equal(number_format_read(164, "mm:ss").type, CELL_TIME);
    assert_true(number_format_read(164, "[h]:mm").is_duration);
    assert_int_equal(number_format_read(164, "#,##0.00 \"days\";[Red]-0").type, CELL_NUMBER);
    assert_int_equal(number_format_read(164, "General").type, CELL_NUMBER);
}

static void written_text_stays_text(void **state) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) cells = json_pack("[ssssin]", "=kept", "=1+1", "a;\"b\"", "-5", -7);
    table_append_row(text, TABLE_CSV, NULL, cells, 1);
    assert_string_equal(text->str, "=kept,'=1+1,\"a;\"\"b\"\"\",-5,-7,\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_separator_is_found),
        cmocka_unit_test(the_header_is_found),
        cmocka_unit_test(a_bad_row_is_named),
        cmocka_unit_test(no_character_or_line_end_is_cut_between_blocks),
        cmocka_unit_test(a_sheet_gives_its_values),
        cmocka_unit_test(a_format_tells_a_date_from_a_number),
        cmocka_unit_test(written_text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
