#!/usr/bin/env bash
# Trains the shipped model and puts it into the package. Running it again continues a stopped run.
#     tools/rebuild_weights.sh SCREENSHOTS [options of screensr train]
# docs/model-card.md lists the screenshots and the fonts that the shipped weights saw.
set -euo pipefail
screenshots=${1:?usage: $0 SCREENSHOTS [options of screensr train]}
root=$(cd "$(dirname "$0")/.." && pwd)

screensr train fast --data "$screenshots" -o "$root/runs/fast" "${@:2}"
for suffix in .safetensors -x2.onnx -x3.onnx -x4.onnx; do
    cp "$root/runs/fast/model$suffix" "$root/screensr/runtime/weights/fast$suffix"
done
