"""The challenge that judges programs by a package in the ICPC (Kattis) problem package format."""
