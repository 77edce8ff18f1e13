# shellcheck shell=bash
# Finds or installs the programs that only the checks need. Source it after toolchain.sh.

PYTHON_TOOLS=(ruff==0.17.8 mypy==2.5.0)

has_shellcheck() { has shellcheck; }

has_chromium() { has chromium || has chromium-browser || has google-chrome; }

# Only where it needs no password: a script should not stop to ask for one.
apt_install() {
  has apt-get || return
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if [ "$(id -u)" != 0 ]; then as_root=(sudo --non-interactive "${as_root[@]}"); fi
  say "installing $*"
  "${as_root[@]}" apt-get -qq update >&2 && "${as_root[@]}" apt-get -qq install --no-install-recommends "$@" >/dev/null
}

use_shellcheck() {
  found_or_cached shellcheck has_shellcheck && return
  conda_install shellcheck shellcheck && found_or_cached shellcheck has_shellcheck && return
  apt_install shellcheck || fail "install ShellCheck (https://www.shellcheck.net), then run this again"
}

use_chromium() {
  has_chromium || apt_install chromium || say "Chromium is missing and could not be installed; the browser tests need it"
}

use_rust_linters() {
  cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1 && return
  has rustup && rustup component add rustfmt clippy && return
  fail "install rustfmt and clippy, then run this again"
}

# The type check reads the packages that the tools import, so their requirements are installed too.
use_python_tools() {
  local venv="$IBID_CACHE/lint-venv" packages=("${PYTHON_TOOLS[@]}") file
  while IFS= read -r file; do packages+=(--requirement "$file"); done < <(find tools -name 'requirements*.txt')
  if [ ! -x "$venv/bin/pip" ]; then
    python3 -m venv "$venv" || fail "install Python 3 with its venv module, then run this again"
  fi
  "$venv/bin/pip" install --quiet --disable-pip-version-check "${packages[@]}"
  export PATH="$venv/bin:$PATH"
}
