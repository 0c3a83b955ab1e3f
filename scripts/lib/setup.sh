# Installs what the scripts need, and only what is missing. Sourced from the repository's root.
# shellcheck shell=bash

say() { printf '\n==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

has_library() { has pkg-config && pkg-config --exists "$1"; }

has_python_module() { has python3 && python3 -c "import $1" 2>/dev/null; }

# The distribution's modules are hidden from a Python that the user has put first on the path.
has_system_python_module() { /usr/bin/python3 -c "import $1" 2>/dev/null; }

# Whether version $1 is $2 or later.
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$2" ]; }

# Each need is a Debian package, then the check that shows it to be there on any system.
build_needs=(
  'build-essential has cc'
  'curl has curl'
)
if [ "$(uname -s)" = Linux ]; then
  build_needs+=(
    'pkg-config has pkg-config'
    'libwebkit2gtk-4.1-dev has_library webkit2gtk-4.1'
    'librsvg2-dev has_library librsvg-2.0'
  )
fi
if has apt-get; then
  build_needs+=('ca-certificates test -s /etc/ssl/certs/ca-certificates.crt')
fi

# shellcheck disable=SC2034 # scripts/test reads it.
test_needs=(
  'webkit2gtk-driver has WebKitWebDriver'
  'xvfb has xvfb-run'
  'xauth has xauth'
  'dbus has dbus-run-session'
  'dunst has dunst'
  'openbox has openbox'
  'xdotool has xdotool'
  'procps has pgrep'
  'libglib2.0-bin has gio'
  'python3-gi has_system_python_module gi'
  'gnome-keyring has gnome-keyring-daemon'
  'openssl has openssl'
  'bsdutils has script'
  'util-linux has prlimit'
  'util-linux has setpriv'
  'python3-venv has_python_module ensurepip'
)

install_system_packages() {
  local need package check subject packages=() subjects=()
  for need in "$@"; do
    read -r package check <<<"$need"
    subject=${check##* }
    if ! $check; then
      packages+=("$package")
      subjects+=("$subject")
    fi
  done
  [ ${#packages[@]} -gt 0 ] || return 0

  has apt-get || fail "These are missing: ${subjects[*]}. Install them and run this again. On" \
    "Debian they come from: ${packages[*]}."
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if [ "$(id -u)" -ne 0 ]; then
    has sudo || fail "Packages are missing. As root, run: apt-get install ${packages[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing ${packages[*]}"
  # One unreachable source fails the update, though the packages may come from another.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "${packages[@]}"
}

download() { curl --proto '=https' --fail --silent --show-error --location "$@"; }

rust_is_at_least() {
  local version
  version=$(rustc --version 2>/dev/null) && has cargo &&
    at_least "$(cut -d ' ' -f 2 <<<"$version")" "$1"
}

# Leaves the user's default toolchain and shell profile as they are.
install_rust() {
  local needed
  needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  rust_is_at_least "$needed" && return
  export PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
  rust_is_at_least "$needed" && return

  local advice="Install Rust $needed or later from https://rustup.rs and run this again."
  if ! has rustup; then
    say "Installing rustup"
    download https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none ||
      fail "rustup could not be installed. $advice"
  fi
  if ! rustup run "$needed" rustc --version >/dev/null 2>&1; then
    say "Installing Rust $needed"
    rustup toolchain install "$needed" --profile minimal ||
      fail "Rust could not be installed. $advice"
  fi
  export RUSTUP_TOOLCHAIN=$needed
}

install_rust_linters() {
  cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1 && return
  { has rustup && rustup component add rustfmt clippy; } ||
    fail "rustfmt or clippy is missing. Install both for your Rust and run this again."
}

has_rust_targets() {
  local target
  for target in "$@"; do
    compgen -G "$(rustc --print target-libdir --target "$target")/libstd-*" >/dev/null || return
  done
}

# Adds the standard libraries of other platforms. Where rustup cannot, this uses a second Rust from
# conda-forge in the user's cache, because a library works only with the compiler that built it.
install_rust_targets() {
  has_rust_targets "$@" && return
  local folder="${XDG_CACHE_HOME:-$HOME/.cache}/creel/rust" version=1.96.0
  if ! PATH="$folder/bin:$PATH" has_rust_targets "$@"; then
    say "Installing Rust's standard library for $*"
    has rustup && rustup target add "$@" && return
    has micromamba || fail "rustup could not add these targets: $*. Install rustup from" \
      "https://rustup.rs, or micromamba, and run this again."
    say "Installing Rust $version from conda-forge in $folder"
    local target packages=("rust=$version")
    for target in "$(rustc --print host-tuple)" "$@"; do packages+=("rust-std-$target=$version"); done
    # Its dependencies are a C compiler and its libraries, which the system has already.
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
      --no-deps "${packages[@]}" || fail "Rust could not be installed from conda-forge."
  fi
  export PATH="$folder/bin:$PATH"
}

# The versions that Vite runs on.
node_is_recent() {
  local version
  version=$(node --version 2>/dev/null) && has npm || return 1
  case $version in
    v20.*) at_least "${version#v}" 20.19 ;;
    *) at_least "${version#v}" 22.12 ;;
  esac
}

# Debian 12 and Ubuntu 24.04 ship Node 18, so this unpacks the official build in the user's cache.
install_node() {
  node_is_recent && return
  local folder="${XDG_CACHE_HOME:-$HOME/.cache}/creel/node"
  export PATH="$folder/bin:$PATH"
  node_is_recent && return

  local advice="Install Node.js 22.12 or later from https://nodejs.org and run this again."
  local platform
  case "$(uname -sm)" in
    'Linux x86_64') platform=linux-x64 ;;
    'Linux aarch64') platform=linux-arm64 ;;
    *) fail "Node.js is missing or too old. $advice" ;;
  esac
  say "Installing Node.js in $folder"
  unpack_node "$platform" "$folder" || fail "Node.js could not be installed. $advice"
  hash -r
  node_is_recent || fail "The Node.js in $folder does not run on this system. $advice"
}

