# shellcheck shell=bash
# What the quick start, the tests, the benchmark and CI share. Source it: it moves to the top of
# the project, and defines functions that install packages, build, and prepare MPI.

set -euo pipefail
CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.."

BUILD_PACKAGES=(cmake gcc libc6-dev make pkgconf libmetis-dev libfyaml-dev lib{expat1,lz4,lzma}-dev zlib1g-dev)
# These must all be built on one MPI, so whoever brings their own PETSc brings the others too.
MPI_PACKAGES=(lib{petsc,slepc}-real-dev libopenmpi-dev openmpi-bin libhdf5-openmpi-dev libopenblas0)
# shellcheck disable=SC2034 # for the scripts that source this one
POST_PACKAGES=(python3-{numpy,matplotlib,yaml,h5py,pil})
# shellcheck disable=SC2034
RENDER_PACKAGES=(paraview python3-paraview xvfb xauth libgl1-mesa-dri ffmpeg)
# shellcheck disable=SC2034
CHECKER_PACKAGES=(python3-{numpy,scipy,h5py,yaml})
# shellcheck disable=SC2034
BROWSER_PACKAGES=(chromium chromium-driver python3-{selenium,pil})
build_folder=build

say() {
    printf '==> %s\n' "$*"
}

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

has_command() {
    command -v "$1" >/dev/null
}

has_package() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")
    if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

can_install() {
    has_command apt-get && { ((EUID == 0)) || has_command sudo; }
}

apt_install() {
    # One unreachable repository fails the update, though the others may hold all that is needed.
    apt_get update || true
    apt_get install --yes --no-install-recommends --no-remove "$@" >/dev/null
}

# Never fails: a cluster has the same software under other names, and what needs it will tell.
install_packages() {
    local package missing=()
    for package in "$@"; do
        has_package "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if can_install; then
        say "Installing ${missing[*]}"
        apt_install "${missing[@]}" && return 0
    fi
    say "Cannot install packages here. Needed, by their Debian names: ${missing[*]}"
    say "Carrying on, in case this machine has them in another form."
}

# Installs what the build needs, together with any packages given.
install_build_packages() {
    if [[ -n ${PETSC_DIR:-} ]]; then
        say "Using the PETSc in $PETSC_DIR, and the SLEPc, MPI and parallel HDF5 that go with it"
        install_packages "${BUILD_PACKAGES[@]}" "$@"
    else
        install_packages "${BUILD_PACKAGES[@]}" "${MPI_PACKAGES[@]}" "$@"
    fi
}

# Any arguments go to CMake. A build folder that exists keeps its generator and options.
configure() {
    [[ -w $build_folder || (! -e $build_folder && -w .) ]] ||
        die "cannot write to $PWD/$build_folder: work in a copy of the project that you own"
    has_command cmake || die "CMake is missing; docs/install.md lists what the build needs"
    cmake -S . -B "$build_folder" --log-level=WARNING "$@" ||
        die "CMake cannot set up the build; docs/install.md lists what it needs"
}

# build TARGET [CMAKE_OPTION]...: afterwards, mpirun is the one that goes with the program.
build() {
    say "Building in $PWD/$build_folder"
    configure "${@:2}"
    cmake --build "$build_folder" --target "$1" --parallel "$(core_count)"
    choose_mpirun_of_build
}

# nproc would answer with OMP_NUM_THREADS.
core_count() {
    env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc
}

# The mpirun of another MPI would start ranks that each believe they are alone.
choose_mpirun_of_build() {
    local launcher
    launcher=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$build_folder/CMakeCache.txt")
    if [[ -x $launcher && ! ${launcher%/*}/mpirun -ef $(command -v mpirun) ]]; then
        PATH=${launcher%/*}:$PATH
    fi
}

# Lets Open MPI 4 and 5 run as root, and with more ranks than cores. Other MPIs do both anyway.
allow_local_mpi() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1
    export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    # A rank that spins while it waits would keep the other from the only core.
    if (($(core_count) == 1)); then export OMPI_MCA_mpi_yield_when_idle=1; fi
}
