# shellcheck shell=sh
# Runs a check with Go's coverage, for the tests that match RECKON_FAILING and then for all. A line
# scores by the share of its runs that the failing tests made.
watch=$(mktemp -d) || exit 1
trap 'rm -r "$watch"' EXIT
flags="$GOFLAGS -covermode=count -coverpkg=./..."
GOFLAGS="$flags -coverprofile=$watch/failing -run=$RECKON_FAILING" "$@" >/dev/null 2>&1
GOFLAGS="$flags -coverprofile=$watch/all" "$@" >/dev/null 2>&1

# A profile's lines are like `module/a.go:3.14,5.2 1 7`: a block, its statements and its runs.
awk -v module="$(go list -m)/" '
    index($0, module) == 1 {
        block = substr($1, length(module) + 1)
        if (FILENAME ~ /failing$/) failing[block] += $3; else all[block] += $3
    }
    END {
        for (block in failing) {
            if (!failing[block]) continue
            score = all[block] > failing[block] ? sqrt(failing[block] / all[block]) : 1
            split(block, parts, ":")
            split(parts[2], ends, /[.,]/)
            for (line = ends[1] + 0; line <= ends[3] + 0; line++)
                printf "reckon-line %.4f %d %s\n", score, line, parts[1]
        }
    }' "$watch/failing" "$watch/all" | LC_ALL=C sort -k2,2r -k4 -k3,3n | head -n "$RECKON_MOST_LINES"
