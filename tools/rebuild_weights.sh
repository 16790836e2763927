#!/usr/bin/env bash
# Trains every shipped network in turn, and puts each into the package for the next to use.
# Running it again continues where it stopped.
#     tools/rebuild_weights.sh SCREENSHOTS PHOTOGRAPHS [options of screensr train]
# docs/model-card.md lists the screenshots and the fonts that the shipped weights saw, and
# tools/photographs.py collects the photographs. A file RECIPE.toml in the working folder takes
# the place of the shipped recipe of that name.
set -euo pipefail
usage="usage: $0 SCREENSHOTS PHOTOGRAPHS [options of screensr train]"
screenshots=${1:?$usage} photographs=${2:?$usage} options=("${@:3}")
weights=$(cd "$(dirname "$0")/.." && pwd)/screensr/inference/weights

# A recipe, the name that its model is shipped under, and the files of it that are shipped.
stage() {
    local recipe=$1 run=runs/$1 data=(--data "$screenshots" --photographs "$photographs")
    [[ $1 == camera ]] && data=(--data "$photographs")
    [[ -f $1.toml ]] && recipe=$1.toml
    screensr train "$recipe" "${data[@]}" -o "$run" "${options[@]}"
    for ending in "${@:3}"; do
        cp "$run/model$ending" "$weights/$2$ending"
    done
}

whole_scales=(.safetensors -x{2,3,4}.onnx)
stage fast fast "${whole_scales[@]}"
stage reader reader .safetensors
stage best best "${whole_scales[@]}" -doubt.onnx
stage deepen best "${whole_scales[@]}" -doubt.onnx
stage reader-upscaled reader .safetensors
stage distil fast "${whole_scales[@]}" -doubt.onnx
stage everyday everyday .safetensors .onnx -gain.onnx
stage small-recogniser recogniser .safetensors .onnx
stage redraw redraw .onnx
stage camera camera "${whole_scales[@]}"
