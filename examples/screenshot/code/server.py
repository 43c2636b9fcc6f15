"""Answer a screenshot with a page that holds its text."""

import html
import io
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy
import onnxruntime
from PIL import Image

LINE_GAP = 1.4
detect = onnxruntime.InferenceSession("ocr/detect.onnx")
recognise = onnxruntime.InferenceSession("ocr/recognise.onnx")


class Pages(BaseHTTPRequestHandler):
    def do_POST(self):
        picture = Image.open(io.BytesIO(self.rfile.read(int(self.headers["Content-Length"]))))
        [boxes] = detect.run(None, {"image": numpy.asarray(picture)})
        lines = [recognise.run(None, {"image": numpy.asarray(picture.crop(box))})[0] for box in boxes]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f'<pre style="line-height:{LINE_GAP}">{html.escape(chr(10).join(lines))}</pre>'.encode())


HTTPServer(("127.0.0.1", 8000), Pages).serve_forever()
