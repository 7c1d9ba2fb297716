"""Runs the package's launch files and executables, for tests and benchmarks.

Where `ros2 launch` is on PATH, it does the launching. Elsewhere the same XML is read here, and
the same executables start with the same parameters and remappings.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

import yaml

ROOT = Path(__file__).resolve().parents[1]
PATIENCE_S = 180
"""Enough for a first start, which compiles, on a loaded machine."""
_GRACE_S = 3
_INNERMOST = re.compile(r"\$\(([\w-]+) ?((?:[^()$]|\([^()$]*\))*)\)")
_FILES = tempfile.TemporaryDirectory(prefix="binloc-launch-")


def executable(name):
    """Where colcon or pip put one of the package's executables."""
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
    folders = [f"{prefix}/lib/binloc_ros" for prefix in prefixes] + [f"{sys.prefix}/bin"]
    found = shutil.which(name, path=os.pathsep.join(folders))
    assert found, f"{name} is not installed"
    return found


def node_command(name, *remappings, namespace="/binloc", **parameters):
    """The command line of `ros2 run binloc_ros NAME`."""
    command = [executable(name), "--ros-args", "-r", f"__ns:={namespace}"]
    for remapping in remappings:
        command += ["-r", remapping]
    return command + (["--params-file", _parameter_file(parameters)] if parameters else [])


def read_launch(file, **arguments):
    """The command lines that a launch file starts."""
    scope = {name: str(value) for name, value in arguments.items()}
    root = ElementTree.parse(ROOT / "launch" / file).getroot()
    commands = list(_walk(root, scope))
    declared = {item.get("name") for item in root.iter("arg")}
    assert set(arguments) <= declared or root.find(".//include") is not None, "unknown argument"
    return commands


@contextmanager
def launch(file, prefix=(), env=None, **arguments):
    """Run a launch file for the length of a `with` block. `prefix` goes before each command."""
    if shutil.which("ros2"):
        given = [f"{name}:={value}" for name, value in arguments.items()]
        commands = [["ros2", "launch", str(ROOT / "launch" / file), *given]]
    else:
        commands = read_launch(file, **arguments)
    with Run([[*prefix, *command] for command in commands], env) as run:
        yield run


class Run:
    """Processes that share one output, each in a process group of its own."""

    def __init__(self, commands, env=None):
        self.commands, self._env = commands, {**os.environ, **(env or {})}
        self._log = tempfile.NamedTemporaryFile("ab", dir=_FILES.name)  # noqa: SIM115
        self.processes = [self._start(command) for command in commands]

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        # A process that is killed leaves Fast DDS's shared memory as it was, for its peers to find.
        self.signal(signal.SIGTERM)
        deadline = time.monotonic() + _GRACE_S
        for process in self.processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
        self.signal(signal.SIGKILL)
        for process in self.processes:
            process.wait()
        if failure:
            print(self.output)
        self._log.close()

    @property
    def output(self):
        return Path(self._log.name).read_text(errors="replace")

    def wait_for_output(self, text, count=1):
        deadline = time.monotonic() + PATIENCE_S
        while True:
            running = any(process.poll() is None for process in self.processes)
            if self.output.count(text) >= count:
                return
            assert running and time.monotonic() < deadline, f"never said {text!r}"
            time.sleep(0.02)

    def wait(self):
        """The exit statuses, once all have ended by themselves."""
        return [process.wait(PATIENCE_S) for process in self.processes]

    def signal(self, number):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, number)

    def restart(self, index):
        """Kill one process without warning, and start it again."""
        os.killpg(self.processes[index].pid, signal.SIGKILL)
        self.processes[index].wait()
        self.processes[index] = self._start(self.commands[index])

    def interrupt(self, within_s=2):
        """Press Ctrl-C, and check that everything ends in time and without a traceback."""
        deadline = time.monotonic() + within_s
        self.signal(signal.SIGINT)
        for process in self.processes:
            assert process.wait(max(deadline - time.monotonic(), 0)) == 0
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 0)
                raise AssertionError(f"{process.args[0]} left a process behind")
        assert "Traceback" not in self.output

    def _start(self, command):
        return subprocess.Popen(
            command,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )


