// The node sets, element sets and surfaces of a deck.
#include "base/noise.h"
#include "mesh/curved.h"
#include "mesh/formats/abaqus/model.h"

#include <ctype.h>
#include <string.h>

GlobalId name_key(Word name, int64_t number) {
    uint64_t hash = scramble((uint64_t)number);
    for (size_t k = 0; k < name.length; k++)
        hash = scramble(hash + (uint64_t)toupper((unsigned char)name.start[k]));
    return (GlobalId)(hash >> 1);
}

static Index find_set(const Inp *inp, SetKind kind, Index instance, Word name) {
    return id_map_find(&inp->set_named, name_key(name, 3 * (int64_t)instance + kind));
}

Index set_named(Inp *inp, SetKind kind, Index instance, Word name) {
    Scope *scope = inp->deck.scanner->scope;
    if (id_map_insert(scope, &inp->set_named, name_key(name, 3 * (int64_t)instance + kind),
                      inp->sets.count))
        *APPEND(scope, inp->sets) = (InpSet){kind, instance, name};
    return find_set(inp, kind, instance, name);
}

static void count_members(Inp *inp, double count) {
    if ((double)inp->member_total + count > LIMIT_CELLS)
        scan_fail(inp->deck.scanner, "the sets name more than the limit of %d members in all",
                  LIMIT_CELLS);
    inp->member_total += (int64_t)count;
}

void set_add(Inp *inp, Index set, Index member) {
    *APPEND(inp->deck.scanner->scope, inp->sets.items[set].members) = member;
}

// Sets that name each other would otherwise multiply their members.
static void drop_repeats(Inp *inp, InpSet *set) {
    Index *members = set->members.items, kept = 0;
    for (Index k = 0; k < set->members.count; k++) {
        while (inp->is_seen.count <= members[k])
            *APPEND(inp->deck.scanner->scope, inp->is_seen) = false;
        if (!inp->is_seen.items[members[k]])
            members[kept++] = members[k];
        inp->is_seen.items[members[k]] = true;
    }
    set->members.count = kept;
    for (Index k = 0; k < kept; k++)
        inp->is_seen.items[members[k]] = false;
}

// Nodes or elements: a set, or else one of them.
typedef struct {
    Index set, member;
} Mention;

static Index mention_count(const Inp *inp, Mention mention) {
    return mention.set == NOT_FOUND ? 1 : inp->sets.items[mention.set].members.count;
}

static Index mentioned(const Inp *inp, Mention mention, Index k) {
    return mention.set == NOT_FOUND ? mention.member
                                    : inp->sets.items[mention.set].members.items[k];
}

// A label or a set's name, perhaps after an instance's name and a dot.
static Mention resolve(Inp *inp, SetKind kind, Index instance, Word field) {
    Word name = field;
    const char *dot = memchr(field.start, '.', field.length);
    const size_t before = dot ? (size_t)(dot - field.start) : 0;
    const Index other = id_map_find(&inp->instance_named, name_key((Word){field.start, before}, 0));
    if (dot && other != NOT_FOUND) {
        instance = other;
        name = (Word){dot + 1, field.length - before - 1};
    }
    int64_t label = 0;
    const Mention mention =
        word_to_integer(name, &label)
            ? (Mention){NOT_FOUND, id_map_find(&inp->instances.items[instance].labels[kind], label)}
            : (Mention){find_set(inp, kind, instance, name), NOT_FOUND};
    if (mention.set == NOT_FOUND && mention.member == NOT_FOUND)
        scan_fail(inp->deck.scanner, "there is no %s '%s', nor a set of them before this line",
                  kind == NODE_SET ? "node" : "element",
                  word_excerpt(inp->deck.scanner->scope, field));
    if (mention.set != NOT_FOUND)
        drop_repeats(inp, &inp->sets.items[mention.set]);
    count_members(inp, mention_count(inp, mention));
    return mention;
}

static void add_mentioned(Inp *inp, Index set, Mention mention) {
    for (Index k = 0, count = mention_count(inp, mention); k < count; k++)
        set_add(inp, set, mentioned(inp, mention, k));
}

