#!/bin/sh
# Installs, upgrades or removes Aracne. Nothing changes unless the archive matches its sum and runs here.
# All the work is in `main`, on the last line, so that a download cut short does nothing.
set -eu

# packaging/pack fills this in.
published_at=

usage() {
  cat <<'END'
Usage: install.sh [--from URL|DIR] [--prefix DIR] [--basic] [--uninstall]

  --from URL|DIR  Has the archives and SHA256SUMS [default: where this script was published, or its folder]
  --prefix DIR    Gets bin/ and share/ [default: ~/.local]
  --basic         The build without the map
  --uninstall     Remove what was installed in the prefix
  --print-system  Only print this system's name, as it is in the archives' names
END
}

fail() {
  echo "install.sh: $*" >&2
  exit 1
}

find_system() {
  case $(uname -s) in
  Linux) system=linux exe= ;;
  Darwin) system=darwin exe= ;;
  MINGW* | MSYS* | CYGWIN*) system=windows exe=.exe ;;
  *) fail "there is no build for $(uname -s); build from source with cargo" ;;
  esac
  case $(uname -m) in
  x86_64 | amd64) system=$system-amd64 ;;
  aarch64 | arm64) system=$system-arm64 ;;
  *) fail "there is no build for $(uname -m); build from source with cargo" ;;
  esac
}

fetch() {
  case $from in
  *://*) if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$work/$1" "${from%/}/$1"
  else
    wget -q -O "$work/$1" "${from%/}/$1"
  fi ;;
  *) cp "$from/$1" "$work/$1" ;;
  esac || fail "cannot get $1 from $from"
}

sum_of_input() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

unpack() {
  archive=$name.tar.gz
  [ -z "$exe" ] || archive=$name.zip
  fetch SHA256SUMS
  wanted=$(tr -d '\r' <"$work/SHA256SUMS" | awk -v name="$archive" '$2 == name || $2 == "*" name { print $1 }')
  [ -n "$wanted" ] || fail "SHA256SUMS in $from lists no $archive"
  fetch "$archive"
  [ "$(sum_of_input <"$work/$archive")" = "$wanted" ] ||
    fail "$archive does not match SHA256SUMS; nothing was installed"
  if [ -z "$exe" ]; then tar -xozf "$work/$archive" -C "$work"; else unzip -q "$work/$archive" -d "$work"; fi
  "$work/$name/bin/aracd" --version >/dev/null || fail "$archive does not run here; build from source with cargo"
}

remove_manual() {
  rm -rf "$prefix/share/doc/aracne"
  for file in bash-completion/completions/arac elvish/lib/arac.elv fish/vendor_completions.d/arac.fish \
    powershell/_arac.ps1 zsh/site-functions/_arac man/man1/arac.1; do
    rm -f "$prefix/share/$file"
  done
  rm -f "$prefix"/share/man/man1/arac-*.1
}

put_in_place() {
  mkdir -p "$prefix/bin"
  # The daemon first, so that a new client never starts an old one. A rename disturbs no running program.
  for program in aracd arac-hook arac; do
    installed=$prefix/bin/$program$exe
    # Windows lets a running program be renamed, but not replaced.
    if [ -n "$exe" ] && [ -e "$installed" ]; then
      mv "$installed" "$installed.$$.old"
      rm -f "$installed".*.old 2>/dev/null || true
    fi
    mv -f "$work/$name/bin/$program$exe" "$installed"
  done
  remove_manual
  # File by file, since a folder in the prefix may be a link.
  (cd "$work/$name" && find share -type d) | while read -r folder; do
    mkdir -p "$prefix/$folder"
    find "$work/$name/$folder" -maxdepth 1 -type f -exec sh -c 'mv -f "$@" "$0"' "$prefix/$folder" {} +
  done
}

main() {
  from=$published_at prefix='' basic='' uninstall=''
  find_system
  while [ $# -gt 0 ]; do
    case $1 in
    --from) from=${2:?needs an address or a folder} && shift ;;
    --prefix) prefix=${2:?needs a folder} && shift ;;
    --basic) basic=-basic ;;
    --uninstall) uninstall=yes ;;
    --print-system) echo "$system" && exit ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
    esac
    shift
  done
  prefix=${prefix:-$HOME/.local}

  if [ -n "$uninstall" ]; then
    [ -e "$prefix/bin/arac$exe" ] || fail "Aracne is not installed in $prefix"
    rm -f "$prefix/bin/arac$exe" "$prefix/bin/arac-hook$exe" "$prefix/bin/aracd$exe"
    remove_manual
    echo "Removed Aracne from $prefix"
    exit
  fi

  if [ -z "$from" ]; then
    [ -f "$0" ] || fail "say where the archives are, with --from"
    from=$(dirname "$0")
  fi
  # Inside the prefix, so that each program arrives by a rename.
  { mkdir -p "$prefix" && prefix=$(cd "$prefix" && pwd) && work=$(mktemp -d "$prefix/.aracne-install.XXXXXX"); } ||
    fail "cannot write to $prefix; choose another with --prefix"
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  name=arac-$system$basic
  unpack
  put_in_place

  echo "Installed $("$prefix/bin/arac" version) in $prefix/bin. In any repository, try: arac read NAME"
  case :$PATH: in
  *":$prefix/bin:"*) [ "$(command -v arac)" = "$prefix/bin/arac" ] || echo "$(command -v arac) comes before it on your PATH." ;;
  *) echo "That folder is not on your PATH yet." ;;
  esac
}

main "$@"
