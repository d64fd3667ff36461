// Runs a fuzz target on the files that it is given, with any compiler.
#include "support.h"

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        g_autofree char *bytes = NULL;
        gsize size = 0;
        if (!g_file_get_contents(argv[i], &bytes, &size, NULL))
            return 1;
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
    }
    return argc < 2;
}
