#!/bin/sh
# Opens DIR/report.html in headless Chromium, checks the page that it builds, and saves
# DIR/report.png. Each NAME must be there as text, in a figure and outside the figures.
set -eu

fail() {
    echo "check-in-browser: $*" >&2
    exit 1
}

[ $# -ge 1 ] || fail "usage: check-in-browser.sh DIR [NAME...]"
[ -f "$1/report.html" ] || fail "$1/report.html does not exist; run a sweep first"
dir=$(CDPATH='' cd -- "$1" && pwd)
shift
browser=$(command -v chromium || command -v chromium-browser) || fail "chromium is not on PATH"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# A copy proves that the page needs no other file, and spares quoting DIR as a URL.
cp "$dir/report.html" "$scratch/report.html"

browse() {
    # Chromium refuses to start as root with its sandbox on.
    if [ "$(id -u)" -eq 0 ]; then set -- --no-sandbox "$@"; fi
    "$browser" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --hide-scrollbars \
        --user-data-dir="$scratch/profile" "$@" "file://$scratch/report.html" 2>"$scratch/log" ||
        fail "chromium failed: $(tail -n 5 "$scratch/log")"
}

browse --dump-dom >"$scratch/dom"

# Chromium writes a < in text as &lt;, so each one that is left opens an element.
known='html|head|meta|title|style|body|h1|h2|h3|nav|a|p|code|dl|dt|dd|div|span|small'
known="$known|table|thead|tbody|tr|th|td|figure|figcaption|svg|rect|line|polyline|polygon|text"
strays=$(grep -oE '<[a-zA-Z][^ />]*' "$scratch/dom" | cut -c2- | sort -u | grep -vxE "$known" || true)
[ -z "$strays" ] || fail "a name became markup; unexpected elements: $strays"

for figure in 05 06 07 08 09 10 11 13 14 15 holes; do
    grep -q "<figure id=\"figure-$figure\"><svg" "$scratch/dom" || fail "figure-$figure is missing"
done

for name in "$@"; do
    text=$(printf '%s\n' "$name" | sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g')
    # A figure's text is on a line of its own.
    grep -qxF -- "$text" "$scratch/dom" || fail "no figure shows $name as text"
    grep -qF -- ">$text<" "$scratch/dom" || fail "no table shows $name as text"
done

rm -f "$dir/report.png"
# A screenshot shows one window, and this one is tall enough for eight data sets.
browse --window-size=1200,26000 --screenshot="$dir/report.png" >/dev/null
[ -s "$dir/report.png" ] || fail "chromium saved no screenshot"
echo "report.html shows all figures and no stray markup; see $dir/report.png"
