# shellcheck shell=sh
# Runs a check with GCC's coverage, and prints the Ochiai score of each line that a failing process
# ran. Each process counts as one test.
#
# GCC reads a file named `specs` in LIBRARY_PATH, so this needs nothing of the project's build.
# Every program gets an object that sends its counts to a folder of its own, and notes a failure.
watch=$(mktemp -d) || exit 1
trap 'rm -r "$watch"' EXIT
gcc -fPIC -DWATCH="\"$watch\"" -c -o "$watch/ending.o" -x c - <<'END' || exit 1
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void name_folder(int status, void *unused) {
    char folder[sizeof WATCH + 32];
    snprintf(folder, sizeof folder, "%s/%s.%d", WATCH, status ? "failed" : "passed", getpid());
    setenv("GCOV_PREFIX", folder, 1);
}

__attribute__((constructor)) static void watch(void) {
    on_exit(name_folder, NULL);
    signal(SIGABRT, exit);
    signal(SIGSEGV, exit);
    signal(SIGFPE, exit);
}
END
{
    gcc -dumpspecs
    printf '*self_spec:\n+ -fprofile-arcs -ftest-coverage -fprofile-abs-path\n\n'
    printf '*startfile:\n+ %%{!shared:%%{!r:%s/ending.o}}\n\n' "$watch"
} >"$watch/specs"

find . -type f \( -name '*.c' -o -name '*.cc' -o -name '*.cpp' -o -name '*.cxx' \) -exec touch {} +
CCACHE_DISABLE=1 LIBRARY_PATH="$watch${LIBRARY_PATH:+:$LIBRARY_PATH}" "$@" >/dev/null 2>&1

for process in "$watch"/failed.* $(find "$watch" -maxdepth 1 -name 'passed.*' | head -n 200); do
    echo "process $process"
    find "$process" -name '*.gcda' | while read -r counts; do
        built=${counts#"$process"}
        ln -s "${built%.gcda}.gcno" "${counts%.gcda}.gcno" && gcov --stdout "$counts"
    done
done 2>/dev/null | awk -v folder="$(pwd -P)/" '
    /^process / { has_failed = /\/failed\.[0-9]+$/; is_counted = 0; split("", seen) }
    sub(/^ +-: +0:Source:/, "") {
        path = $0
        while (sub(/\/\.\//, "/", path) || sub(/\/[^\/.][^\/]*\/\.\.\//, "/", path)) continue
        path = index(path, folder) == 1 ? substr(path, length(folder) + 1) : ""
    }
    path != "" && /^ *[0-9]+\*?: *[0-9]+:/ {
        split($0, parts, ":")
        line = (parts[2] + 0) " " path
        failures += has_failed && !is_counted++
        if (!seen[line]++) { ran[line]++; failed[line] += has_failed }
    }
    END {
        for (line in ran)
            if (failed[line])
                printf "reckon-line %.4f %s\n", failed[line] / sqrt(failures * ran[line]), line
    }' | LC_ALL=C sort -k2,2r -k4 -k3,3n | head -n "$RECKON_MOST_LINES"
