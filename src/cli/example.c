// pliant example
#include "base/spelling.h"
#include "cli/arguments.h"
#include "cli/example_files.h"
#include "io/text_file.h"
#include "mesh/formats/formats.h"

#include <fnmatch.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

static void list(Scope *scope, Examples examples) {
    for (const Example *example = examples.items; example < examples.items + examples.count;
         example++)
        printf("  %-12s %s\n", example->name, example_summary(scope, example));
    puts("\n`pliant example NAME` copies one into the folder NAME.");
}

static const Example *choose(Scope *scope, Examples examples, const char *name) {
    const char **known = NEW(scope, const char *, examples.count);
    for (Index e = 0; e < examples.count; e++)
        if (!strcmp(name, known[e] = examples.items[e].name))
            return &examples.items[e];
    fail_input(scope, (Place){0}, "`pliant example` lists no '%s'; %s", excerpt(scope, name),
               suggest(scope, name, known, examples.count));
}

static Bytes read_whole(Scope *scope, const char *path) {
    return read_file(scope, path, LIMIT_MESH_BYTES, (Place){0});
}

// Scenes in one folder may share a mesh.
static bool holds_same_mesh(Scope *scope, const char *name, const char *from, const char *to) {
    if (!strchr(name, '/'))
        return false;
    const Bytes ours = read_whole(scope, from), theirs = read_whole(scope, to);
    return ours.size == theirs.size && !memcmp(ours.data, theirs.data, ours.size);
}

static void refuse_to_replace(Scope *scope, const Example *example, const char *name,
                              const char *folder) {
    const char *path = path_in(scope, folder, name);
    struct stat status;
    if (lstat(path, &status) == 0 &&
        !holds_same_mesh(scope, name, path_in(scope, example->folder, name), path))
        fail_input(scope, (Place){0}, "%s is there already; choose another folder with -o", path);
}

static void copy_file(Scope *scope, const char *from, const char *to) {
    if (file_exists(to))
        return;
    make_folder(scope, dirname(scope_format(scope, "%s", to)));
    require_writable(scope, to);
    const Bytes content = read_whole(scope, from);
    TextFile *file = text_draft(scope, to);
    fwrite(content.data, 1, content.size, file->stream);
    text_publish(file);
    printf("wrote %s\n", to);
}

// As one word for a shell, which is no option.
static void print_path(const char *path) {
    const bool is_plain = fnmatch("+([[:alnum:]_./+-])", path, FNM_EXTMATCH) == 0;
    const char *quote = is_plain ? "" : "'";
    printf("%s%s", quote, *path == '-' ? "./" : "");
    for (const char *c = path; *c; c++)
        *c == '\'' ? fputs("'\\''", stdout) : putchar(*c);
    puts(quote);
}

static void print_next_steps(Scope *scope, const Example *example, const char *folder) {
    if (example->scene) {
        printf("\nTo run it:\n\n    pliant run ");
        print_path(path_in(scope, folder, example->scene));
        return;
    }
    printf("\n    cd ");
    print_path(folder);
    printf("\n%s", read_whole(scope, path_in(scope, folder, EXAMPLE_README)).data);
}

static void list_or_copy(Scope *scope, const Arguments *arguments, int threads) {
    (void)threads;
    const Examples examples = find_examples(scope);
    if (!arguments->file && arguments->output)
        fail_input(scope, (Place){0}, "name the example to copy; `pliant example` lists them");
    if (!arguments->file) {
        list(scope, examples);
        return;
    }
    const Example *example = choose(scope, examples, arguments->file);
    const char *folder = arguments->output ? arguments->output : example->name;
    const Names files = example_files(scope, example);
    for (Index f = 0; f < files.count; f++)
        refuse_to_replace(scope, example, files.items[f], folder);
    for (Index f = 0; f < files.count; f++)
        copy_file(scope, path_in(scope, example->folder, files.items[f]),
                  path_in(scope, folder, files.items[f]));
    print_next_steps(scope, example, folder);
}

const Command example_command = {"example",
                                 "[NAME]",
                                 OPTION_EXAMPLE_OUTPUT,
                                 "[-o DIR]",
                                 "List the examples, or copy one with its meshes to start from.",
                                 .run_alone = list_or_copy};
