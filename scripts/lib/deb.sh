# Makes the Debian package. Sourced from the repository's root.
#
# Tauri's bundler is not used for it: that depends on an appindicator library whatever draws the
# tray, gives no library a least version, and names the icons after the window's program.
# shellcheck shell=bash

# shellcheck disable=SC2034 # scripts/package reads it.
deb_needs=('dpkg-dev has dpkg-shlibdeps')

# Packs the programs in the folder $1 into a .deb in the folder $2.
make_deb() (
  programs=$1 destination=$2
  umask 022
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  tree=$work/tree

  lay_out_files "$programs" "$tree/usr"
  version=$("$programs/creel" --version)
  libraries=$(linked_packages "$work" "$tree"/usr/bin/*)
  kilobytes=$(du --summarize --apparent-size --block-size=1K "$tree" | cut -f 1)

  mkdir "$tree/DEBIAN"
  (cd "$tree" && find usr -type f -exec md5sum {} + | sort -k 2) >"$tree/DEBIAN/md5sums"
  # A tilde sorts a pre-release before its release. HTTPS takes its roots from ca-certificates.
  cat src-tauri/bundle/control - >"$tree/DEBIAN/control" <<END
Version: $(tr - '~' <<<"${version#creel }")
Architecture: $(dpkg --print-architecture)
Installed-Size: $kilobytes
Depends: $libraries, ca-certificates
END
  dpkg-deb --root-owner-group -Zxz --build "$tree" "$destination" >&2
)

lay_out_files() {
  local programs=$1 usr=$2
  local share=$usr/share
  local icons=$share/icons/hicolor

  install -D -t "$usr/bin" "$programs/creel" "$programs/creel-desktop"
  put LICENSE "$share/doc/creel/copyright"
  put src-tauri/bundle/creel-desktop.desktop "$share/applications/creel-desktop.desktop"

  put icons/32x32.png "$icons/32x32/apps/creel.png"
  put icons/128x128.png "$icons/128x128/apps/creel.png"
  put icons/128x128@2x.png "$icons/256x256/apps/creel.png"
  put icons/icon.png "$icons/512x512/apps/creel.png"
  put icons/creel.svg "$icons/scalable/apps/creel.svg"

  "$programs/creel" completions bash | put /dev/stdin "$share/bash-completion/completions/creel"
  "$programs/creel" completions zsh | put /dev/stdin "$share/zsh/vendor-completions/_creel"
  "$programs/creel" completions fish | put /dev/stdin "$share/fish/vendor_completions.d/creel.fish"
}

put() { install -D -m 644 "$1" "$2"; }

# The packages, with their least versions, that the programs after the scratch folder $1 link to.
linked_packages() (
  # dpkg-shlibdeps runs only in what looks like a source package.
  cd "$1" && shift && mkdir debian && touch debian/control &&
    dpkg-shlibdeps -O --warnings=0 "$@" | sed 's/^shlibs:Depends=//'
)
