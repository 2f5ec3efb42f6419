"""Prints a usage line for one of its commands, made from the command's signature."""

import inspect
import sys


def copy(source, target, mode="644"):
    return source, target, mode


def join(first, *others):
    return first, others


def main():
    command = {"copy": copy, "join": join}[sys.argv[1]]
    names, rest, _, defaults = inspect.getargspec(command)
    needed = len(names) - len(defaults or ())
    words = [name.upper() if index < needed else f"[{name.upper()}]" for index, name in enumerate(names)]
    print(command.__name__, *words, *([f"[{rest.upper()}...]"] if rest else []))
