"""Settings as described, range-checked ROS parameters."""

from array import array
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar, get_args

import yaml
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.settings import Settings, Spec
from binloc_ros.ros.parameter_files import ARGUMENT_PREFIX, check_names
from binloc_ros.ros.settings import NODES, SHARED, parameter_name, parameter_names

Group = TypeVar("Group", bound=Settings)
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class Parameters:
    """A node's current settings, by class: `parameters[TurnSettings].policy`."""

    def __init__(self, node: Node, groups: tuple[type[Settings], ...]) -> None:
        # rclpy has no public view of the values that were given but are not declared.
        given = {name: item.value for name, item in node._parameter_overrides.items()}
        check_names(given, parameter_names(sum(NODES.values(), groups)))
        self._settings = {group: _read(group, given) for group in groups}
        for group, settings in self._settings.items():
            for field, value, spec in settings.described():
                node.declare_parameter(
                    parameter_name(group, field),
                    list(value) if isinstance(value, tuple) else value,
                    _describe(value, spec),
                    ignore_override=True,
                )
        node.add_on_set_parameters_callback(self._change)

    def __getitem__(self, group: type[Group]) -> Group:
        return self._settings[group]  # type: ignore[return-value]

    def __contains__(self, group: type[Settings]) -> bool:
        return group in self._settings

    def _change(self, parameters: list[Parameter]) -> SetParametersResult:
        """Apply all of the new values, or none."""
        given = {item.name: item.value for item in parameters}
        try:
            self._settings = {
                group: replace(settings, **_values(group, given))
                for group, settings in self._settings.items()
            }
        except BinlocError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def check_agreement(nodes: Sequence[Parameters]) -> None:
    """Refuse nodes that were told different things about the same head."""
    for group in SHARED:
        for field in fields(group):
            if len({getattr(node[group], field.name) for node in nodes if group in node}) > 1:
                name = parameter_name(group, field.name)
                raise BinlocError(f"all the nodes need the same {name}, so set it under /**")


def _read(group: type[Settings], given: dict[str, Any]) -> Settings:
    """Defaults, then parameters, then those launch arguments that were not left empty."""
    arguments = {}
    for field in fields(group):
        name = parameter_name(group, field.name)
        if text := given.get(ARGUMENT_PREFIX + name):
            arguments[name] = text if field.type is str else _parse(name, text)
    return group(**_values(group, given | arguments))


def _parse(name: str, text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        raise BinlocError(f"cannot read {text!r} as a value of {name}") from None


def _values(group: type[Settings], given: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for field in fields(group):
        name = parameter_name(group, field.name)
        if (value := given.get(name)) is None:
            continue
        if get_args(field.type):
            items = value if isinstance(value, list | tuple | array) else [value]
            values[field.name] = tuple(_cast(name, x, get_args(field.type)[0]) for x in items)
        elif value is False and "off" in field.metadata["spec"].choices:
            values[field.name] = "off"  # YAML reads a bare `off` as false.
        else:
            values[field.name] = _cast(name, value, field.type)
    return values


def _cast(name: str, value: Any, kind: Any) -> Any:
    """People write 80 for 80.0, and call a joint 1."""
    if type(value) is kind or (type(value) is int and kind in (float, str)):
        return kind(value)
    raise BinlocError(f"{name} must be {_KINDS[kind]}, not {value!r}")


def _describe(value: Any, spec: Spec) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=f"{spec.description} [{spec.unit}]" if spec.unit else spec.description,
        read_only=not spec.live,
        dynamic_typing=value == (),  # An empty list has no type.
    )
    if spec.choices:
        descriptor.additional_constraints = "one of " + ", ".join(spec.choices)
    elif spec.limits and isinstance(value, tuple):
        descriptor.additional_constraints = "each from {:g} to {:g}".format(*spec.limits)
    elif spec.limits and isinstance(value, int):
        low, high = map(int, spec.limits)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif spec.limits:
        least, most = map(float, spec.limits)
        descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    return descriptor
