// Bad scenes: each must be refused with the right place, key and cause.
#include "check.h"
#include "scene/scene.h"

#include <string.h>

// A good scene of six lines; what a case adds to it starts on line 7.
#define BODY                                                                                       \
    "bodies:\n"                                                                                    \
    "  beam:\n"                                                                                    \
    "    type: solid\n"                                                                            \
    "    mesh: {box: {min: [0, 0, 0], max: [1, 1, 1], cells: [1, 1, 1]}}\n"                        \
    "    material: {model: stvk, young: 1, poisson: 0, density: 1}\n"
#define GOOD BODY "time: {step: 0.1, end: 1}\n"
#define SHELL                                                                                      \
    "{type: shell, mesh: a.obj, material: "                                                        \
    "{model: discrete-shell, k_bend: 1, k_length: 1, k_area: 1, areal_density: 1}}"
#define WITH_SHELL BODY "  sheet: " SHELL "\ntime: {step: 0.1, end: 1}\n"
#define SPRINGS                                                                                    \
    "{type: shell, mesh: a.obj, material: "                                                        \
    "{model: mass-spring, k_stretch: 1, k_shear: 1, k_bend: 1, areal_density: 1}}"
#define WITH_SPRINGS BODY "  net: " SPRINGS "\ntime: {step: 0.1, end: 1}\n"
#define PLANE "{plane: {point: [0, 0, 0], normal: [0, 0, 1]}}"
#define HOLD(keys) GOOD "constraints: {c: {" keys "}}"

typedef struct {
    const char *text;
    int line;
    const char *cause;
} BadFile;

static const BadFile bad_yaml[] = {
    {"", 1, "the scene is empty"},
    {"# nothing\n", 1, "the scene is empty"},
    {"- a\n", 1, "this is not a scene"},
    {GOOD "---\ngravity: [0, 0, 1]\n", 8, "a second YAML document"},
    {GOOD "solver:\n\ttolerance: 0.1\n", 8, "indent with spaces, not tabs"},
    {GOOD "# caf\xE9\ngravity: [0, 0, 1]\n", 7, "save it as UTF-8"},
    {GOOD "gravity: \x01\n", 7, "control character 0x01"},
    {GOOD "solver: {petsc: \"a\\0b\"}\n", 7, "an escape gives a character"},
    {GOOD "gravity:[0, 0, 1]\n", 7, "a space is missing after the colon"},
    {GOOD "solver: {tolerance:0.1}\n", 7, "a space is missing after the colon"},
    {GOOD "solver:\n  tolerance:0.1\n", 7, "solver: in 'tolerance:0.1', a space is missing"},
    {GOOD "gravity: [0, 0, 1\n", 7, "is not valid YAML"},
    {GOOD "gravity: [0, 0, min(t, 1)]\n", 7, "gravity.2: 'min(t' ends at a comma"},
    {HOLD("where: max(x, y) < 1"), 7, "put an expression that has a comma in quotes"},
    {HOLD("where: !(x > 1)"), 7, "put the value in quotes"},
    {HOLD("where: ! x"), 7, "put the value in quotes"},
    {GOOD "output: {every: 1,5}\n", 7, "output.every: a comma parts the value from '5'"},
    {GOOD "gravity: [0, 0, -9,81]\n", 7, "give 3, with decimal points, not commas"},
    {GOOD "time: {}\n", 7, "time: this key is repeated from line 6"},
    {GOOD "[a]: 1\n", 7, "a key must be a name"},
    {GOOD "gravity: *g\n", 7, "the alias *g has no anchor"},
    {GOOD "gravity: &g [0, *g]\n", 7, "inside its own anchor"},
    {GOOD "solver: {<<: 1}\n", 7, "only maps can be merged"},
};

