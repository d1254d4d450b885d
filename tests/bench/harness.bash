# Interleaved measurement and Markdown tables, for the sections of scripts/bench.

declare -A SAMPLES MEDIAN
TARGETS=()

calc() {
    awk "BEGIN { printf \"%.10g\", ($1) }"
}

# quantile FRACTION NUMBER...
quantile() {
    printf '%s\n' "${@:2}" | sort -g | awk -v fraction="$1" '
        { sorted[NR - 1] = $1 }
        END {
            at = fraction * (NR - 1); low = int(at)
            printf "%.10g", sorted[low] + (at - low) * (sorted[low + 1] - sorted[low])
        }'
}

# interleave SAMPLER VARIANT...: sets MEDIAN[VARIANT] from the first word that `SAMPLER VARIANT`
# prints. Each round starts one variant later, so that drift and order favour none.
interleave() {
    local sampler=$1 variants=("${@:2}") round i variant sample
    SAMPLES=() MEDIAN=()
    for ((round = 0; round < ROUNDS; round++)); do
        for i in "${!variants[@]}"; do
            variant=${variants[(i + round) % ${#variants[@]}]}
            sample=$("$sampler" "$variant")
            SAMPLES[$variant]+=" ${sample%% *}"
            rm -rf "$TRACE"
        done
    done
    for variant in "${variants[@]}"; do
        # shellcheck disable=SC2086 # a word for each sample
        MEDIAN[$variant]=$(quantile 0.5 ${SAMPLES[$variant]})
    done
}

# noise VARIANT: the interquartile range of its samples, as a percentage of their median.
noise() {
    # shellcheck disable=SC2086 # a word for each sample
    calc "100 * ($(quantile 0.75 ${SAMPLES[$1]}) - $(quantile 0.25 ${SAMPLES[$1]})) / ${MEDIAN[$1]}"
}

# percent_over VARIANT BASE
percent_over() {
    calc "100 * (${MEDIAN[$1]} / ${MEDIAN[$2]} - 1)"
}

row() {
    printf '| %s ' "$@"
    printf '|\n'
}

# table TITLE COLUMN...
table() {
    printf '\n%s\n\n' "$1"
    shift
    row "$@"
    row "${@/*/---}"
}

# target NAME VALUE LIMIT UNIT: held if the value is at most the limit.
target() {
    judge "$1" "$2" "at most $3$4" "$2 <= $3" "$4"
}

# judge NAME VALUE TARGET CONDITION UNIT
judge() {
    local verdict='**missed**'
    [[ $(calc "$4") == 0 ]] || verdict=held
    TARGETS+=("$(row "$1" "$(printf '%.2f' "$2")$5" "$3" "$verdict")")
}

# target_within_noise NAME VARIANT BASE PERCENT: at most that much dearer, or within the noise.
target_within_noise() {
    local over spread
    over=$(percent_over "$2" "$3") spread=$(noise "$3")
    judge "$1" "$over" "$(printf 'at most %s%%, or the noise (%.1f%%)' "$4" "$spread")" \
        "$over <= $4 || $over <= $spread" %
}

# not_measured NAME REASON
not_measured() {
    TARGETS+=("$(row "$1" "" "" "not measured: $2")")
}

print_targets() {
    table '## Targets' What Measured Target Result
    printf '%s\n' "${TARGETS[@]}"
}
