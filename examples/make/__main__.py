from examples.make import all_files
from examples.make.formats import EXAMPLES, write

for name, content in all_files().items():
    write(EXAMPLES / name, content)