static const BadFile bad_values[] = {
    {GOOD "gravty: [0, 0, 1]", 7, "gravty: unknown key; did you mean 'gravity'?"},
    {GOOD "gravity:", 7, "gravity: the value is missing; give a list of 3"},
    {GOOD "gravity: -9.81", 7, "gravity: '-9.81' cannot stand here; give a list of 3"},
    {GOOD "gravity:\n- 0\n- 0\n- 9.81 m", 10, "gravity.2: in '9.81 m' at column 6"},
    {GOOD "gravity: [0, 0, 0/0]", 7, "gravity.2: '0/0' is not a finite number"},
    {GOOD "gravity: {keyframes: [[1, [0, 0, 0]],\n [1, [0, 0, 1]]]}", 8, "make the times rise"},
    {GOOD "output: {history_every: 1.5}", 7, "output.history_every: 1.5 is not a whole number"},
    {GOOD "output: {every: atuo}", 7, "give a number or 'auto'"},
    {GOOD "output: {every: 1e-7}", 7, "output.every: 1e+07 frames are past the limit"},
    {GOOD "output: {fields: [stres]}", 7, "did you mean 'stress'?"},
    {GOOD "loads: {a: {force: [x, 0, 0]}}", 7, "loads.a.force.0: in 'x' at column 1: 'x' is not"},
    {GOOD "loads: {a: {}}", 7, "loads.a: a key is missing; add 'force' or 'traction' or"},
    {GOOD "loads: {a: {pressure: 1,\n force: [0, 0, 1]}}", 8, "cannot stand beside 'pressure'"},
    {GOOD "loads: {a: {body: bean, pressure: 1}}", 7, "no body 'bean'; did you mean 'beam'?"},
    {WITH_SHELL "loads: {a: {pressure: 1}}", 8, "loads.a: 'body' is missing"},
    {WITH_SHELL "output: {probes: {p: {body: sheet, at: [0, 0, 0], fields: [stress]}}}", 8,
     "output.probes.p.fields.0: only a solid or a kirchhoff-love shell has a stress"},
    {HOLD("clamp: true"), 7, "constraints.c.clamp: a solid has no slope to clamp"},
    {WITH_SPRINGS "constraints: {c: {body: net, clamp: true}}", 8, "hold two rows of vertices"},
    {WITH_SPRINGS "constraints: {c: {body: net, symmetry: [1, 0, 0]}}", 8, "model the whole cloth"},
    {GOOD "loads: {a: {wind: {velocity: [1, 0, 0]}}}", 7, "loads.a.wind: 'drag' is missing"},
    {HOLD("where: "), 7, "constraints.c.where: the value is missing"},
    {HOLD("where: x < t"), 7, "'t' is not allowed here: this value is worked out once, at rest"},
    {HOLD("where: {box: [[1, 0, 0], [0, 1, 1]]}"), 7, "give the lowest corner first"},
    {HOLD("displacement: [free, free, free]"), 7, "nothing is held"},
    {HOLD("displacement: [free, 0, 0], directions: [[1, 0, 0]]"), 7, "both say what is held"},
    {HOLD("displacement: [0, 0, 0], motion: {translate: [t, 0, 0]}"), 7, "contradict"},
    {HOLD("symmetry: [1, 0, 0], directions: [[1, 0, 0]]"), 7, "contradict"},
    {HOLD("directions: [[1, 0, 0], [-2, 0, 0]]"), 7, "not independent"},
    {HOLD("directions: [[1, 0, 0], [0, 1, 0], [1, 1, 0]]"), 7, "not independent"},
    {HOLD("symmetry: [0, 0, 0]"), 7, "a zero vector has no direction"},
    {HOLD("motion: {}"), 7, "the motion is empty"},
    {GOOD "constraints: {2nd: {}}", 7, "constraints.2nd: this is not a valid name"},
    {GOOD "constraints: {beam: {}}", 7, "constraints.beam: the name is also that of bodies.beam"},
    {GOOD "obstacles: {Beam: " PLANE "}", 7, "differs only by case from bodies.beam"},
    {GOOD "obstacles: {Results: " PLANE "}", 7, "'results' is reserved"},
    {GOOD "obstacles: {o: {sphere: {center: [0, 0, 0], radius: 1}, transform: {scale: [1, 2, 1]}}}",
     7, "'sphere' cannot be scaled by a different factor"},
    {GOOD "obstacles: {o: {sdf: a.h5, transform: {scale: [1, 2, 1]}}}", 7,
     "'sdf' cannot be scaled"},
    {GOOD "obstacles: {o: {sphere: {center: [1e40, 0, 0], radius: 1}}}", 7, "past the limit"},
    {GOOD "obstacles: {o: {box: {min: [0, 0, 0], max: [1, 0, 1]}}}", 7, "give the shape a size"},
    {GOOD "obstacles: {o: {sdf: a.h5, where: x > 0}}", 7, "'where' goes only with 'mesh'"},
    {GOOD "obstacles: {o: {mesh: a.obj, where: {near: [0, 0, 0]}}}", 7, "by whole triangles"},
    {GOOD "obstacles: {o: {mesh: a.obj, fps: 24}}", 7, "a sequence needs one '*'"},
    {GOOD "obstacles: {o: {mesh: a*.obj}}", 7, "which needs 'fps'"},
    {GOOD "contact: {stiffness: 1}", 7, "a barrier has no 'stiffness'"},
    {GOOD "contact: {distance: 0}", 7, "a barrier needs a 'distance' above 0"},
    {GOOD "contact: {friction: {static: 0.2, kinetic: 0.3}}", 7, "above the static coefficient"},
    {GOOD "contact: {method: none, exclude: [[beam, flor]]}", 7, "no body or obstacle 'flor'"},
    {"time: {step: 1, end: 1}", 1, "'bodies' is missing"},
    {"bodies:\ntime: {step: 1, end: 1}", 1, "there is no body"},
};

