from pathlib import Path

from . import files

for name, text in files().items():
    (Path(__file__).parents[3] / "src/ptree/conformance/v1" / name).write_bytes(text.encode())
