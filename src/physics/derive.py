#!/usr/bin/python3
"""Differentiates the energies with SymPy and writes the C in generated/.

Usage: derive.py [FOLDER]
"""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sympy
from sympy import Matrix, Rational, Symbol, atan2, log, sqrt
from sympy.printing.c import C99CodePrinter

Expr = Any  # SymPy has no type annotations
Assignments = list[tuple[str, Expr]]

# Solids: an energy density in a = tr E, b = E : E and j = J − 1 (see solid/hyperelastic.h).

a, b, j, mu, lam, blend, mean_stress = sympy.symbols("a b j mu lambda blend mean_stress", real=True)


class Isochoric(sympy.Function):  # type: ignore[misc]
    """J^(−2/3), which takes the change of volume out of FᵀF."""

    def fdiff(self, argindex: int = 1) -> Expr:
        return -2 * self / (3 * (1 + self.args[0]))


VOCABULARY = {
    **{"a": a, "b": b, "j": j, "mu": mu, "lam": lam, "blend": blend, "isochoric": Isochoric(j)},
    **{"I1": 3 + 2 * a, "I2": 3 + 4 * a + 2 * a**2 - 2 * b},
}
SOURCE = Path(__file__).parent


def formula(text: str, macro: str) -> Expr:
    """What a C file defines as a string, which may go on over several lines."""
    (definition,) = re.findall(rf"^#define {macro}\b((?:\\\n|.)*)", text, re.MULTILINE)
    return sympy.parse_expr("".join(re.findall('"(.*?)"', definition)), dict(VOCABULARY))


def read_laws() -> dict[str, tuple[Expr, Expr]]:
    """The energy and the dilatation of each solid that gives them, by the name of its file."""
    texts = {path.stem: path.read_text("utf-8") for path in sorted(SOURCE.glob("solid/*.c"))}
    return {
        name: (formula(text, "ENERGY"), formula(text, "DILATATION"))
        for name, text in texts.items()
        if "HYPERELASTIC_KERNEL(" in text
    }


# Shells: a measure of a stencil, as a function of polynomials in its edges from node 0.

Measure = tuple[Callable[..., Expr], list[Expr]]


def length(e: Matrix) -> Measure:
    return sqrt, [e.dot(e)]


def area(e: Matrix, f: Matrix) -> Measure:
    normal = e.cross(f)
    return lambda squared: sqrt(squared) / 2, [normal.dot(normal)]


def angle(e: Matrix, f: Matrix, g: Matrix) -> Measure:
    """Between the normals of two triangles that share the edge e: 0 when they lie flat."""
    first, second = e.cross(f), g.cross(e)
    parts = [e.dot(e), first.dot(g), first.dot(second)]
    return lambda squared, lift, x: atan2(sqrt(squared) * lift, x), parts


MEASURES: list[tuple[Callable[..., Measure], int]] = [(length, 1), (area, 2), (angle, 3)]


class WidePrinter(C99CodePrinter):  # type: ignore[misc]
    """C for the vector type of base/wide.h."""

    def _print_Pow(self, power: Expr) -> str:
        base, exponent = power.as_base_exp()
        text = self.parenthesize(base, sympy.printing.precedence.PRECEDENCE["Pow"])
        factors = [text] * int(abs(exponent))
        if exponent.q == 2:
            factors.append(f"wide_sqrt({self._print(base)})")
        product = "*".join(factors)
        return f"(1/({product}))" if exponent < 0 else f"({product})"

    def _print_Rational(self, number: Rational) -> str:
        return f"({number.p}.0/{number.q})"

    def _print_Function(self, call: Expr) -> str:
        return f"{call.func}({self._print(call.args[0])})"


def statements(assignments: Assignments, scalars: frozenset[Symbol] = frozenset()) -> list[str]:
    """C that makes the assignments, computing each common subexpression once."""
    log1p, inverse_cbrt = sympy.Function("wide_log1p"), sympy.Function("wide_inverse_cbrt")
    values = [sympy.sympify(v).replace(log, lambda x: log1p(x - 1)) for _, v in assignments]
    values = [v.replace(Isochoric, lambda x: inverse_cbrt(1 + x) ** 2) for v in values]
    common, values = sympy.cse(values, sympy.numbered_symbols("t"))

    def code(value: Expr) -> str:
        text = str(WidePrinter().doprint(value))
        return f"wide({text})" if value.free_symbols <= scalars else text

    return [f"const Wide {name} = {code(value)};" for name, value in common] + [
        f"{target} = {code(value)};" for (target, _), value in zip(assignments, values, strict=True)
    ]


def function(signature: str, body: list[str]) -> str:
    return "\n".join([signature + " {", *("    " + line for line in body), "}\n"])


