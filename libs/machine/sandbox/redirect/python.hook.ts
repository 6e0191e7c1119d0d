import type { CheckoutMap } from "./checkout.map.js";

/**
 * A `sitecustomize.py`, which Python runs once it has read the `.pth` files. Whatever an editable
 * install or a link would import from the checkout then comes from the workspace, or not at all.
 */
export function pythonHook({
  checkout,
  workspace,
  kept,
}: Pick<CheckoutMap, "checkout" | "workspace" | "kept">): string {
  return `import os, sys
CHECKOUT, WORKSPACE, KEPT = ${JSON.stringify([checkout, workspace, kept])}
${HOOK}`;
}

/**
 * `python -I` and `-E` ignore PYTHONPATH. Given their arguments, this file starts Python again with
 * the same options, loads the hook beside it, and then runs what the arguments name.
 */
export const ISOLATED_START = `import os, re, runpy, sys

def restart(args):
    options, rest = [], list(args)
    while rest and re.match("-[^-]", rest[0]):
        flags, takes, value = re.match("(?s)-([^cmWX]*)([cmWX]?)(.*)", rest.pop(0)).groups()
        options += ["-" + flags] if flags else []
        if takes:
            rest[:0] = ["-" + takes] + ([value] if value else [])
        if takes in ("c", "m"):
            break
        if takes:
            options, rest = options + ["".join(rest[:2])], rest[2:]
    is_isolated = any(re.match("-[^WX]*[IE]", each) for each in options)
    if is_isolated and rest and (rest[0] in ("-c", "-m") and rest[1:] or os.path.exists(rest[0])):
        args = options + [__file__, "run"] + rest
    os.execv(sys.executable, [sys.executable] + args)

def run(first, *rest):
    here = os.path.dirname(__file__)
    is_safe = os.path.realpath(sys.path[0]) != os.path.realpath(here)
    if not is_safe:
        del sys.path[0]
    hook = os.path.join(here, "sitecustomize.py")
    with open(hook) as source:
        exec(source.read(), {"__file__": hook, "__name__": "hook"})
    if not is_safe:
        sys.path.insert(0, {"-c": "", "-m": os.getcwd()}.get(first, os.path.dirname(os.path.realpath(first))))
    sys.argv[:] = [first] + list(rest[1:] if first in ("-c", "-m") else rest)
    if first == "-c":
        main = sys.modules["__main__"] = type(sys)("__main__")
        exec(compile(rest[0], "<string>", "exec"), vars(main))
    elif first == "-m":
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(first, run_name="__main__")

if sys.argv[1] == "run":
    run(*sys.argv[2:])
else:
    restart(sys.argv[2:])
`;

/**
 * A script that puts the hook back, which a command such as `PYTHONPATH=. pytest` drops. It leaves
 * PATH first, or a version manager's shim would find it there and call it for ever. Both
 * arguments are quoted for the shell.
 */
export function pythonWrapper(program: string, hookFolder: string): string {
  return `#!/bin/sh
hook=${hookFolder} here=\${0%/*}: all=:$PATH
case $all in *:"$here"*) all=\${all%%:"$here"*}:\${all#*:"$here"}; PATH=\${all#:} ;; esac
case $PYTHONPATH: in "$hook":*) ;; *) export PYTHONPATH="$hook\${PYTHONPATH:+:$PYTHONPATH}" ;; esac
case \${0##*/} in python | python3 | python3.*[0-9]) for word; do
  case $word in --*) ;; -*[IE]*) exec ${program} -I "$hook/isolated_start.py" restart "$@" ;; esac
done ;; esac
exec ${program} "$@"
`;
}

const HOOK = `
def within(path, folder):
    return (path + "/").startswith(folder + "/")

def moved(path):
    real = os.path.realpath(path)
    if any(within(real, folder) for folder in KEPT):
        return path
    # A setup that ran "pip install -e ." in another workspace has left that one in the environment.
    if within(real, POOL):
        slot, _, rest = real[len(POOL) + 1:].partition("/")
        root = os.path.join(POOL, slot, os.path.basename(WORKSPACE))
        if slot.isdigit() and within(real, root):
            return WORKSPACE + real[len(root):]
    if within(real, CHECKOUT) and "/site-packages/" not in real + "/":
        return WORKSPACE + real[len(CHECKOUT):]
    return path

class WorkspaceFinder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        later = sys.meta_path[sys.meta_path.index(cls) + 1:]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec = next(filter(None, specs), None)
        if not spec or not spec.has_location or moved(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(moved(spec.origin)):
            raise ModuleNotFoundError("No module named %r" % name, name=name)
        from importlib.util import spec_from_file_location
        return spec_from_file_location(name, moved(spec.origin))

def listed_paths():
    for folder in sys.path:
        if folder.endswith(("site-packages", "dist-packages")) and os.path.isdir(folder):
            for name in sorted(os.listdir(folder)):
                path = os.path.join(folder, name)
                if name.endswith(".pth") and os.path.isfile(path) and os.access(path, os.R_OK):
                    with open(path, "rb") as lines:
                        for line in lines:
                            if line.startswith((b"/", b".")):
                                yield os.path.join(folder, os.fsdecode(line.rstrip()))

def redirect():
    from importlib.machinery import PathFinder
    here = os.path.dirname(__file__)
    # A folder of links that setuptools made stays, and the finder follows each link.
    sys.path[:] = [each if "__editable__" in each else moved(each) for each in sys.path if each != here]
    # Python skips a listed folder that the sandbox hides, and so do the finders of setuptools.
    sys.path += [moved(each) for each in listed_paths() if moved(each) not in sys.path + [each]]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({key: moved(path) for key, path in mapping.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(moved, paths)
    sys.meta_path.insert(0, WorkspaceFinder)
    if __name__ == "sitecustomize" and PathFinder.find_spec("sitecustomize"):
        # This file has taken the place of the environment's own.
        global ours
        ours = sys.modules.pop("sitecustomize")
        import sitecustomize

POOL = os.path.dirname(os.path.dirname(WORKSPACE))
KEPT += [WORKSPACE] + [
    prefix for prefix in map(os.path.realpath, {sys.prefix, getattr(sys, "base_prefix", sys.prefix)})
    if not within(CHECKOUT, prefix)
]
if sys.version_info >= (3, 6):
    redirect()
`;
