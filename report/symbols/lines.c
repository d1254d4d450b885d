/* DWARF has a tree of entries for each *unit*, which is one source file as it was compiled. An
 * address leads to its unit, then to the function that holds it, and then down through the calls
 * that were inlined there:
 *
 *     unit main.c
 *       function step                                  step, main.c:42
 *         inlined upload, called from main.c:42        upload, io.h:7
 *
 * The innermost line comes from the unit's line table, and each of the others is the line that its
 * inlined call was made from. libdw cannot go from an entry to its parent, which a name such as
 * app::Solver::step needs. So a unit's namespaces, types and functions are listed on its first use.
 */
#include "report/symbols/lines.h"

#include "report/base/index.h"
#include "report/symbols/names.h"
#include "report/symbols/ranges.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 128, MAX_ORIGIN_LINKS = 8 };
#define NO_PARENT SIZE_MAX

/* A namespace, type or function. */
struct named_entry {
    Dwarf_Die die;
    size_t parent;
    const char *function_name; /* once it has been worked out */
};

struct unit {
    ARRAY(struct named_entry) named; /* in the file's order */
    range_list functions;
};

/* With split DWARF, the lines are in one entry and the functions in another. */
struct unit_entries {
    Dwarf_Die lines, functions;
};

struct line_finder {
    struct pool *pool;
    ARRAY(struct unit_entries) entries;
    range_list ranges; /* of `entries`: clang writes no .debug_aranges */
    struct index unit_numbers;
    ARRAY(struct unit *) units; /* those indexed so far */
};

static void add_ranges(range_list *ranges, Dwarf_Die *die, size_t owner)
{
    Dwarf_Addr base, begin, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &begin, &end)) > 0;)
        ranges_add(ranges, begin, end, owner);
}

struct line_finder *lines_open(struct pool *pool, Dwarf *dwarf)
{
    struct line_finder *lines = POOL_ARRAY(pool, struct line_finder, 1);
    lines->pool = pool;
    Dwarf_Die die, split;
    uint8_t type;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, &split);) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        add_ranges(&lines->ranges, &die, lines->entries.count);
        *APPEND(lines->entries) = (struct unit_entries){die, split.addr ? split : die};
    }
    ranges_sort(&lines->ranges);
    return lines;
}

void lines_close(struct line_finder *lines)
{
    if (!lines)
        return;
    EACH (unit, lines->units)
        FREE_ALL((*unit)->named.items, (*unit)->functions.items);
    index_free(&lines->unit_numbers);
    FREE_ALL(lines->units.items, lines->entries.items, lines->ranges.items);
}

static bool is_named_entry(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static void list_named_entries(struct unit *unit, Dwarf_Die *root)
{
    struct named_entry stack[MAX_NESTING] = {{.parent = NO_PARENT}};
    int depth = dwarf_child(root, &stack[0].die) == 0;
    while (depth > 0) {
        struct named_entry here = stack[depth - 1];
        if (dwarf_siblingof(&here.die, &stack[depth - 1].die) != 0)
            depth--;
        int tag = dwarf_tag(&here.die);
        size_t parent = here.parent;
        if (tag == DW_TAG_subprogram)
            add_ranges(&unit->functions, &here.die, unit->named.count);
        if (is_named_entry(tag)) {
            parent = unit->named.count;
            *APPEND(unit->named) = here;
        } else if (tag != DW_TAG_lexical_block) {
            continue;
        }
        if (depth < MAX_NESTING && dwarf_child(&here.die, &stack[depth].die) == 0)
            stack[depth++].parent = parent;
    }
    ranges_sort(&unit->functions);
}

static struct unit *unit_of(struct line_finder *lines, Dwarf_Die *die)
{
    uintptr_t key = (uintptr_t)die->cu;
    uint32_t number = index_add(&lines->unit_numbers, &key, sizeof key);
    if (number < lines->units.count)
        return lines->units.items[number];
    struct unit *unit = *APPEND(lines->units) = POOL_ARRAY(lines->pool, struct unit, 1);
    Dwarf_Die root;
    if (dwarf_diecu(die, &root, NULL, NULL))
        list_named_entries(unit, &root);
    return unit;
}

static int compare_entries(const void *a, const void *b)
{
    return COMPARE((uintptr_t)((const struct named_entry *)a)->die.addr,
                   (uintptr_t)((const struct named_entry *)b)->die.addr);
}

static struct named_entry *find_entry(struct unit *unit, Dwarf_Die die)
{
    return unit->named.count
               ? bsearch(&(struct named_entry){.die = die}, unit->named.items, unit->named.count,
                         sizeof(struct named_entry), compare_entries)
               : NULL;
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int i = 0; i < MAX_ORIGIN_LINKS; i++)
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &die))
            break;
    return die;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* gcc gives a function with internal linkage no mangled name, so spell it as a demangler would. */
