"""Settings as described, range-checked ROS parameters."""

from array import array
from collections.abc import Iterator, Sequence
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
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.ros.parameter_files import ARGUMENT_PREFIX, check_names
from binloc_ros.ros.settings import (
    NODES,
    SHARED,
    CommandSettings,
    SweepSettings,
    parameter_name,
    parameter_names,
)

Group = TypeVar("Group", bound=Settings)
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_TIGHTER = {"min_angle_deg": max, "max_angle_deg": min, "max_speed_deg": min}


class Parameters:
    """A node's current settings, by class: `parameters[TurnSettings].policy`."""

    def __init__(self, node: Node, groups: tuple[type[Settings], ...]) -> None:
        given = _given_to(node)
        check_names(given, parameter_names(sum(NODES.values(), groups)))
        if SweepSettings in groups:
            given = _bound_by_head_controller(node, given)
        self._settings = {group: _read(group, given) for group in groups}
        for name, value, spec in self._described():
            node.declare_parameter(name, value, _describe(value, spec), ignore_override=True)
        node.add_on_set_parameters_callback(self._change)

    def __getitem__(self, group: type[Group]) -> Group:
        return self._settings[group]  # type: ignore[return-value]

    def __contains__(self, group: type[Settings]) -> bool:
        return group in self._settings

    def _described(self) -> Iterator[tuple[str, Any, Spec]]:
        """Each parameter's name and value as ROS has them, and its description."""
        for group, settings in self._settings.items():
            for field, value, spec in settings.described():
                name = parameter_name(group, field)
                yield name, list(value) if isinstance(value, tuple) else value, spec

    def _change(self, parameters: list[Parameter]) -> SetParametersResult:
        """Apply all of the new values, or none."""
        given = {item.name: item.value for item in parameters}
        try:
            if unset := [name for name, value in given.items() if value is None]:
                raise BinlocError(f"{unset[0]} needs a value")
            self._settings |= {
                group: replace(settings, **values)
                for group, settings in self._settings.items()
                if (values := _values(group, given))
            }
        except BinlocError as error:
            return SetParametersResult(successful=False, reason=str(error))
        # rclpy stores this very list, and Humble has no callback that is meant to change it.
        current = {name: value for name, value, _ in self._described()}
        parameters[:] = [Parameter(x.name, value=current.get(x.name, x.value)) for x in parameters]
        return SetParametersResult(successful=True)


def check_agreement(nodes: Sequence[Parameters]) -> None:
    """Refuse nodes that were told different things about the same head."""
    for group in SHARED:
        for field in fields(group):
            if len({getattr(node[group], field.name) for node in nodes if group in node}) > 1:
                name = parameter_name(group, field.name)
                raise BinlocError(f"all the nodes need the same {name}, so set it under /**")


def _given_to(node: Node) -> dict[str, Any]:
    # rclpy has no public view of the values that were given but are not declared.
    return {name: item.value for name, item in node._parameter_overrides.items()}


def _bound_by_head_controller(sweep: Node, given: dict[str, Any]) -> dict[str, Any]:
    """A sweep's values, and under them the head controller's; of two limits, the tighter.

    Both move the same neck, and people set its limits under either name.
    """
    twin = Node(
        "head_controller",
        context=sweep.context,
        namespace=sweep.get_namespace(),
        enable_rosout=False,
        start_parameter_services=False,
    )
    theirs = _given_to(twin)
    twin.destroy_node()
    theirs = _values(TurnSettings, theirs) | _values(CommandSettings, theirs)
    bound = theirs | given | _values(TurnSettings, given)
    for name in _TIGHTER.keys() & theirs.keys():
        bound[name] = _TIGHTER[name](bound[name], theirs[name])
    return bound | {"policy": "off"} if theirs.get("policy") == "off" else bound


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
        # `ros2 param set` reads off as false and 60 as an integer, and an empty list has no type.
        dynamic_typing=spec.live or value == [],
    )
    if spec.choices:
        descriptor.additional_constraints = "one of " + ", ".join(spec.choices)
    elif spec.limits and isinstance(value, list):
        descriptor.additional_constraints = "each from {:g} to {:g}".format(*spec.limits)
    elif spec.limits and isinstance(value, int):
        low, high = map(int, spec.limits)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif spec.limits:
        least, most = map(float, spec.limits)
        descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    return descriptor
