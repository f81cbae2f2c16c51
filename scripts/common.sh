# Sourced by the scripts beside it. Tools that the machine lacks go into .tools/, in the checkout.
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
tools=$root/.tools
bin=$root/.venv/bin

# Standard output belongs to the command that a script ends in, such as `surefoot demo --json`.
say() { printf '==> %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

can_apt() { [ "$(id -u)" = 0 ] && has apt-get; }
apt_install() {
    say "Installing $* with apt"
    apt-get update -qq >&2 &&
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# Sets $python.
need_python() {
    for python in ${PYTHON:-python3 python python3.14 python3.13 python3.12 python3.11}; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || continue
        python=$("$python" -c 'import sys; print(sys.executable)')
        return
    done
    die "Python 3.11 or newer is needed: put it on PATH, or name it in PYTHON."
}

# Sets $uv.
need_uv() {
    for uv in uv "$tools/uv/bin/uv"; do
        "$uv" --version >/dev/null 2>&1 && return
    done
    need_python
    say "Installing uv into .tools/"
    # Debian and Ubuntu ship Python with neither venv nor pip.
    if "$python" -m pip --version >/dev/null 2>&1; then
        "$python" -m pip install --quiet --upgrade --target "$tools/uv" uv >&2
    elif "$python" -c 'import ensurepip' 2>/dev/null || { can_apt && apt_install python3-venv; }; then
        "$python" -m venv --clear "$tools/uv" >&2
        "$tools/uv/bin/python" -m pip install --quiet uv >&2
    else
        die "$python has neither pip nor venv: install uv, or python3-venv."
    fi
}
