#include "cli/example_files.h"

#include "scene/keys.h"
#include "scene/scene.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// CMake puts them in a folder above the program, in the build as in the prefix, which may move.
static const char *examples_folder(Scope *scope) {
    char path[PATH_MAX];
    if (realpath("/proc/self/exe", path))
        for (char *slash; (slash = strrchr(path, '/'));) {
            *slash = '\0';
            const char *folder = path_in(scope, path, PLIANT_EXAMPLES_DIR);
            if (is_folder(folder))
                return folder;
        }
    fail_system(scope, "no folder above this program holds %s; install it with `cmake --install`",
                PLIANT_EXAMPLES_DIR);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static Names sorted_names(Scope *scope, const char *folder) {
    const Names names = list_folder(scope, folder, "[!.]*");
    if (names.count > 0)
        qsort(names.items, (size_t)names.count, sizeof *names.items, compare_names);
    return names;
}

Examples find_examples(Scope *scope) {
    const char *folder = examples_folder(scope);
    const Names names = sorted_names(scope, folder);
    Examples examples = {0};
    for (Index n = 0; n < names.count; n++) {
        const char *name = names.items[n], *path = path_in(scope, folder, name);
        const char *ending = strrchr(name, '.');
        if (ending && !strcmp(ending, ".yaml"))
            *APPEND(scope, examples) =
                (Example){scope_format(scope, "%.*s", (int)(ending - name), name), folder, name};
        else if (file_exists(path_in(scope, path, EXAMPLE_README)))
            *APPEND(scope, examples) = (Example){name, path};
    }
    return examples;
}

static Bytes read_front(Scope *scope, const Example *example) {
    const char *name = example->scene ? example->scene : EXAMPLE_README;
    return read_file(scope, path_in(scope, example->folder, name), LIMIT_SCENE_BYTES, (Place){0});
}

const char *example_summary(Scope *scope, const Example *example) {
    const Bytes text = read_front(scope, example);
    char *summary = NEW(scope, char, text.size + 1), *end = summary;
    for (const char *word = text.data; *(word += strspn(word, "# \n"));) {
        const size_t length = strcspn(word, " \n");
        end = mempcpy(end, word, length);
        word += length;
        if (end[-1] == '.' || !*word)
            break;
        *end++ = ' ';
    }
    return summary;
}

// Reading a scene has joined each path to the scene's folder.
static void add_named_files(Scope *scope, const Node *node, const char *folder, Names *files) {
    const size_t length = strlen(folder);
    if (node->kind == NODE_SCALAR && node->type->scalar == SCALAR_PATH &&
        !strncmp(node->text, folder, length))
        *APPEND(scope, *files) = node->text + length + 1;
    for (int i = 0; i < node_count(node); i++)
        add_named_files(scope, node_at(node, i), folder, files);
}

Names example_files(Scope *scope, const Example *example) {
    Names files = {0};
    if (example->scene) {
        const Scene *scene = scene_parse(scope, path_in(scope, example->folder, example->scene),
                                         read_front(scope, example), NULL, 0);
        *APPEND(scope, files) = example->scene;
        add_named_files(scope, scene->tree, example->folder, &files);
        return files;
    }
    const Names names = sorted_names(scope, example->folder);
    for (Index n = 0; n < names.count; n++)
        if (!is_folder(path_in(scope, example->folder, names.items[n])))
            *APPEND(scope, files) = names.items[n];
    return files;
}
