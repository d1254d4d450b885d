# Other people's programs, as the tests and the benchmark run them. Each sets COMMAND, and prints
# on stdout only what it computed.
# shellcheck disable=SC2034 # COMMAND is for the caller

# ffmpeg_command FRAMES
ffmpeg_command() {
    COMMAND=(ffmpeg -nostdin -loglevel error -init_hw_device opencl=device:0.0
        -filter_hw_device device -f lavfi -i testsrc=size=320x240 -frames:v "$1"
        -vf 'format=rgba,hwupload,avgblur_opencl=3,hwdownload,format=rgba' -f framemd5 -)
}

# Finds the digits whose MD5 it is given. Its kernels and its session go in XDG_CACHE_HOME.
hashcat_command() {
    local hash
    mkdir -p "$XDG_CACHE_HOME"
    hash=$(printf 918273 | md5sum)
    COMMAND=(env "XDG_DATA_HOME=$XDG_CACHE_HOME"
        hashcat --quiet --force --potfile-disable --restore-disable --logfile-disable
        --hwmon-disable --backend-ignore-cuda --session "cltap-$$" -O -m 0 -a 3
        -n 16 -u 10 "${hash%% *}" '?d?d?d?d?d?d')
}

# pyopencl_command STEPS
pyopencl_command() {
    COMMAND=(/usr/bin/python3 "$ROOT/tests/real/diffusion.py" "$1")
}
