// Gmsh's MSH, versions 2 and 4.1, as text or binary: the header, and the walk over the sections.
#include "mesh/formats/gmsh/gmsh.h"

#include "mesh/formats/readers.h"

#include <inttypes.h>

static _Noreturn void refuse_version(const Scanner *scanner, double version) {
    scan_fail(scanner,
              "version %.1f of Gmsh's format is not supported; save it as 4.1 or 2.2: "
              "gmsh OLD.msh -save -format msh41 -o NEW.msh",
              version);
}

// A binary file goes on with the integer 1, which tells its byte order.
static void start_binary(Gmsh *gmsh, int64_t data_size) {
    Scanner *scanner = gmsh->scanner;
    const bool is_version4 = gmsh->version > 4;
    if (data_size != 8 && !(is_version4 && data_size == 4))
        scan_fail(scanner, "a data size of %" PRId64 " is not supported; save the mesh as text",
                  data_size);
    gmsh->size_bytes = is_version4 ? (size_t)data_size : sizeof(int32_t);
    scan_skip_line(scanner);
    scanner->is_binary = true;
    const int64_t one = gmsh_int(gmsh, "the integer 1");
    if (one != 1 && one != 1 << 24)
        scan_fail(scanner, "the header says binary, but no binary 1 follows it; save it again");
    scanner->swaps_bytes = one != 1;
}

static void read_format(Gmsh *gmsh) {
    if (gmsh->version != 0)
        scan_fail(gmsh->scanner, "a second $MeshFormat; keep one mesh in a file");
    gmsh_begin_record(gmsh);
    const double version = gmsh->version = gmsh_real(gmsh, "the format's version");
    if (version != 2 && version != 2.1 && version != 2.2 && version != 4.1)
        refuse_version(gmsh->scanner, version);
    const bool is_binary = gmsh_int(gmsh, "0 for text or 1 for binary") != 0;
    const int64_t data_size = gmsh_int(gmsh, "the data size");
    gmsh_end_record(gmsh, "the data size");
    if (is_binary)
        start_binary(gmsh, data_size);
}

static void refuse_partitions(Gmsh *gmsh) {
    scan_fail(gmsh->scanner, "partitioned meshes of version 4.1 are not supported; save the mesh "
                             "without -part, since Pliant partitions it itself");
}

typedef void SectionReader(Gmsh *gmsh);

// NULL for a section that is passed over.
static SectionReader *reader_of(const Gmsh *gmsh, Word name) {
    static const struct {
        const char *name;
        SectionReader *version2, *version4;
    } sections[] = {
        {"$MeshFormat", read_format, read_format},
        {"$PhysicalNames", gmsh_read_names, gmsh_read_names},
        {"$Entities", NULL, gmsh4_read_entities},
        {"$PartitionedEntities", NULL, refuse_partitions},
        {"$Nodes", gmsh2_read_nodes, gmsh4_read_nodes},
        {"$ParametricNodes", gmsh2_read_parametric_nodes, NULL},
        {"$Elements", gmsh2_read_elements, gmsh4_read_elements},
    };
    for (int s = 0; s < COUNT_OF(sections); s++)
        if (word_is(name, sections[s].name))
            return gmsh->version > 4 ? sections[s].version4 : sections[s].version2;
    return NULL;
}

static void read_section(Gmsh *gmsh, Word name) {
    Scanner *scanner = gmsh->scanner;
    if (word_is(name, "$NOD") || word_is(name, "$NOE"))
        refuse_version(scanner, 1);
    SectionReader *read = reader_of(gmsh, name);
    if (read && read != read_format && gmsh->version == 0)
        scan_fail_expected(scanner, "$MeshFormat", name);
    const char *closing =
        scope_format(scanner->scope, "$End%s",
                     word_text(scanner->scope, (Word){name.start + 1, name.length - 1}));
    if (!read) {
        if (!scan_past(scanner, closing))
            scan_fail(scanner, "the section has no %s; the file is truncated or damaged", closing);
        return;
    }
    scan_skip_line(scanner);
    read(gmsh);
    const Word found = scan_next_word(scanner);
    if (!word_is(found, closing))
        scan_fail_expected(scanner, closing, found);
}

Mesh read_gmsh(MeshBuilder *builder) {
    Scanner *scanner = builder->scanner;
    Gmsh gmsh = {.builder = builder, .scanner = scanner};
    scanner->has_comment_lines = true;
    // Like Gmsh, this ignores any text between sections.
    for (; scan_to_next_word(scanner); scan_skip_line(scanner))
        if (*scanner->at == '$')
            read_section(&gmsh, scan_word(scanner));
    if (gmsh.version == 0)
        fail_input(scanner->scope, (Place){scanner->path, 1},
                   "there is no $MeshFormat, so this is not a Gmsh mesh; save it from Gmsh as "
                   "version 4.1 or 2.2");
    gmsh_refuse_unsupported(&gmsh);

    gmsh_name_unnamed_groups(&gmsh);
    Mesh mesh = builder_finish(builder);
    if (gmsh.version < 4)
        gmsh2_merge_repeats(&gmsh, &mesh);
    return mesh;
}
