#!/bin/sh
# Downloads what `make test-real` runs: fetch.sh DIRECTORY [mcp]. It needs npm and python3, and
# micromamba for the model servers, which `mcp` leaves out.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"

if [ ! -x mcp/node_modules/.bin/mcp-server-everything ]; then
    npm install --prefix mcp --no-audit --no-fund --ignore-scripts \
        @modelcontextprotocol/server-filesystem@2026.8.31 @modelcontextprotocol/server-everything@2026.8.31
fi
ln -sf "$(node -p process.execPath)" mcp/node_modules/.bin/node

if [ ! -x sdk/bin/mcp ]; then
    python3 -m venv sdk
    sdk/bin/pip install --quiet mcp==2.4.1
fi
cp "$here/sdk_server.py" sdk/server.py

if [ "${2-}" = mcp ]; then
    exit
fi

if [ ! -x llama/bin/llama-server ]; then
    micromamba create -y -q -p "$PWD/llama" -c conda-forge 'llama.cpp=9222=cpu*'
fi

if [ ! -x ollama/bin/ollama ]; then
    micromamba create -y -q -p "$PWD/ollama" -c conda-forge 'ollama=0.24.0=cpu*'
fi
cp "$here/Modelfile" .

if [ ! -s model.gguf ]; then
    python3 -m venv tools
    tools/bin/pip install --quiet gguf==0.19.0 huggingface_hub
    tools/bin/python "$here/convert.py" model.gguf
fi
