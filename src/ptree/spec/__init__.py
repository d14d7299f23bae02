"""Each formula and rule of docs/specification.md, once.

| Module | Rules |
|---|---|
| `options` | the terms |
| `weights` | 1, 11 |
| `candidates`, `subsets`, `extra_subsets` | 2, 3 |
| `gain` | 4, 5.2 |
| `partition` | 6, 9.2 |
| `leaves` | 7 |
| `ties` | 5.1, 8 |
| `estimates` | 12.1 |
| `numeric`, `medians`, `absolute_error` | 15 |
| `missing`, `surrogates` | 16 |
| `costs` | 17 |
| `turns` | 18 |

A formula works on the last axes of its arrays. So it serves one candidate, those of a node, or those of a depth.
"""
