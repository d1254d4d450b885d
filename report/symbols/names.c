#include "report/symbols/names.h"

#include "report/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

#define LAMBDA "{lambda}"

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void cut_clone_suffix(char *symbol)
{
    static const char *const suffixes[] = {".isra",  ".constprop",  ".cold",        ".part",
                                           ".llvm.", ".lto_priv",   "._omp_fn",     ".__uniq",
                                           ".clone", ".localalias", ".specialized", ".omp_outlined",
                                           "@",      NULL};
    for (const char *const *suffix = suffixes; *suffix; suffix++) {
        char *found = strstr(symbol, *suffix);
        if (found && found != symbol)
            *found = '\0';
    }
}

/* Past the bracketed group that starts here. Within other brackets, < and > may be operators. */
static const char *skip_group(const char *text)
{
    int angles = 0, others = 0;
    do {
        others += !!strchr("([{", *text) - !!strchr(")]}", *text);
        if (others == 0)
            angles += (*text == '<') - (*text == '>');
        text++;
    } while (*text && (angles > 0 || others > 0));
    return text;
}

/* The length of the operator's name that starts here, or 0. */
static size_t operator_length(const char *text)
{
    size_t word = strlen("operator");
    if (!starts_with(text, "operator") || isalnum((unsigned char)text[word]) || text[word] == '_')
        return 0;
    if (starts_with(text + word, "()") || starts_with(text + word, "[]"))
        return word + 2;
    return word +
           (text[word] == ' ' ? strcspn(text + word, "(<") : strspn(text + word, "<>=!+-*/%^&|~,"));
}

/* Rust ends each name with a hash of the build. */
static bool is_build_hash(const char *text)
{
    return starts_with(text, "::h") && strspn(text + 3, "0123456789abcdef") == 16 && !text[19];
}

/* The length of the lambda's name that starts here, as gcc or clang spells it, or 0. */
static size_t lambda_length(const char *text)
{
    if (starts_with(text, "{lambda") || starts_with(text, "<lambda"))
        return skip_group(text) - text;
    return starts_with(text, "$_") ? 2 + strspn(text + 2, "0123456789") : 0;
}

/* Copies one part of a qualified name, and returns what follows it. */
static const char *copy_part(const char *in, char **out)
{
    size_t length = lambda_length(in);
    if (length) {
        *out = stpcpy(*out, LAMBDA);
        in += length;
        return starts_with(in, "::operator()") ? in + strlen("::operator()") : in;
    }
    length = operator_length(in);
    if (length) {
        *out = mempcpy(*out, in, length);
        return in + length + starts_with(in + length, " <");
    }
    length = 1 + strcspn(in + 1, "(<[ :");
    *out = mempcpy(*out, in, length);
    return in + length;
}

/* Works on the demangler's text, from left to right:
 *
 *     void (anonymous namespace)::Grid<3>::fill<float>(float*) const     Grid::fill
 *     main::{lambda(int)#2}::operator()(int) const                       main::{lambda}
 */
static void shorten(const char *in, char *name)
{
    char *out = name;
    while (*in && !is_build_hash(in)) {
        if (starts_with(in, "(anonymous namespace)::")) {
            in += strlen("(anonymous namespace)::");
        } else if (starts_with(in, "::")) {
            out = stpcpy(out, "::");
            in += 2;
        } else if (*in == '(' && out > name) {
            in = skip_group(in);
            in += strcspn(in, ":"); /* const, &, noexcept */
        } else if (strchr("(<[", *in) && !lambda_length(in)) {
            in = skip_group(in);
        } else if (*in == ' ') {
            out = name; /* that was the return type */
            in++;
        } else {
            in = copy_part(in, &out);
        }
    }
    *out = '\0';
}

const char *short_function_name(struct pool *pool, const char *symbol)
{
    char *plain = pool_printf(pool, "%s", symbol);
    cut_clone_suffix(plain);
    char *demangled = starts_with(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, NULL) : NULL;
    const char *full = text_or(demangled, plain);
    char *name = NEW_ARRAY(char, strlen(full) * strlen(LAMBDA) + 1);
    shorten(full, name);
    const char *shown = printable_text(pool, *name ? name : full);
    free(name);
    free(demangled);
    return shown;
}

const char *source_path(struct pool *pool, const char *folder, const char *file)
{
    if (!file)
        return NULL;
    bool joins = *file != '/' && folder && *folder == '/';
    char *path = pool_printf(pool, "%s%s%s", joins ? folder : "", joins ? "/" : "", file);
    if (*path != '/')
        return printable_text(pool, path + (starts_with(path, "./") ? 2 : 0));
    char *out = path;
    for (const char *part = path; *part;) {
        size_t length = 1 + strcspn(part + 1, "/");
        if (length == 3 && starts_with(part, "/..")) {
            char *parent_end = memrchr(path, '/', out - path);
            out = parent_end ? parent_end : path;
        } else if (length > 2 || (length == 2 && part[1] != '.')) {
            out = (char *)memmove(out, part, length) + length;
        }
        part += length;
    }
    *out = '\0';
    return printable_text(pool, path);
}

const char *build_id_text(struct pool *pool, const uint8_t *build_id, size_t size)
{
    char *text = POOL_ARRAY(pool, char, 2 * size + 1);
    for (size_t i = 0; i < size; i++)
        sprintf(text + 2 * i, "%02x", build_id[i]);
    return text;
}