static const BadFile bad_times[] = {
    {BODY, 1, "'time' is missing"},
    {BODY "time: {step: 1}", 6, "time: 'end' is missing"},
    {BODY "time: {end: 1}", 6, "time: 'step' is missing"},
    {BODY "time: {step: 1, end: 1, tolerance: 1e-3}", 6, "'tolerance' belongs to integrator rk"},
    {BODY "time: {step: 0, end: 1}", 6, "time.step: 0 is out of range; it must be above 0"},
    {BODY "time: {step: 1e-13, end: 1}", 6, "time.step: 1e+13 steps are past the limit"},
    {BODY "time: {step: auto, end: 1, integrator: newmark}", 6, "'auto' needs an explicit stage"},
    {BODY "time: {step: 1, end: 1, beta: 0}", 6,
     "time.beta: 'beta' belongs to integrator newmark, not to generalized-alpha"},
    {BODY "stages:\n- {step: 1, end: 2}\n- {step: 1, end: 2}", 8, "stages.1.end: 2 is not after 2"},
    {BODY "time: {gamma: 1, stages: [{step: 1, end: 1}]}", 6, "which no stage uses"},
    {GOOD "stages: [{end: 2}]", 6, "time.end: the last stage has another end"},
    {BODY "time: {stages: [{}]}\nstages: [{}]", 6, "both 'stages' and 'time.stages'"},
    {BODY "    initial: {velocity: [x, 0, 0]}\ntime: {integrator: static, step: 1, end: 1}", 6,
     "bodies.beam.initial.velocity: the first stage is static"},
};

// Each is applied to the good scene.
static const char *const bad_overrides[][2] = {
    {"time.step", "write KEY=VALUE"},
    {"time.step=", "the value is missing"},
    {"time..step=1", "the key is malformed"},
    {"stages[0].step=1", "join names and indices with dots"},
    {"time.step.x=1", "time.step is a single value"},
    {"time={step: 1", "is not valid YAML"},
    {"time={step: 1, step: 2}", "this key is repeated"},
    {"time.step=0,5", "time.step: in '0,5' at column 2: a number cannot hold a comma"},
    {"time.rho_inf=2", "it must be at least 0 and at most 1"},
    {"time.stpe=null", "time.stpe: unknown key; did you mean 'step'?"},
    {"bodies.bean=null", "no such entry to remove; did you mean 'beam'?"},
    {"bodies.beam.mesh.box.cells.4=1", "is a list of 3 and has no item '4'"},
    {"bodies.beam.mesh.box.min=[0, 1, 0]", "is not above min (1) in y"},
    {"bodies.beam.mesh.group=a", "'group' goes only with 'file'"},
    {"bodies.beam.mesh={file: a.msh}", "'file' cannot stand beside 'box'"},
    {"bodies.beam.material.poisson=0.5", "it must be above -1 and below 0.5"},
    {"bodies.beam.material.young=.nan", "not a finite number"},
    {"bodies.beam.material.yuong=1", "did you mean 'young'?"},
    {"bodies.beam.material.model=neohookean", "did you mean 'neo-hookean'?"},
    {"bodies.beam.regions.core={young: 1}", "the name of a 'model' is missing"},
    {"bodies.beam.transform.scale=[1, 0, 1]", "a scale of zero"},
    {"bodies.b={type: solid, mesh: a.msh}", "bodies.b: 'material' is missing"},
    {"bodies.b={type: shell, mesh: a, material: {model: stvk, young: 1, poisson: 0, density: 1}}",
     "'stvk' is a model for a solid, not a shell"},
    {"bodies.b={type: rod, mesh: a, material: {model: stvk, young: 1, poisson: 0, density: 1}}",
     "'stvk' is a model for a solid, not a rod"},
    {"bodies.beam.strain_limit=0.1", "only a shell can have a strain limit"},
    {"constraints.c.attach=beam", "itself"},
    {"loads.b={moment: [0, 0, 1]}", "a moment acts on a rod or a rigid body"},
    {"contact.self=maybe", "give true or false"},
    {"bodies.beam.mesh={box: null, fill: a.stl, vertices: 9, file: a.msh}",
     "'file' cannot stand beside 'fill'"},
    {"bodies.beam.mesh={box: null, fill: a.stl, vertices: 9, group: a}",
     "'group' goes only with 'file'"},
    {"bodies.beam.mesh={box: null, fill: a.stl, vertices: 9, fps: 2}",
     "'fps' goes only with 'file'"},
    {"bodies.beam.mesh={box: null, fill: a.stl, vertices: 9, crease: 200}", "at most 180"},
    {"bodies.beam.mesh={box: null, file: a.msh, vertices: 9}", "'vertices' goes only with 'fill'"},
};

