"""Prints the file name of a package's Linux wheel for the machine that it is built for."""

import os
import platform
import sys

MACHINES = {"x86_64": "x86_64", "amd64": "x86_64", "i386": "i686", "i686": "i686"}
MACHINE = MACHINES[os.environ.get("TARGET_MACHINE", platform.machine()).lower()]


def main():
    name, version = sys.argv[1:]
    print(f"{name.replace('-', '_')}-{version}-py3-none-linux_{MACHINE}.whl")