unpack_node() (
  platform=$1 folder=$2 release=https://nodejs.org/dist/latest-v22.x
  downloads=$(mktemp -d) || exit
  trap 'rm -rf "$downloads"' EXIT
  cd "$downloads" &&
    checksum=$(download "$release/SHASUMS256.txt" | grep -- "-$platform\.tar\.gz$") &&
    archive=${checksum##* } &&
    download --output "$archive" "$release/$archive" &&
    sha256sum --check --quiet <<<"$checksum" &&
    mkdir -p "$folder" &&
    tar -xzf "$archive" -C "$folder" --strip-components 1
)

install_npm_packages() {
  # npm writes this file last, so it dates the latest whole installation.
  local stamp="$1/node_modules/.package-lock.json"
  [ -f "$stamp" ] && [ ! "$1/package-lock.json" -nt "$stamp" ] && return
  say "Installing the npm packages of $1"
  # The only install scripts fetch drivers for browsers that the tests do not use.
  (cd "$1" && npm ci --include=dev --ignore-scripts --no-audit --no-fund)
}

# Makes the environment $2 hold the packages that the file $1 lists.
install_python_packages() {
  # Copied last, so it stands for a whole installation.
  local stamp="$2/requirements.txt"
  cmp -s "$1" "$stamp" && "$2/bin/python" -c '' 2>/dev/null && return
  say "Installing the Python packages of $1"
  python3 -m venv --clear "$2"
  "$2/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$1"
  cp "$1" "$stamp"
}

# The folder of the debug programs, or of profile $1, wherever the user's Cargo is set to put it.
built_programs() {
  cargo metadata --format-version 1 --no-deps |
    node -p 'JSON.parse(fs.readFileSync(0)).target_directory + "/" + process.argv[1]' "${1:-debug}"
}