static const char *qualified_name(struct line_finder *lines, Dwarf_Die die)
{
    const char *name = dwarf_diename(&die);
    for (int depth = 0; name && depth < MAX_NESTING; depth++) {
        die = declaration_of(die);
        struct unit *unit = unit_of(lines, &die);
        const struct named_entry *entry = find_entry(unit, die);
        if (!entry || entry->parent == NO_PARENT)
            break;
        die = unit->named.items[entry->parent].die;
        const char *outer = dwarf_diename(&die);
        if (outer || dwarf_tag(&die) != DW_TAG_namespace)
            name = pool_printf(lines->pool, "%s::%s", outer ? outer : "{lambda}", name);
    }
    return name;
}

static const char *function_name(struct line_finder *lines, Dwarf_Die *die)
{
    Dwarf_Die declaration = declaration_of(*die);
    struct named_entry *entry = find_entry(unit_of(lines, &declaration), declaration);
    if (entry && entry->function_name)
        return entry->function_name;
    const char *name = text_attribute(die, DW_AT_linkage_name);
    if (!name || strncmp(name, "_Z", 2) != 0)
        name = qualified_name(lines, declaration);
    name = name ? short_function_name(lines->pool, name) : NULL;
    if (entry)
        entry->function_name = name;
    return name;
}

/* The function at an address, then each call inlined there, outermost first. */
static size_t find_nest(struct unit *unit, uint64_t address, Dwarf_Die nest[MAX_INLINE_DEPTH])
{
    const struct range *function = ranges_find(&unit->functions, address);
    if (!function)
        return 0;
    size_t count = 0;
    Dwarf_Die die = nest[count++] = unit->named.items[function->owner].die;
    for (int end = dwarf_child(&die, &die); !end && count < MAX_INLINE_DEPTH;) {
        bool holds = dwarf_haspc(&die, address) > 0;
        if (holds && dwarf_tag(&die) == DW_TAG_inlined_subroutine)
            nest[count++] = die;
        end = holds ? dwarf_child(&die, &die) : dwarf_siblingof(&die, &die);
    }
    return count;
}

static void set_line(struct line_finder *lines, struct unit_entries *entries,
                     struct location *location, const char *file, uint32_t line)
{
    if (!file || !line)
        return;
    location->line = line;
    location->file =
        source_path(lines->pool, text_attribute(&entries->lines, DW_AT_comp_dir), file);
}

static void set_call_line(struct line_finder *lines, struct unit_entries *entries,
                          struct location *location, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(&entries->lines, &files, NULL) == 0)
        set_line(lines, entries, location, dwarf_filesrc(files, file, NULL, NULL), line);
}

size_t lines_find(struct line_finder *lines, uint64_t address,
                  struct location locations[MAX_INLINE_DEPTH])
{
    const struct range *range = ranges_find(&lines->ranges, address);
    if (!range)
        return 0;
    struct unit_entries *entries = &lines->entries.items[range->owner];
    Dwarf_Line *row = dwarf_getsrc_die(&entries->lines, address);
    int line;
    locations[0] = (struct location){0};
    if (row && dwarf_lineno(row, &line) == 0)
        set_line(lines, entries, &locations[0], dwarf_linesrc(row, NULL, NULL), line);

    Dwarf_Die nest[MAX_INLINE_DEPTH];
    size_t count = find_nest(unit_of(lines, &entries->functions), address, nest);
    for (size_t i = 0; i < count; i++) {
        if (i > 0) {
            locations[i] = (struct location){0};
            set_call_line(lines, entries, &locations[i], &nest[count - i]);
        }
        locations[i].function = function_name(lines, &nest[count - 1 - i]);
    }
    return count ? count : 1;
}
