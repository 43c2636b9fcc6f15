#!/bin/bash
set -eu
exec vllm serve "$(dirname "$0")/model" --port "${PORT:-8000}"
