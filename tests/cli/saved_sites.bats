#!/usr/bin/env bats
# A run's folder keeps its lines when the program is rebuilt or gone.

load common

setup() {
    isolate
    use_simulated_driver
}

# build LINE [CC OPTION]...: a program whose clFinish is at that line, in an inlined function.
build() {
    cat >SECRET.c <<END
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#line $1
static inline __attribute__((always_inline)) void SECRET_wait(cl_command_queue q) { clFinish(q); }
int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    if (argc > 1)
        clFlush(queue);
    clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL);
    SECRET_wait(queue);
}
END
    cc -g -o app SECRET.c -lOpenCL "${@:2}"
}

# expect_lines TRACE LINES [REPORT OPTION]...: those of clFinish, as JSON.
expect_lines() {
    expect_report "$1" "([.sites[] | select(.function == \"clFinish\") | .site.line] | sort) == $2" "${@:3}"
}

preloaded() {
    LD_PRELOAD=$LIBRARY CLTAP_OUTPUT=trace ASAN_OPTIONS=verify_asan_link_order=0 "$@"
}

@test "each command gives the same after a rebuild, and a redacted pack holds no saved name" {
    build 100
    record before --own-code main -- ./app
    cltap report before --format json >report-then.json
    cltap baseline before -o baseline-then.json
    build 200
    cltap run -o after --keep-last 64K -- ./app 2>/dev/null
    cltap diff before after --format json >diff-then.json
    rm app
    cltap report before --format json | cmp report-then.json
    cltap baseline before -o baseline.json
    cmp baseline.json baseline-then.json
    cltap diff before after --format json | cmp diff-then.json
    expect_lines before/*.cltrace '[100]'
    cltap pack before -o plain
    cltap report plain --format json | cmp report-then.json
    cltap pack before -o redacted --redact
    expect_lines redacted '[100]'
    zstd -dc redacted >unpacked
    run -1 grep -a -e SECRET -e "$PWD" unpacked
}

@test "the program wins while it matches, and without either the note gives a remedy that works" {
    build 100
    record trace -- ./app
    sed -i 's/\t100\t/\t7\t/' trace/cltap-sites.tsv
    expect_lines trace '[100]'
    mkdir old && mv app old
    expect_lines trace '[7]'
    expect_lines trace '[100]' --symbols old
    rm trace/cltap-sites.tsv
    expect_lines trace '[null]'
    expect_json report.json '.notes | any(test("app was not found.*--symbols a folder with the build that ran"))'
}

@test "runs that share a folder add to its sites, and --force drops them" {
    build 100
    record trace -- ./app
    build 200
    preloaded ./app 2>/dev/null
    CLTAP_REPORT=0 record trace --append -- ./app flush
    build 300
    expect_report trace '[.sites[] | select(.function == "clGetPlatformIDs") | .site.line] | sort == [105, 205]'
    expect_json report.json '.notes | any(test("some of its calls have no source lines"))'
    record trace --force -- ./app
    [[ $(grep -c ^module trace/cltap-sites.tsv) == 1 ]]
}

@test "a process that reports on itself alone keeps the sites of the others" {
    build 100
    for _ in {1..15}; do CLTAP_REPORT=0 preloaded ./app; done
    preloaded ./app flush 2>/dev/null
    run -0 preloaded ./app
    [[ $output == *'of this process alone'* ]]
    rm app
    expect_report trace '.sites | any(.function == "clFlush") and all(.site.line)'
}

@test "with no build id, one build's lines are never given to another" {
    build 100 -Wl,--build-id=none
    record trace -- ./app
    build 200 -Wl,--build-id=none
    expect_lines trace '[100]'
    record trace --append -- ./app
    expect_lines trace '[null]'
}

@test "a failure to save is one line, and the status is the program's" {
    build 100
    mkdir -p trace/cltap-sites.tsv
    run -3 record trace -- sh -c './app; exit 3'
    [[ $(grep -c 'cannot write.*cltap-sites.tsv' <<<"$output") == 1 && -s trace/report.txt ]]
    [[ $(echo trace/cltap-sites*) == trace/cltap-sites.tsv ]]
}
