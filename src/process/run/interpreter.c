#include "process/run/interpreter.h"

#include "base/error.h"
#include "base/text.h"
#include "process/run/subprocess.h"

#include <pthread.h>

static char *interpreter; // for good

// The python3 on PATH may be a script that picks one, which is slow and reads much.
static void find_interpreter(void) {
    enum { SECONDS = 30 };
    Subprocess *asking = subprocess_new(
        (char *[]){"python3", "-Ic", "import sys; print(sys.executable)", NULL}, ".", "", SECONDS);
    static const atomic_bool never;
    SubprocessResult *result = subprocess_run(asking, &never, NULL);
    if (result && !result->status && g_path_is_absolute(result->output))
        interpreter = text_trimmed(result->output);
    subprocess_result_free(result);
    subprocess_free(asking);
}

const char *python_interpreter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_interpreter);
    return interpreter;
}

bool python_can_run(GError **error) {
    return python_interpreter() ||
           fail(error, ERROR_CHECK,
                "running Python needs a python3 on PATH; install one, or add its folder to PATH");
}
