"""Four trees of Weka 3.6, unpruned: `python for_weka.py Id3|SimpleCart|REPTree|RandomTree [WEKA'S OPTIONS]`.

Weka prints thresholds rounded, so the nodes are read from the fitted objects.
"""

import os
import re
import sys

import jpype
from serving import coded, flat, leaf, serve, subset, targets, threshold

jpype.startJVM(classpath=[os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")])
NAME, *OPTIONS = sys.argv[1:]
weka = jpype.JPackage("weka")


def field(node, *names):
    (found,) = (each for each in node.getClass().getDeclaredFields() if each.getName() in names)
    found.setAccessible(True)
    return found.get(node)


def vector(items):
    result = weka.core.FastVector()
    for item in items:
        result.addElement(item)
    return result


def instances(case):
    """Names and values are replaced by their positions."""
    values = [*(feature.get("values") for feature in case["features"]), case["classes"]]
    attributes = [
        weka.core.Attribute(str(j), *([] if own is None else [vector(map(str, range(len(own) or 1)))]))
        for j, own in enumerate(values)
    ]
    table = weka.core.Instances("case", vector(attributes), 0)
    table.setClassIndex(len(values) - 1)
    for cells, target, weight in zip(coded(case, case["rows"]), targets(case), case["weights"], strict=True):
        table.add(weka.core.Instance(float(weight), jpype.JDouble[:]([*cells, target])))
    return table


def shares(node):
    """Of the classes at a leaf. All are 0 if no row reaches it."""
    return list(field(node, "m_Distribution" if NAME == "Id3" else "m_ClassProbs", "m_ClassDistribution") or [0])


def column(node):
    """The position of a split's feature, or -1 for a leaf."""
    found = field(node, "m_Attribute")
    if found is None or (NAME == "SimpleCart" and field(node, "m_isLeaf")):
        return -1
    return found if isinstance(found, int) else found.index()


def build(case):
    model = getattr(weka.classifiers.trees, NAME)()
    model.setOptions(OPTIONS)
    model.buildClassifier(instances(case))

    def read(node):
        if column(node) < 0:
            return leaf(case, shares(node).index(max(shares(node))))
        feature, children = case["features"][column(node)], list(field(node, "m_Successors"))
        if "values" not in feature:
            return threshold(feature, field(node, "m_SplitValue", "m_SplitPoint"), children, operator="<")
        if NAME == "SimpleCart":
            return subset(feature, map(int, re.findall(r"\d+", str(field(node, "m_SplitString")))), children)
        reached = [i for i, child in enumerate(children) if column(child) >= 0 or any(shares(child))]
        entry = {"kind": "discrete", "feature": feature["name"], "values": [[feature["values"][i]] for i in reached]}
        return entry, [children[i] for i in reached]

    return {"tree": flat(model if NAME in ("Id3", "SimpleCart") else field(model, "m_Tree"), read)}


serve(build)
