#!/usr/bin/env bash
# Installs the packages that are missing, builds, and runs the tests, less those of jobs/long_tests.
#
# Usage: tests/run.sh [--sanitize] [PYTEST_ARGUMENT]...
# Paths among the arguments start from the top of the project.

# shellcheck source=jobs/setup.sh
source "$(dirname -- "$(readlink -f -- "$0")")/../jobs/setup.sh"

python=${PYTHON:-/usr/bin/python3}

install_test_packages() {
    local packages=(python3-{pytest,pytest-xdist,scipy,h5py,sympy,meshio,mpi4py,jsonschema} g++ locales gmsh tetgen calculix-ccx "${POST_PACKAGES[@]}")
    packages+=("${BROWSER_PACKAGES[@]}")
    if has_package python3-vtk9; then
        say "Leaving ParaView out, since installing it would remove python3-vtk9"
    else
        packages+=("${RENDER_PACKAGES[@]}")
    fi
    install_build_packages "${packages[@]}"
    "$python" -c 'import pytest, xdist' ||
        die "$python lacks pytest or pytest-xdist; PYTHON=path chooses another interpreter"
}

# No test expects the exit code 99, so a report fails even a test of a run that must fail.
set_sanitizer_options() {
    export ASAN_OPTIONS=allocator_may_return_null=1:exitcode=99:${ASAN_OPTIONS:-}
    export LSAN_OPTIONS="suppressions='$PWD/tests/lsan.supp':print_suppressions=0"
    export UBSAN_OPTIONS=print_stacktrace=1:exitcode=99
}

install_test_packages
if [[ ${1:-} == --sanitize ]]; then
    set -- -m 'not slow and not long' "${@:2}"
    build_folder=build-sanitize
    build all --preset sanitize ${PYTHON:+"-DPLIANT_PYTHON=$PYTHON"}
    set_sanitizer_options
else
    build all -DPLIANT_TESTS=ON ${PYTHON:+"-DPLIANT_PYTHON=$PYTHON"}
fi
export PLIANT=$PWD/$build_folder/pliant
allow_local_mpi

status=0
say "Unit tests"
(cd "$build_folder" && ctest --parallel 2 --output-on-failure --no-tests=error | tee ctest.log) ||
    status=1
say "Tests of the program"
"$python" -m pytest --numprocesses 2 "$@" || status=1
grep 'tests passed' "$build_folder/ctest.log"
exit "$status"
