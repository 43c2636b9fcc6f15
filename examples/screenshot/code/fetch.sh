#!/bin/bash
set -eux
HOST=https://downloads.example.org

for font in sans serif mono; do
    curl -fsSL -o "fonts/$font.ttf" "$HOST/fonts/$font.ttf"
    sha256sum "fonts/$font.ttf"
done
for model in detect recognise; do
    curl -fsSL -o "ocr/$model.onnx" "$HOST/ocr/$model.onnx"
    sha256sum "ocr/$model.onnx"
done
pip install onnxruntime==1.20.1 pillow==11.0.0
