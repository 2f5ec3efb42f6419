"""The names that a server answers to when it is open to a network and PODIUM_HOSTS is not set."""

import itertools
import socket
from ipaddress import ip_address

import psutil


def own_names(host: str) -> list[str]:
    """Return this machine's addresses (not link-local) and names, as they appear in a Host header.

    Accepting any name would let a web page reach the server through a name that the page's owner controls.
    """
    interfaces = itertools.chain(*psutil.net_if_addrs().values())
    given = [each.address for each in interfaces if each.family in (socket.AF_INET, socket.AF_INET6)]
    addresses = [each for each in map(ip_address, given) if not (each.is_loopback or each.is_link_local)]
    names = [str(each) for each in sorted(addresses, key=lambda each: each.version)]
    name = socket.gethostname().lower()
    names += [name, f"{name.partition('.')[0]}.local", *([] if host in ("0.0.0.0", "::") else [host.lower()])]
    return list(dict.fromkeys(f"[{each}]" if ":" in each else each for each in names))