// Labels that nothing has are passed over, so the shorter of the range and the labels is walked.
static void add_range(Inp *inp, Index set, const Instance *instance, SetKind kind, Word rest) {
    const int64_t first = field_integer(&inp->deck, take_field(&rest), "the first label");
    const int64_t last = field_integer(&inp->deck, take_field(&rest), "the last label");
    const Word third = take_field(&rest);
    const int64_t step = third.length > 0 ? field_integer(&inp->deck, third, "the step") : 1;
    if (step < 1 || first < 0 || last < first)
        scan_fail(inp->deck.scanner,
                  "the labels must rise from the first to the last, by a step of 1 or more");
    const int64_t steps = (last - first) / step;
    count_members(inp, (double)steps + 1);
    const Index labels = instance->listed[kind].count;
    const bool is_wide = steps >= labels;
    for (int64_t k = 0; k < (is_wide ? labels : steps + 1); k++) {
        const int64_t label = is_wide ? instance->listed[kind].items[k] : first + k * step;
        const Index member = id_map_find(&instance->labels[kind], label);
        if (member != NOT_FOUND && label >= first && label <= last && (label - first) % step == 0)
            set_add(inp, set, member);
    }
}

static void add_nodes_of(Inp *inp, Index set, Mention elements) {
    const Mesh mesh = builder_mesh(inp->builder);
    for (Index k = 0; k < mention_count(inp, elements); k++) {
        const InpElement element = inp->elements.items[mentioned(inp, elements, k)];
        for (Index cell = element.first; cell < element.first + element.count; cell++) {
            Index nodes[CURVED_TET_NODES];
            const int count = mesh_cell_nodes(&mesh, element.dimension, cell, nodes);
            count_members(inp, count);
            for (int n = 0; n < count; n++)
                set_add(inp, set, nodes[n]);
        }
    }
}

void read_set(Inp *inp, Index instance, Index line, SetKind kind) {
    const Deck *deck = &inp->deck;
    const Index set = set_named(inp, kind, instance,
                                require_parameter(deck, line, kind == NODE_SET ? "NSET" : "ELSET"));
    Word name;
    if (find_parameter(deck, line, "INSTANCE", &name) &&
        (instance = id_map_find(&inp->instance_named, name_key(name, 0))) == NOT_FOUND)
        scan_fail(deck->scanner, "there is no instance '%s'",
                  word_excerpt(deck->scanner->scope, name));
    if (kind == NODE_SET && find_parameter(deck, line, "ELSET", &name))
        add_nodes_of(inp, set, resolve(inp, ELEMENT_SET, instance, name));
    const bool generates = find_parameter(deck, line, "GENERATE", NULL);
    EACH_DATA_LINE (data, deck, line) {
        Word rest = deck_visit(deck, data);
        if (generates)
            add_range(inp, set, &inp->instances.items[instance], kind, rest);
        while (!generates && rest.length > 0) {
            const Word field = take_field(&rest);
            if (field.length > 0)
                add_mentioned(inp, set, resolve(inp, kind, instance, field));
        }
    }
}

// Abaqus's faces S1 to S4, wound outward.
static Index face_element(Inp *inp, Index tet, int face) {
    static const int corners[4][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}};
    MeshBuilder *builder = inp->builder;
    Scope *scope = inp->deck.scanner->scope;
    const GlobalId key = 4 * (GlobalId)tet + face;
    if (!id_map_insert(scope, &inp->faces, key, inp->elements.count))
        return id_map_find(&inp->faces, key);
    Index of_tet[CURVED_TET_NODES] = {0}, nodes[CURVED_FACE_NODES];
    const Mesh mesh = builder_mesh(builder);
    const bool is_quadratic = mesh_cell_nodes(&mesh, TETS, tet, of_tet) == CURVED_TET_NODES &&
                              builder->cells[TRIANGLES].mid_edges.count > 0;
    for (int k = 0; k < 3; k++) {
        nodes[k] = of_tet[corners[face][k]];
        nodes[3 + k] = of_tet[NODE_BETWEEN[corners[face][k]][corners[face][(k + 1) % 3]]];
    }
    *APPEND(scope, inp->elements) =
        (InpElement){TRIANGLES, builder_cell_count(builder, TRIANGLES), 1};
    builder_add_cell(builder, TRIANGLES, nodes, is_quadratic, builder->cells[TETS].ids.items[tet]);
    inp->implied[TRIANGLES]++;
    return inp->elements.count - 1;
}

