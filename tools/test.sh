#!/usr/bin/env bash
# Sets up whatever is missing, then lints, type-checks and tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v npm >/dev/null || { echo "The checks need Node.js 26, with npm." >&2; exit 1; }
missing=()
for pair in ffmpeg:ffmpeg tesseract:tesseract-ocr chromium:chromium; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
if ((${#missing[@]})); then
    command -v apt-get >/dev/null || { echo "The tests need: ${missing[*]}" >&2; exit 1; }
    as_root=$( ((EUID == 0)) || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
fi

# uv finds or fetches the Python in .python-version, whichever one python3 is.
PATH=$PATH:$PWD/.uv/bin
if ! command -v uv >/dev/null; then
    python3 -m venv .uv
    .uv/bin/pip install -q uv
fi
uv sync -q --all-extras --inexact
PATH=$PWD/.venv/bin:$PATH
npm install --no-audit --no-fund --silent

ruff check .
ruff format --check .
lint-imports --no-logo
mypy
npm run --silent check
pytest --numprocesses 2 --dist loadfile "$@"
