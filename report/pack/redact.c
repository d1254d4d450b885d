#include "report/pack/redact.h"

#include "cltap/settings.h"
#include "report/symbols/ownership.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOADER_NAME "libOpenCL.so"
enum { MAX_SETTING_LENGTH = 4, MAX_PUBLIC_NAME = 64 };

/* A variable that drivers, loaders or cltap define: its name says nothing of the sender. */
static bool is_public_variable(const char *name)
{
    static const char *const names[] = {"CLTAP_OUTPUT",           "CUDA_CACHE_DISABLE",
                                        "CUDA_CACHE_PATH",        "CUDA_VISIBLE_DEVICES",
                                        "GPU_DEVICE_ORDINAL",     "GPU_MAX_ALLOC_PERCENT",
                                        "GPU_MAX_HEAP_SIZE",      "GPU_MAX_HW_QUEUES",
                                        "OCL_ICD_FILENAMES",      "OCL_ICD_VENDORS",
                                        "OPENCL_LAYERS",          "OPENCL_VENDOR_PATH",
                                        "POCL_CACHE_DIR",         "POCL_DEBUG",
                                        "POCL_DEVICES",           "POCL_KERNEL_CACHE",
                                        "POCL_MAX_PTHREAD_COUNT", "PYOPENCL_CTX",
                                        "PYOPENCL_NO_CACHE",      "ROCR_VISIBLE_DEVICES",
                                        "RUSTICL_ENABLE",         NULL};
    for (int i = 0; i < CLTAP_SETTING_COUNT; i++)
        if (strcmp(name, cltap_setting(i)->variable) == 0)
            return true;
    for (const char *const *known = names; *known; known++)
        if (strcmp(name, *known) == 0)
            return true;
    return false;
}

