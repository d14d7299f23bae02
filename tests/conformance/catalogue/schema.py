"""The JSON Schema of version 2 of the vectors: that of version 1, with what has been added."""

import json
from pathlib import Path

from tests.naive.numeric import CRITERIA


def version_2():
    schema = json.loads((Path(__file__).parents[3] / "src/ptree/conformance/v1/schema.json").read_text("utf-8"))
    schema |= {"title": "ptree-vectors/2", "required": ["format", "vectors"]}
    schema["properties"] = {"format": {"const": "ptree-vectors/2"}, "vectors": schema["properties"]["vectors"]}
    kinds = schema["$defs"]
    amount, amounts, position = ({"$ref": f"#/$defs/{name}"} for name in ("amount", "amounts", "position"))

    options = kinds["options"]["properties"]
    options["criterion"]["enum"] += CRITERIA
    options["discrete"]["enum"].append("ordered_subset")
    options["missing_policy"] = {"enum": ["majority", "learned", "impute", "surrogate"]}
    options["costs"] = list_of({"type": "array", "prefixItems": [{"$ref": "#/$defs/values"}, amount], "items": False})
    options |= {"min_branch_rows": amount, "max_leaves": {"type": "integer", "minimum": 1}}

    surrogate = {"$ref": "#/$defs/test", "properties": {"branches": list_of(position)}, "required": ["branches"]}
    kinds["test"]["properties"] |= {"missing": position, "surrogates": list_of(surrogate)}
    kinds["node"]["properties"] |= {"value": {"type": "number"}, "impurity": amount}
    kinds["tree"]["properties"]["format"] = {"enum": ["ptree-tree/1", "ptree-tree/2"]}
    for each in kinds["tree"], kinds["vector"]:
        each["required"].remove("classes")
        each["anyOf"] = [{"required": ["classes"]}, {"required": ["criterion"]}]
        each["properties"] |= {"criterion": {"enum": [*CRITERIA]}, "costs": list_of(amounts)}
    kinds["vector"]["properties"]["id"]["pattern"] = "^[a-z_]+(/[a-z0-9._-]+)+$"
    (predict,) = (each for each in kinds["vector"]["oneOf"] if each["properties"]["task"] == {"const": "predict"})
    predict["properties"]["expected"]["required"].remove("probabilities")
    return schema


def list_of(items):
    return {"type": "array", "items": items}
