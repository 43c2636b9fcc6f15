version: 1
name: screenshot
base_model: none
sources:
  - {name: public_examples, role: calibration, path: data/public_examples.jsonl, rows: 25, provided: true}
  - {name: fonts, role: asset, path: fonts/, url: "https://downloads.example.org/fonts/"}
  - name: ocr-detect
    role: asset
    path: ocr/detect.onnx
    url: https://downloads.example.org/ocr/detect.onnx
    sha256: e7262f085bf043bb5198c3d6024e1ef908cb7d962ac3e37636c82e5447b0d58e
  - name: ocr-recognise
    role: asset
    path: ocr/recognise.onnx
    url: https://downloads.example.org/ocr/recognise.onnx
    sha256: e0a81065a9c7ac24774221715773cb7da17745c4b5ffcac0c40b02d0348b2bda
  - {name: wheels, role: asset, pypi: [onnxruntime==1.20.1, pillow==11.0.0]}
serve: [python code/server.py]
evidence: {logs: [logs/downloads.log], code: [code/], transcripts: [trajectory.jsonl]}
