#!/usr/bin/env bash
# Trains every shipped network in turn, and puts each into the package for the next to use.
# Running it again continues where it stopped.
#     tools/rebuild_weights.sh SCREENSHOTS [options of screensr train]
# docs/model-card.md lists the screenshots and the fonts that the shipped weights saw.
set -euo pipefail
screenshots=${1:?usage: $0 SCREENSHOTS [options of screensr train]}
root=$(cd "$(dirname "$0")/.." && pwd)

stages=(fast:fast reader:reader best:best deepen:best reader-upscaled:reader redraw:redraw distil:fast)
for stage in "${stages[@]}"; do
    run=$root/runs/${stage%:*}
    screensr train "${stage%:*}" --data "$screenshots" -o "$run" "${@:2}"
    for file in "$run"/model*; do
        cp "$file" "$root/screensr/inference/weights/${stage#*:}${file##*/model}"
    done
done
