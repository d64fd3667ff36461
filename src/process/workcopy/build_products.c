#include "process/workcopy/build_products.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

static bool has_ending(const char *path, const char *endings) {
    const char *ending = strrchr(path, '.');
    return ending && text_has_word(endings, ending);
}

static bool has_sibling(const char *path, const char *ending) {
    g_autofree char *replaced =
        g_strdup_printf("%.*s%s", (int)(strrchr(path, '.') - path), path, ending);
    return g_file_test(replaced, G_FILE_TEST_EXISTS);
}

static bool is_machine_code(const char *path) {
    char start[4];
    g_autoptr(FILE) file = fopen(path, "rbe");
    return file && fread(start, sizeof start, 1, file) && !memcmp(start, "\177ELF", sizeof start);
}

ProductKind product_kind(const char *path, const struct stat *status) {
    static const char records[] = ".ninja_log .ninja_deps CMakeCache.txt cmake_install.cmake "
                                  "CTestTestfile.cmake";
    if (!S_ISREG(status->st_mode))
        return PRODUCT_NONE;
    if (has_ending(path, ".o .lo"))
        return PRODUCT_OBJECT;
    if (text_has_word(records, strrchr(path, '/') + 1) ||
        (has_ending(path, ".d") && has_sibling(path, ".o")))
        return PRODUCT_RECORD;
    return has_ending(path, ".a .so .class .gch .rlib .rmeta") ||
                   (status->st_mode & S_IXUSR && is_machine_code(path))
               ? PRODUCT_LINKED
               : PRODUCT_NONE;
}

static bool holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool is_build_folder(const char *path) {
    return g_str_has_suffix(path, "/CMakeFiles") ||
           (holds(path, "CMakeCache.txt") && !holds(path, "CMakeLists.txt")) ||
           holds(path, "meson-private") || holds(path, ".rustc_info.json") ||
           holds(path, "maven-status");
}

bool object_has_header_list(const char *path) {
    return has_sibling(path, ".d");
}

bool is_header(const char *name) {
    return has_ending(name, ".h .hh .hpp .hxx .inc .inl .ipp .tpp .def");
}
