#!/usr/bin/env bats
# Each way that a program reaches OpenCL is seen, and counted once.

source "$BATS_TEST_DIRNAME/../recording/common.bash"

OTHER=$BUILD/tests/recording/libother_layer.so

system_loader() {
    ldd "$PLUGIN" | awk '/libOpenCL/ { print $3 }'
}

# expect_jobs COUNT [RUN OPTION]... -- PROGRAM...
expect_jobs() {
    expect_unchanged "${@:2}"
    [[ $(grep -c 'read 5, properties 0' recorded.out) == "$1" ]]
    expect_outcomes "$((6 * $1)) timed"
    expect_report trace ".complete and .totals.calls == 15 * $1
        and .functions.clEnqueueWriteBuffer.calls == 5 * $1"
}

# As a Python wheel does: a copy of the loader, and a plugin that links it, under another name.
bundle_loader() {
    sed 's/libOpenCL\.so\.1/libBundle.so.1/g' "$(system_loader)" >libBundle.so.1
    sed 's/libOpenCL\.so\.1/libBundle.so.1/g' "$PLUGIN" >bundled_plugin.so
    export LD_LIBRARY_PATH=$PWD
}

@test "dlopen and dlsym, by any name or path" {
    cp "$(system_loader)" renamed.so
    for name in libOpenCL.so.1 libOpenCL.so "$(system_loader)" ./renamed.so; do
        expect_jobs 1 -- host dlsym "$name"
    done
}

@test "dlsym in the global scope, or behind the program" {
    expect_jobs 1 -- host default libOpenCL.so.1
    expect_jobs 1 -- host next libOpenCL.so.1
}

@test "a plugin that links OpenCL, alone and mixed with dlsym" {
    expect_jobs 1 -- host plugin "$PLUGIN"
    expect_json report.json '[.sites[].site.module] | unique == ["libplugin.so"]'
    expect_jobs 3 -- host plugin "$PLUGIN" dlsym libOpenCL.so.1 dlsym "$PLUGIN"
}

@test "a plugin's calls go to the loader that it bundles" {
    bundle_loader
    expect_jobs 1 -- host plugin ./bundled_plugin.so
    expect_json report.json '.processes[0].loader | endswith("libBundle.so.1")'
    expect_jobs 2 -- host plugin "$PLUGIN" plugin ./bundled_plugin.so
}

@test "a library that is closed and opened again" {
    cp "$PLUGIN" second.so
    expect_jobs 2 -- host dlsym libOpenCL.so.1 close - dlsym libOpenCL.so.1
    expect_jobs 2 -- host plugin "$PLUGIN" close - plugin ./second.so
    expect_json report.json '[.sites[].site.module] | unique == ["libplugin.so", "second.so"]'
}

@test "calls from a constructor and a destructor, even before cltap's own and after them" {
    export JOB_IN_CONSTRUCTOR=1 JOB_IN_DESTRUCTOR=1
    expect_jobs 3 -- host plugin "$PLUGIN"
    LD_PRELOAD="$LIBRARY $PLUGIN" CLTAP_OUTPUT=early host >recorded.out
    expect_report early '.complete and .totals.calls == 30'
}

@test "other look-ups find what they did, and OpenCL is not found where there is none" {
    expect_unchanged -- host lookups ''
    grep 'default clFinish: missing, an error' recorded.out
    expect_unchanged -- host lookups "$PLUGIN"
    grep "plugin's next clFinish: found, no error" recorded.out
}

@test "--via layer, with the program's own call sites" {
    expect_jobs 2 --via layer -- host dlsym libOpenCL.so.1 plugin "$PLUGIN"
    expect_json report.json '[.sites[].site.module] | unique == ["host", "libplugin.so"]'
}

@test "a layer sees a plugin that RTLD_DEEPBIND hides from the preload" {
    skip_if_sanitized 'AddressSanitizer refuses RTLD_DEEPBIND'
    expect_jobs 1 --via layer -- host deepbind "$PLUGIN"
}

@test "preloaded and a layer at once, even from two copies, each call counts once" {
    cp "$LIBRARY" copy.so
    for layer in "$LIBRARY" "$PWD/copy.so"; do
        OPENCL_LAYERS=$layer CLTAP_OUTPUT=other \
            expect_jobs 2 -- host dlsym libOpenCL.so.1 plugin "$PLUGIN"
    done
}

@test "beside another layer, in either order" {
    OPENCL_LAYERS=$OTHER expect_jobs 1 -- host plugin "$PLUGIN"
    OPENCL_LAYERS=$OTHER expect_jobs 1 --via layer -- host plugin "$PLUGIN"
    [[ $(grep -c 'other tool' recorded.out) == 5 ]]
    OPENCL_LAYERS=$LIBRARY:$OTHER CLTAP_OUTPUT=plain host plugin "$PLUGIN" | diff bare.out -
    expect_report plain '.totals.calls == 15 and ([.sites[].site.module] | unique == ["libplugin.so"])'
}

@test "beside another preload, in either order" {
    for preload in "$LIBRARY $OTHER" "$OTHER $LIBRARY"; do
        rm -rf trace
        LD_PRELOAD=$preload CLTAP_OUTPUT=trace habits write 5 >recorded.out
        [[ $(grep -c 'other tool' recorded.out) == 5 ]]
        expect_outcomes '5 timed'
    done
}

@test "several platforms, devices and contexts" {
    mkdir vendors
    echo "$OCL_ICD_VENDORS" >vendors/simulated.icd
    cp /etc/OpenCL/vendors/pocl.icd vendors
    use_pocl
    OCL_ICD_VENDORS=$PWD/vendors SIM_DEVICES=2 record_anew -- crowds devices
    expect_outcomes '3 timed'
    expect_report trace '[.devices[].commands] == [1, 1, 1]
        and ([.devices[].platform] | unique | length) == 2'
}

@test "threads that share queues, events and callbacks" {
    record_anew -- crowds stress 100
    expect_outcomes '2800 timed'
}

@test "thousands of short-lived threads, queues or kernels need no more memory, and little disk" {
    skip_if_sanitized 'AddressSanitizer keeps freed memory'
    export SIM_MODE=null
    for kind in threads queues kernels; do
        record_anew -- crowds "$kind" 500
        few_kib=$(<recorded.out)
        record_anew -- crowds "$kind" 5000
        expect_outcomes '5000 timed'
        (($(<recorded.out) < few_kib + 1024))
        (($(cat trace/*.cltrace | wc -c) < 5000 * 320))
    done
}
