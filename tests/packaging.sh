#!/usr/bin/env bash
# Installs tickgraph, and builds and runs examples/embed outside the checkout in each supported way.
# Then installs the Python module with pip, and runs the README's example.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root/examples/embed" "$work"
cd "$work/embed"

check() {
  "$2" >output
  grep -q '0 new, 1 changed' output
  grep -qE 'AAPL +125' output
  echo "examples/embed works with $1"
}

"$root/dev" install "$work/prefix"
"$work/prefix/bin/tickgraph" check "$root/examples/demo/trades.json" >/dev/null

read -ra flags < <(PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig pkg-config --cflags --libs tickgraph)
c++ -std=c++20 main.cpp "${flags[@]}" -o by-pkg-config
check pkg-config ./by-pkg-config

cmake -S . -B by-cmake -G Ninja "-DCMAKE_PREFIX_PATH=$work/prefix" >/dev/null
ninja --quiet -C by-cmake
check CMake by-cmake/embed

mkdir subprojects
printf '[wrap-git]\nurl = file://%s\nrevision = HEAD\n' "$root" >subprojects/tickgraph.wrap
printf '[provide]\ndependency_names = tickgraph\n' >>subprojects/tickgraph.wrap
"$root/build/venv/bin/meson" setup by-meson --force-fallback-for=tickgraph \
  -Dtickgraph:optimization=0 -Dtickgraph:connectors=disabled >/dev/null
ninja --quiet -C by-meson
check 'a Meson subproject' by-meson/embed

/usr/bin/python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check "git+file://$root"
awk '/^```/ { in_example = $0 == "```python"; next } in_example' "$root/README.md" >example.py
"$work/venv/bin/python" -I example.py >output
grep -qE 'B +900' output
# It must look for Arrow only beside itself, and not where it was built.
readelf --dynamic "$work"/venv/lib/*/site-packages/_tickgraph*.so >output
grep -qE 'path: \[.ORIGIN/pyarrow\]' output
echo "the README's Python example works after pip install"