// A shell's side, SPOS or SNEG, is not kept.
static void add_faces(Inp *inp, Index set, Mention elements, Word side) {
    const bool is_numbered = side.length == 2 && side.start[1] >= '1' && side.start[1] <= '4';
    for (Index k = 0; k < mention_count(inp, elements); k++) {
        const Index member = mentioned(inp, elements, k);
        const InpElement element = inp->elements.items[member];
        if (element.dimension == TETS && !is_numbered)
            scan_fail(inp->deck.scanner,
                      "a surface of tets needs their faces; name one of S1 to S4");
        set_add(inp, set,
                element.dimension == TETS ? face_element(inp, element.first, side.start[1] - '1')
                                          : member);
    }
}

// Analytical surfaces have no cells.
void read_surface(Inp *inp, Index instance, Index line) {
    const Deck *deck = &inp->deck;
    Word type = {"ELEMENT", 7};
    find_parameter(deck, line, "TYPE", &type);
    const bool of_nodes = word_is_in_any_case(type, "NODE");
    if ((!of_nodes && !word_is_in_any_case(type, "ELEMENT")) ||
        find_parameter(deck, line, "COMBINE", NULL))
        return;
    const Index set = set_named(inp, of_nodes ? NODE_SET : SURFACE_SET, instance,
                                require_parameter(deck, line, "NAME"));
    EACH_DATA_LINE (data, deck, line) {
        Word rest = deck_visit(deck, data);
        const Word field = take_field(&rest);
        if (field.length > 0 && of_nodes)
            add_mentioned(inp, set, resolve(inp, NODE_SET, instance, field));
        else if (field.length > 0)
            add_faces(inp, set, resolve(inp, ELEMENT_SET, instance, field), take_field(&rest));
    }
}

// Abaqus/CAE saves a face's nodes, and the tets behind it, under one name. A group of both would
// hold those tets whole. `marks` is scratch, for each vertex.
static bool outreaches_its_nodes(const Inp *inp, const InpSet *set, Index *marks) {
    const Index twin =
        set->kind == ELEMENT_SET ? find_set(inp, NODE_SET, set->instance, set->name) : NOT_FOUND;
    if (twin == NOT_FOUND)
        return false;
    for (Index k = 0; k < inp->sets.items[twin].members.count; k++)
        marks[inp->sets.items[twin].members.items[k]] = twin + 1;
    for (Index k = 0; k < set->members.count; k++) {
        const InpElement element = inp->elements.items[set->members.items[k]];
        const int corners = element.dimension + 1;
        for (Index at = corners * element.first; at < corners * (element.first + element.count);
             at++)
            if (marks[inp->builder->cells[element.dimension].corners.items[at]] != twin + 1)
                return true;
    }
    return false;
}

// `point_of` has each vertex's cell among the POINTS, plus one.
static void join_group(Inp *inp, const InpSet *set, const char *name, Index *point_of) {
    MeshBuilder *builder = inp->builder;
    const int group = builder_add_group(builder, name);
    for (Index k = 0; k < set->members.count; k++) {
        const Index member = set->members.items[k];
        if (set->kind == NODE_SET && point_of[member] == 0) {
            builder_add_cell(builder, POINTS, &member, false, builder->point_ids.items[member]);
            point_of[member] = ++inp->implied[POINTS];
        }
        const InpElement cells = set->kind == NODE_SET
                                     ? (InpElement){POINTS, point_of[member] - 1, 1}
                                     : inp->elements.items[member];
        builder_join_cells(builder, group, cells.dimension, cells.first, cells.count);
    }
}

// An instance's set is INSTANCE.NAME, and also part of NAME unless a set outside has that name.
void sets_make_groups(Inp *inp) {
    Scope *scope = inp->deck.scanner->scope;
    Index *marks = NEW(scope, Index, inp->builder->points.count);
    Index *point_of = NEW(scope, Index, inp->builder->points.count);
    for (Index s = 0; s < inp->sets.count; s++) {
        const InpSet *set = &inp->sets.items[s];
        const char *name = scope_format(scope, "%s%s", word_text(scope, set->name),
                                        outreaches_its_nodes(inp, set, marks) ? ".elements" : "");
        bool is_hidden = false;
        for (SetKind kind = NODE_SET; kind <= SURFACE_SET && set->instance != NO_INSTANCE; kind++)
            is_hidden |= find_set(inp, kind, NO_INSTANCE, set->name) != NOT_FOUND;
        if (!is_hidden)
            join_group(inp, set, name, point_of);
        if (set->instance != NO_INSTANCE)
            join_group(inp, set,
                       scope_format(scope, "%s.%s",
                                    word_text(scope, inp->instances.items[set->instance].name),
                                    name),
                       point_of);
    }
}
