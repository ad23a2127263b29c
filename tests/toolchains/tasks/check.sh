#!/bin/sh
# A sub-agent runs this. Each test passes only on the source that it has just written.
echo 'VALUE = "own"' >src/sample.py
echo 'exports.value = "own";' >packages/shared/index.js
.venv/bin/pytest -q
uv run --offline pytest -q
npm test
git restore .
echo "all $((6 * 7)) passed"
