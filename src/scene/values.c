#include "scene/values.h"

#include "base/spelling.h"
#include "scene/complete.h"

double number_at(const Node *map, const char *key) {
    const Node *node = node_find(map, key);
    return node ? node->number : 0;
}

double number_or_word(const Node *map, const char *key, double meaning) {
    const Node *node = node_find(map, key);
    return node && node->is_word ? meaning : number_at(map, key);
}

const char *read_text(Scope *scope, const Node *node) {
    return node ? scope_format(scope, "%s", node->text) : NULL;
}

const char *read_name(Scope *scope, const Node *entry) {
    return scope_format(scope, "%s", entry->key);
}

Vec3 read_vector(const Node *list) {
    Vec3 vector = vec3(0, 0, 0);
    for (int i = 0; i < node_count(list); i++)
        vector.at[i] = node_at(list, i)->number;
    return vector;
}

Vec3 read_direction(const Node *list) {
    const Vec3 v = read_vector(list);
    const double largest = fmax(fabs(v.x), fmax(fabs(v.y), fabs(v.z)));
    if (largest == 0)
        refuse(list, "a zero vector has no direction; give one such as [0, 0, 1]");
    return normalized(vec3(v.x / largest, v.y / largest, v.z / largest));
}

// Of the number in each frame, or of one component of its vector.
static const Expression *read_keyframes(Scope *scope, const Node *map, int axis) {
    const Node *frames = node_find(map, "keyframes");
    const int count = node_count(frames);
    double *times = NEW(map->scope, double, count), *values = NEW(map->scope, double, count);
    for (int i = 0; i < count; i++) {
        const Node *frame = node_at(frames, i), *value = node_at(frame, 1);
        times[i] = node_at(frame, 0)->number;
        values[i] = value->kind == NODE_LIST ? node_at(value, axis)->number : value->number;
        if (i > 0 && times[i] <= times[i - 1])
            refuse(frame, "the time %.15g does not come after %.15g; make the times rise", times[i],
                   times[i - 1]);
    }
    const Keyframes keys = {count, times, values, number_at(map, "smooth") != 0,
                            number_at(map, "repeat") != 0};
    if (keys.repeats && values[count - 1] != values[0])
        refuse(node_at(frames, count - 1),
               "keyframes that repeat would jump from %.15g back to %.15g; end them with the "
               "first value",
               values[count - 1], values[0]);
    return expression_keyframes(scope, keys);
}

const Expression *read_expression(Scope *scope, const Node *node) {
    if (!node)
        return NULL;
    return node->kind == NODE_MAP ? read_keyframes(scope, node, 0) : node->expression;
}

VectorExpression read_vector_expression(Scope *scope, const Node *node) {
    VectorExpression vector = {0};
    for (int axis = 0; node && axis < 3; axis++)
        vector.at[axis] = node->kind == NODE_MAP ? read_keyframes(scope, node, axis)
                                                 : read_expression(scope, node_at(node, axis));
    return vector;
}

Bounds read_bounds(const Node *map) {
    const Node *min = node_find(map, "min"), *max = node_find(map, "max");
    const Bounds bounds = {read_vector(min), read_vector(max)};
    for (int axis = 0; axis < node_count(min); axis++)
        if (bounds.max.at[axis] <= bounds.min.at[axis])
            refuse(is_from_override(min) ? min : max,
                   "max (%.15g) is not above min (%.15g) in %c; give the shape a size",
                   bounds.max.at[axis], bounds.min.at[axis], 'x' + axis);
    return bounds;
}

Friction read_friction(const Node *owner) {
    const Node *node = node_find(owner, "friction");
    if (!node)
        return (Friction){0};
    if (node->kind == NODE_SCALAR)
        return (Friction){true, node->number, node->number};
    const Friction friction = {true, number_at(node, "static"), number_at(node, "kinetic")};
    if (friction.sliding > friction.sticking)
        refuse(node_find(node, "kinetic"),
               "%.15g is above the static coefficient, %.15g; lower it, or swap the two",
               friction.sliding, friction.sticking);
    return friction;
}

static Vec3 read_scale(const Node *node) {
    const Vec3 factors = node->kind == NODE_LIST ? read_vector(node)
                                                 : vec3(node->number, node->number, node->number);
    if (factors.x == 0 || factors.y == 0 || factors.z == 0)
        refuse(node, "a scale of zero flattens the shape; use 1 to keep its size");
    return factors;
}

Transform read_transform(const Node *map) {
    Transform transform = identity_transform();
    if (!map)
        return transform;
    transform.scale = read_scale(node_find(map, "scale"));
    transform.translation = read_vector(node_find(map, "translate"));
    const Node *rotate = node_find(map, "rotate");
    if (rotate) {
        transform.axis = read_direction(node_find(rotate, "axis"));
        transform.center = read_vector(node_find(rotate, "center"));
        transform.radians = number_at(rotate, "degrees") * (M_PI / 180);
    }
    return transform;
}