def _walk(parent, scope):
    for element in parent:
        if not _enabled(element, scope):
            continue
        get = element.get
        if element.tag == "arg":
            if get("name") not in scope:
                assert get("default") is not None, f"{get('name')} is required"
                scope[get("name")] = _expand(get("default"), scope)
        elif element.tag == "let":
            scope[get("name")] = _expand(get("value"), scope)
        elif element.tag == "group":
            yield from _walk(element, dict(scope))
        elif element.tag == "include":
            for child in element:
                scope[child.get("name")] = _expand(child.get("value"), scope)
            yield from _walk(ElementTree.parse(_expand(get("file"), scope)).getroot(), scope)
        elif element.tag == "executable":
            yield [*_environment(element, scope), *_words(get("cmd"), scope)]
        else:
            assert element.tag == "node", f"<{element.tag}> is not supported here"
            yield [*_environment(element, scope), *_node(element, scope)]


def _node(element, scope):
    package, name = _expand(element.get("pkg"), scope), _expand(element.get("exec"), scope)
    command = [executable(name)] if package == "binloc_ros" else ["ros2", "run", package, name]
    command += _words(element.get("args", ""), scope)
    if element.get("ros_args"):
        command += ["--ros-args", *_words(element.get("ros_args"), scope)]
    command += ["--ros-args"]
    if element.get("name"):
        command += ["-r", f"__node:={_expand(element.get('name'), scope)}"]
    if element.get("namespace"):
        command += ["-r", f"__ns:=/{_expand(element.get('namespace'), scope).lstrip('/')}"]
    for param in element.findall("param"):
        assert not param.get("from"), "launch_ros drops a mistyped path, so use ros_args"
        text = _expand(param.get("value"), scope)
        value = text if param.get("type") == "str" or not text else yaml.safe_load(text)
        command += ["--params-file", _parameter_file({param.get("name"): value})]
    for remap in element.findall("remap"):
        command += ["-r", _expand(f"{remap.get('from')}:={remap.get('to')}", scope)]
    return command


def _environment(element, scope):
    pairs = [_expand(f"{x.get('name')}={x.get('value')}", scope) for x in element.findall("env")]
    return ["env", *pairs] if pairs else []


def _words(text, scope):
    """Split into words first and substitute after, as launch does."""
    hidden = text
    while _INNERMOST.search(hidden):
        hidden = _INNERMOST.sub(lambda match: f"\1{match[0].encode().hex()}\2", hidden)
    words = shlex.split(hidden)
    while any("\1" in word for word in words):
        words = [re.sub("\1(\\w+)\2", lambda x: bytes.fromhex(x[1]).decode(), w) for w in words]
    return [_expand(word, scope) for word in words]


def _enabled(element, scope):
    def true(text):
        return {"true": True, "1": True, "false": False, "0": False}[_expand(text, scope).lower()]

    return true(element.get("if", "true")) and not true(element.get("unless", "false"))


def _expand(text, scope):
    def substitute(match):
        kind, argument = match.groups()
        if kind == "var":
            return scope[argument]
        if kind == "eval":
            return str(eval(shlex.split(argument)[0], {}))
        if kind == "env":
            return os.environ.get(*shlex.split(argument))
        assert (kind, argument) in {("find-pkg-share", "binloc_ros"), ("dirname", "")}, match[0]
        return str(ROOT if argument else ROOT / "launch")

    while _INNERMOST.search(text):
        text = _INNERMOST.sub(substitute, text)
    return text


def _parameter_file(parameters):
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", dir=_FILES.name, delete=False) as file:
        yaml.safe_dump({"/**": {"ros__parameters": parameters}}, file)
    return file.name


if __name__ == "__main__":  # For `make gazebo`: launching.py FILE [name:=value ...]
    given = dict(argument.split(":=", 1) for argument in sys.argv[2:])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with launch(sys.argv[1], **given) as run:
        shown = 0
        with suppress(KeyboardInterrupt):
            while all(process.poll() is None for process in run.processes):
                time.sleep(0.2)
                news = run.output[shown:]
                shown += len(news)
                print(news, end="", flush=True)
        run.signal(signal.SIGINT)
        failed = any(run.wait())
    sys.exit(failed)