typedef struct {
    Scope *scope;
    Bytes text;
    const char *override;
} Request;

static void parse_request(void *argument) {
    const Request *request = argument;
    scene_parse(request->scope, "s.yaml", request->text, &request->override, !!request->override);
}

static void check_refused(Request request, const char *start, const char *cause) {
    const Outcome outcome = attempt(request.scope, parse_request, &request);
    Diagnostics *diagnostics = scope_diagnostics(request.scope);
    const char *message = outcome == BAD_INPUT ? diagnostics->message : "accepted";
    check_at(strstr(message, start) == message && strstr(message, cause) && !strchr(message, '\n'),
             scope_format(request.scope, "expected %s...%s, not: %s", start, cause, message),
             __FILE__, __LINE__);
    diagnostics->outcome = SUCCESS;
}

static void check_files(Scope *scope, const BadFile *files, int count) {
    for (int i = 0; i < count; i++)
        check_refused((Request){scope, {files[i].text, strlen(files[i].text)}, NULL},
                      scope_format(scope, "s.yaml:%d: ", files[i].line), files[i].cause);
}

static void check_override(Scope *scope, const char *override, const char *key, const char *cause) {
    check_refused((Request){scope, {GOOD, strlen(GOOD)}, override},
                  scope_format(scope, "--set %s: %s", override, key), cause);
}

static const char *repeat(Scope *scope, const char *piece, size_t count) {
    char *text = NEW(scope, char, strlen(piece) * count + 1), *end = text;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, piece);
    return text;
}

static void test_limits(Scope *scope) {
    const char *bomb = "a: [&n0 1";
    for (int level = 0; level < 9; level++)
        bomb = scope_format(scope, "%s, &n%d [%s]", bomb, level + 1,
                            repeat(scope, scope_format(scope, "*n%d, ", level), 10));
    const BadFile files[] = {
        {scope_format(scope, "%s]", bomb), 1, "passes the limit of 500000 values"},
        {scope_format(scope, "a: [&a %s, %s]", repeat(scope, "x", 100000),
                      repeat(scope, "*a, ", 50)),
         1, "with its aliases written out"},
        {repeat(scope, "[", 1000), 1, "limit of 32 levels"},
        {repeat(scope, "- ", 1000), 1, "limit of 32 levels"},
        {repeat(scope, "[", 1000000), 1, "limit of 500000 values"},
        {repeat(scope, " ", LIMIT_SCENE_BYTES + 1), 1, "past the limit of 4194304"},
        {scope_format(scope, GOOD "loads: {%s: {}}", repeat(scope, "a", 201)), 7, "too long"},
    };
    check_files(scope, files, COUNT_OF(files));
    check_override(scope, scope_format(scope, "%sa=1", repeat(scope, "a.", 40)), "", "32 levels");
}

static void all(void *scope) {
    check_files(scope, bad_yaml, COUNT_OF(bad_yaml));
    check_files(scope, bad_values, COUNT_OF(bad_values));
    check_files(scope, bad_times, COUNT_OF(bad_times));
    check_refused((Request){scope, {"\xFF\xFEx\0:\0", 6}, NULL}, "s.yaml:1: ", "UTF-16");
    for (int i = 0; i < COUNT_OF(bad_overrides); i++)
        check_override(scope, bad_overrides[i][0], "", bad_overrides[i][1]);
    test_limits(scope);
}

int main(void) {
    return run_tests(all);
}