def header(includes: list[str], functions: list[str]) -> str:
    top = [
        f"// Written by derive.py with SymPy {sympy.__version__}. Edit that, not this.",
        "// clang-format off",
        "// NOLINTBEGIN(readability-function-size)",
        "#pragma once\n",
        *(f'#include "{path}"' for path in includes),
        "",
    ]
    return "\n".join([*top, *functions, "// NOLINTEND(readability-function-size)\n"])


def law_header(name: str, unstressed: Expr, dilatation: Expr) -> str:
    energy = unstressed + mean_stress * dilatation
    invariants = [a, b, j]
    first = [energy.diff(x) for x in invariants]
    assignments = [("law.energy", energy), ("law.pressure_part", sympy.factor(first[0] + first[2]))]
    for k, derivative in enumerate(first):
        assignments.append((f"law.first[{k}]", derivative))
        assignments += [
            (f"law.second[{k}][{m}]", derivative.diff(x)) for m, x in enumerate(invariants)
        ]
    uses = ", ".join(str(energy.has(x)).lower() for x in invariants)
    rows = (", ".join(str(by.diff(x) != 0).lower() for x in invariants) for by in first)
    couples = ", ".join(f"{{{row}}}" for row in rows)
    body = [
        "const double mu = moduli.mu, lambda = moduli.lambda, blend = moduli.blend;",
        "(void)a, (void)b, (void)j, (void)blend;",
        f"Law law = {{.uses = {{{uses}}}, .couples = {{{couples}}}}};",
        *statements(assignments, frozenset({mu, lam, blend})),
        "return law;",
    ]
    signature = (
        f"ALWAYS_INLINE Law {name}_law(Moduli moduli, Wide mean_stress, Wide a, Wide b, Wide j)"
    )
    includes = ["base/wide_math.h", "physics/solid/hooke.h", "physics/solid/hyperelastic.h"]
    return header(
        includes, [function(signature, body), f"void {name}_law_sum(const Groups *groups);\n"]
    )


def sums_source(names: list[str]) -> str:
    """Each law's forces on whole groups of tets."""
    includes = ["physics/solid/groups.h", *(f"physics/generated/{name}_law.h" for name in names)]
    functions = [
        function(f"void {name}_law_sum(const Groups *groups)", [f"sum_groups(groups, {name}_law);"])
        for name in names
    ]
    return header(includes, functions).replace("#pragma once\n", "")


def measure_functions(measure: Callable[..., Measure], edge_count: int) -> list[str]:
    """The gradient and Hessian of outer(parts), joined from their own by the chain rule."""
    indices = [(n, i) for n in range(edge_count) for i in range(3)]
    x = {(n, i): Symbol(f"e[{n}].at[{i}]", real=True) for n, i in indices}
    outer, parts = measure(*(Matrix([x[n, i] for i in range(3)]) for n in range(edge_count)))
    s = sympy.symbols(f"s:{len(parts)}", real=True)
    count = range(len(parts))
    by_part = [sympy.factor(outer(*s).diff(s[k])) for k in count]
    by_parts = [[sympy.factor(by_part[k].diff(s[m])) for m in count] for k in count]
    slope = {p: [part.diff(x[p]) for part in parts] for p in indices}

    gradient = [
        (f"gradient[{n + 1}].at[{i}]", sum(by_part[k] * slope[n, i][k] for k in count))
        for n, i in indices
    ]
    bent = {q: [sum(by_parts[k][m] * slope[q][m] for m in count) for k in count] for q in indices}
    hessian = [
        (
            f"blocks->at[{p[0] + 1}][{q[0] + 1}].row[{p[1]}].at[{q[1]}]",
            sum(slope[p][k] * bent[q][k] + by_part[k] * slope[p][k].diff(x[q]) for k in count),
        )
        for p in indices
        for q in indices
        if p[0] <= q[0]
    ]
    named_parts = [f"const Wide {s[k]} = {WidePrinter().doprint(parts[k])};" for k in count]
    name = measure.__name__
    return [
        function(
            f"ALWAYS_INLINE void {name}_gradient(const WideVec *e, WideVec *gradient)",
            named_parts + statements(gradient),
        ),
        function(
            f"static inline void {name}_hessian"
            "(const WideVec *restrict e, Blocks *restrict blocks)",
            named_parts + statements(hessian),
        ),
    ]


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else SOURCE / "generated"
    laws = read_laws()
    for name, law in laws.items():
        (folder / f"{name}_law.h").write_text(law_header(name, *law))
    (folder / "law_sums.c").write_text(sums_source(list(laws)))
    functions = [text for measure in MEASURES for text in measure_functions(*measure)]
    (folder / "shell_measures.h").write_text(header(["physics/kernel.h"], functions))


if __name__ == "__main__":
    main()
