from pathlib import Path

from . import files

for name, text in files().items():
    folder = Path(__file__).parents[3] / "src/ptree/conformance"
    (folder / (name if "/" in name else f"v1/{name}")).write_bytes(text.encode())