static bool has_only(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* Of a public variable, the name stays, and so does a value such as 1 or 0,1. */
static void redact_variable(struct name_key *key, const char *variable, char *out, size_t size)
{
    char name[MAX_PUBLIC_NAME];
    int name_length = strcspn(variable, "=");
    snprintf(name, sizeof name, "%.*s", name_length, variable);
    if (!variable[name_length] || !is_public_variable(name)) {
        snprintf(out, size, "%s=", key_replace(key, "variable", variable));
        return;
    }
    const char *value = variable + name_length + 1;
    bool is_setting = strlen(value) <= MAX_SETTING_LENGTH && has_only(value, "0123456789,:");
    snprintf(out, size, "%s=%s", name, is_setting ? value : key_replace(key, "value", value));
}

/* The version in a standard loader's name tells which loader it is. */
static void redact_loader(struct name_key *key, const char *path, char *out, size_t size)
{
    const char *name = basename(path);
    bool is_standard = strncmp(name, LOADER_NAME, strlen(LOADER_NAME)) == 0 &&
                       strlen(name) < MAX_PUBLIC_NAME &&
                       has_only(name + strlen(LOADER_NAME), "0123456789.");
    snprintf(out, size, "%s%s%s", redact_module_path(key, path), is_standard ? "/" : "",
             is_standard ? name : "");
}

/* The analysis tells a test's set-up from the test by these endings. */
static void redact_scope(struct name_key *key, const char *name, char *out, size_t size)
{
    const char *ending = strrchr(name, ' ');
    if (!ending || (strcmp(ending, " (setup)") != 0 && strcmp(ending, " (teardown)") != 0))
        ending = strchr(name, '\0');
    snprintf(out, size, "%.*s", (int)(ending - name), name);
    snprintf(out, size, "%s%s", key_replace(key, "scope", out), ending);
}

const char *redact_module_path(struct name_key *key, const char *path)
{
    return *path ? key_replace(key, "module", path) : "";
}

/* Writes what stands for the text; false to drop it. */
static bool redact_text(struct name_key *key, const struct cltap_text *record, char *out,
                        size_t size)
{
    const char *text = record->text;
    switch (record->record.detail) {
    case CLTAP_TEXT_COMMAND_LINE:
        text = key_replace(key, "command", text);
        break;
    case CLTAP_TEXT_HOST:
        text = key_replace(key, "host", text);
        break;
    case CLTAP_TEXT_KERNEL_NAME:
        text = key_replace(key, "kernel", text);
        break;
    case CLTAP_TEXT_SCOPE_NAME:
        redact_scope(key, text, out, size);
        return true;
    case CLTAP_TEXT_SCRIPT_FILE:
        snprintf(out, size, "%s%s", script_folder_like(text), key_replace(key, "file", text));
        return true;
    case CLTAP_TEXT_SCRIPT_FUNCTION:
        text = key_replace(key, "function", text);
        break;
    case CLTAP_TEXT_BUILD_OPTIONS:
        /* With nothing in their place, builds that differ would look like repeats. */
        text = *text ? key_replace(key, "options", text) : "";
        break;
    case CLTAP_TEXT_EXECUTABLE:
    case CLTAP_TEXT_MODULE_PATH:
        text = redact_module_path(key, text);
        break;
    case CLTAP_TEXT_LOADER:
        redact_loader(key, text, out, size);
        return true;
    case CLTAP_TEXT_VARIABLE:
        redact_variable(key, text, out, size);
        return true;
    case CLTAP_TEXT_SYSTEM:
    case CLTAP_TEXT_LIBRARY_VERSION:
    case CLTAP_TEXT_DEVICE_NAME:
    case CLTAP_TEXT_DEVICE_VENDOR:
    case CLTAP_TEXT_DEVICE_VERSION:
    case CLTAP_TEXT_DRIVER_VERSION:
    case CLTAP_TEXT_PLATFORM_NAME:
        break;
    default:
        return false;
    }
    snprintf(out, size, "%s", text);
    return true;
}

const struct cltap_record *redact_record(struct name_key *key, const struct cltap_record *record,
                                         union record_buffer *buffer)
{
    if (record->kind == CLTAP_RECORD_HASH)
        return NULL;
    size_t extent = record_extent(record);
    memcpy(buffer, record, extent);
    if (record->kind == CLTAP_RECORD_TEXT) {
        char *text = (char *)buffer + sizeof(struct cltap_text);
        if (!redact_text(key, (const struct cltap_text *)record, text,
                         sizeof *buffer - sizeof(struct cltap_text)))
            return NULL;
        extent = sizeof(struct cltap_text) + strlen(text) + 1;
    }
    bool is_argument =
        record->kind == CLTAP_RECORD_ARGUMENT || record->kind == CLTAP_RECORD_BOUND_ARGUMENT;
    /* Only a buffer keeps its value. Pointers keep their kind, since what a kernel can reach
     * decides whether advice is safe.
     */
    if (is_argument && record->detail != CLTAP_ARGUMENT_MEMORY) {
        if (record->detail == CLTAP_ARGUMENT_SCALAR)
            buffer->record.detail = CLTAP_ARGUMENT_OPAQUE;
        buffer->argument.value = 0;
    }
    /* Padding, and fields that a later version added, could hold anything. */
    buffer->record.size = padded_size(extent);
    memset((char *)buffer + extent, 0, buffer->record.size - extent);
    return &buffer->record;
}

/* The boot id identifies a machine. A number in its place still tells who shares a clock. */
static void redact_boot_id(struct name_key *key, uint8_t boot_id[16])
{
    char text[2 * 16 + 1];
    for (size_t i = 0; i < 16; i++)
        sprintf(text + 2 * i, "%02x", boot_id[i]);
    if (has_only(text, "0"))
        return;
    uint64_t replacement[2] = {
        strtoull(key_replace(key, "boot", text) + strlen("boot-"), NULL, 10)};
    memcpy(boot_id, replacement, sizeof replacement);
}

void redact_header(struct name_key *key, struct cltap_header *header)
{
    header->options = (header->options & ~CLTAP_OPTION_HASH) | CLTAP_OPTION_REDACTED;
    redact_boot_id(key, header->boot_id);
}

void redact_location(struct name_key *key, struct location *location)
{
    if (location->function)
        location->function = key_replace(key, "function", location->function);
    if (location->file)
        location->file = key_replace(key, "file", location->file);
}
