#!/usr/bin/env bash
# Writes the page to FOLDER, and the package that it needs beside it: examples/web/build.sh FOLDER.
# Open FOLDER/index.html from the disk, or put the folder on any host.
set -euo pipefail
out=${1:?usage: $0 FOLDER}
here=$(cd "$(dirname "$0")" && pwd)
package=$here/../../bindings/js
"$package/build.sh" "$out"

bundle() { "$package/node_modules/.bin/esbuild" --bundle --minify --log-level=warning "$@"; }
# A page that is opened from a file cannot load a worker's script, so it carries that as text.
bundle "$here/worker.ts" | node -p '`const WORKER = ${JSON.stringify(fs.readFileSync(0, "utf8"))};`' >"$out/page.js"
bundle "$here/page.ts" --loader:.jpg=dataurl >>"$out/page.js"
cp "$here/index.html" "$here/style.css" "$package"/dist/LICENSE-* "$out"