// The motion of the obstacle or constraint that a node names.
static const Node *find_named_motion(const Node *name) {
    const Node *root = name;
    while (root->parent)
        root = root->parent;
    const Node *sections[] = {node_find(root, "obstacles"), node_find(root, "constraints")};
    LIST(const char *) names = {0};
    for (int s = 0; s < COUNT_OF(sections); s++) {
        const Node *motion = node_find(node_find(sections[s], name->text), "motion");
        if (motion)
            return motion;
    }
    for (int s = 0; s < COUNT_OF(sections); s++)
        for (int i = 0; i < node_count(sections[s]); i++)
            if (node_find(node_at(sections[s], i), "motion"))
                *APPEND(name->scope, names) = node_at(sections[s], i)->key;
    refuse(name, "no obstacle or constraint '%s' has a motion; %s",
           excerpt(name->scope, name->text),
           suggest(name->scope, name->text, names.items, names.count));
}

static Motion read_nested_motion(Scope *scope, const Node *map, int depth) {
    if (map && node_count(map) == 0)
        refuse(map, "the motion is empty; add 'rotate' or 'translate', or remove it");
    const Node *rotate = node_find(map, "rotate"), *parent = node_find(map, "parent");
    Motion motion = {
        .given = map != NULL,
        .axis = rotate ? read_direction(node_find(rotate, "axis")) : unit_axis(2),
        .center = read_vector(node_find(rotate, "center")),
        .degrees = read_expression(scope, node_find(rotate, "degrees")),
        .translate = read_vector_expression(scope, node_find(map, "translate")),
    };
    if (!parent)
        return motion;
    if (depth == LIMIT_MOTION_DEPTH)
        refuse(parent,
               "these parents go round in a circle, or past the limit of %d; let one "
               "motion have none",
               LIMIT_MOTION_DEPTH);
    const Motion carrier = read_nested_motion(
        scope, parent->kind == NODE_SCALAR ? find_named_motion(parent) : parent, depth + 1);
    motion.parent = COPY(scope, &carrier, 1);
    return motion;
}

Motion read_motion(Scope *scope, const Node *map) {
    return read_nested_motion(scope, map, 0);
}

static Selection read_box_selection(const Node *box, Place place) {
    const Vec3 min = read_vector(node_at(box, 0)), max = read_vector(node_at(box, 1));
    for (int axis = 0; axis < 3; axis++)
        if (min.at[axis] > max.at[axis])
            refuse(box, "the first corner is above the second in %c; give the lowest corner first",
                   'x' + axis);
    return (Selection){place, WHERE_BOX, .min = min, .max = max};
}

Selection read_selection(Scope *scope, const Node *owner) {
    const Node *where = node_find(owner, "where");
    if (!where)
        return (Selection){owner->place, .kind = WHERE_ALL};
    if (where->kind == NODE_SCALAR)
        return (Selection){where->place, WHERE_EXPRESSION, .expression = where->expression};
    const Node *choice = node_at(where, 0);
    const Place place = is_from_override(choice) ? choice->place : where->place;
    if (node_find(where, "group"))
        return (Selection){place, WHERE_GROUP, .group = read_text(scope, choice)};
    if (node_find(where, "ends"))
        return (Selection){place, WHERE_ENDS, .ends = (Ends)choice->number};
    if (node_find(where, "near"))
        return (Selection){place, WHERE_NEAR, .point = read_vector(choice)};
    return read_box_selection(choice, place);
}

int read_body_index(Node *owner, const Node *bodies) {
    const Node *name = node_find(owner, "body");
    if (!name && node_count(bodies) > 1)
        refuse(owner, "'body' is missing, and the scene has several; %s",
               node_suggest_key(owner->scope, bodies, ""));
    if (!name)
        name = complete_with(owner, "body", node_at(bodies, 0)->key);
    const Node *body = node_find(bodies, name->text);
    if (!body)
        refuse(name, "there is no body '%s'; %s", excerpt(owner->scope, name->text),
               node_suggest_key(owner->scope, bodies, name->text));
    return body->index;
}

int read_collider(const Node *name, const Node *root) {
    const Node *bodies = node_find(root, "bodies"), *obstacles = node_find(root, "obstacles");
    const Node *body = node_find(bodies, name->text), *obstacle = node_find(obstacles, name->text);
    if (body || obstacle)
        return body ? body->index : node_count(bodies) + obstacle->index;
    LIST(const char *) names = {0};
    for (int i = 0; i < node_count(bodies); i++)
        *APPEND(name->scope, names) = node_at(bodies, i)->key;
    for (int i = 0; i < node_count(obstacles); i++)
        *APPEND(name->scope, names) = node_at(obstacles, i)->key;
    refuse(name, "there is no body or obstacle '%s'; %s", excerpt(name->scope, name->text),
           suggest(name->scope, name->text, names.items, names.count));
}
