"""The names that the static screen refuses, each with its reason."""

RUNS_TEXT = "runs text as code"
FILES = "reaches files"
INTERNALS = "reaches the interpreter's internals"
SYSTEM = "reaches the system through an allowed module"


def _because(reason: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), reason)


BUILTINS = {
    **_because(RUNS_TEXT, "eval exec compile breakpoint"),
    **_because(FILES, "open"),
    **_because(INTERNALS, "__import__ __builtins__ __loader__ __spec__ help"),
}
ON_ANYTHING = {
    **_because(INTERNALS, "__globals__ __subclasses__ __builtins__ __import__ __loader__ __spec__ __code__"),
    **_because(INTERNALS, "__closure__ __bases__ __base__ __mro__ __self__ __reduce__ __reduce_ex__"),
    **_because(INTERNALS, "_getframe currentframe tb_frame gi_frame cr_frame ag_frame gi_code"),
    **_because(INTERNALS, "f_back f_globals f_locals f_builtins f_code"),
    **_because(FILES, "tofile fromfile"),
    **_because(SYSTEM, "sys _sys os _os builtins bltns importlib subprocess"),
}
ON_MODULES = {
    **_because(INTERNALS, "__dict__ __getattribute__ inspect gc"),
    **_because(SYSTEM, "ctypes ctypeslib cffi _ctypes llvmlite externals pycc cext runtests testing tests"),
    **_because(SYSTEM, "f2py distutils socket shutil pathlib tempfile threading _thread multiprocessing"),
    **_because(RUNS_TEXT, "eval exec get_type_hints ForwardRef _create_fn pickle cloudpickle marshal"),
    **_because(FILES, "open io datasets readwrite load save savez savez_compressed loadtxt savetxt"),
    **_because(FILES, "genfromtxt memmap open_memmap fromregex DataSource npyio load_npz save_npz"),
    **_because(FILES, "open_file codecs _io linecache tool main chdir"),  # as in json.tool and base64.main
}
FILE_PREFIXES = ("read_", "write_")  # networkx has dozens


def on_module(name: str) -> str | None:
    """Return why the name is refused as an attribute of a module, or None if it is allowed."""
    return ON_ANYTHING.get(name) or (FILES if name.startswith(FILE_PREFIXES) else ON_MODULES.get(name))
