"""Reading YAML so that text stays text, and anchors cannot make it huge."""

from typing import Any

import yaml

MOST_VALUES = 200_000


class TextLoader(yaml.BaseLoader):
    """YAML without guessed types: `no` and `007` stay text until a typed field reads them."""

    def __init__(self, stream: Any) -> None:
        super().__init__(stream)
        self.aliased: set[Any] = set()
        self.sizes: dict[Any, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        is_alias, node = self.check_event(yaml.AliasEvent), super().compose_node(parent, index)
        if is_alias:
            self.aliased.add(node)
        else:
            self.sizes[node] = 1 + sum(self.sizes.get(child, 0) for child in children(node))
        if self.sizes.get(node, 0) > MOST_VALUES:
            problem = f"with its anchors expanded it has over {MOST_VALUES:,} values"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
        return node

    def is_spare(self, node: Any) -> bool:
        """Whether a value is there only to be referred to, as `defaults: &defaults` is."""
        inside = children(node)
        return node in self.aliased or (bool(inside) and self.aliased.issuperset(inside))

    def construct_scalar(self, node: Any) -> Any:
        if node.style is None and node.value in ("", "~", "null"):
            return None
        return node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, value = str(key_node.value), self.construct_object(value_node, deep=True)
            if key == "<<":
                for parent in value if isinstance(value, list) else [value]:
                    inherited = parent | inherited
            elif key in own:
                problem = f"{key} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key_node.start_mark)
            else:
                own[key] = value
        return inherited | own


def children(node: Any) -> list[Any]:
    if isinstance(node, yaml.MappingNode):
        return [value for _, value in node.value]
    return node.value if isinstance(node, yaml.SequenceNode) else []
