import { normalize } from "node:path";
import type { Access } from "#shapes";
import { INNER_TEMP } from "./confinement.js";
import { type FileView, isWithin, realPath } from "./file-view.js";
import { listeningPorts } from "./listening-ports.js";
import { REMOVED_LOGIN } from "./mirrors/mirrors.js";
import { INNER_HOME, INNER_WORKSPACE } from "./mounts.js";

const NAMED = 3;
const LOWEST_ALLOWED_PORT = 1024;
/** A web server's "404 Not Found" is about a route, which may be spelled like a folder. */
const MISSING =
  /^(?!.*\b404\b).*\b(no such file|not found|cannot find|can't open|cannot open|can't cd|nonexistent|ENOENT|not permitted|EPERM)\b/i;
const READ_ONLY = /read-only file system|\bEROFS\b/i;
const REFUSED = /refused|failed to connect|couldn't connect/i;
/** Whole phrases, because compilers and package managers also fail to "resolve" things. */
const NO_NETWORK =
  /getaddrinfo (EAI_AGAIN|ENOTFOUND)|connect ENETUNREACH|network is unreachable|could not resolve host|failure in name resolution/i;
const CANNOT_LISTEN =
  /\b(listen|bind)\b.*(EPERM|not permitted)|not permitted.*\b(listen|bind)\b/i;
/** A program starts its complaint with its own path. */
const SPEAKER = /^\/\S*bin\/[^\s:]+: /;
const PATH = /(?<=['"‘])\/[^'"’\n]+|(?<![\w.:/~'"‘])\/[^\s'"’:,)]+/g;
const LOOPBACK_PORT =
  /(?:127\.0\.0\.1|localhost|::1\]?)(?::|\b.{0,4}port )(\d+)/g;

/**
 * The proxy knows what it refused. The kernel tells no one, so the rest is read from the
 * command's own complaints, and said only where the sandbox really would have caused them.
 */
export function nameDenials(
  output: string,
  seen: { view: FileView; access: Access; refusedHosts: Iterable<string> },
): string[] {
  const lines = output.split("\n").map((line) => line.replace(SPEAKER, ""));
  const find = (complaint: RegExp, pattern: RegExp): string[] => {
    const found = lines
      .filter((line) => complaint.test(line))
      .flatMap((line) => [...line.matchAll(pattern)])
      .map((match) => match[1] ?? match[0]);
    return [...new Set(found)];
  };
  const hidden = find(MISSING, PATH).filter((path) => {
    const real = realPath(path);
    return real && isAbsentInside(real, seen.view);
  });
  const readOnly = find(READ_ONLY, PATH).filter(
    (path) => !isWritable(normalize(path), seen.view),
  );
  // Where nothing listens outside either, the command's own server is what is missing.
  const ports = find(REFUSED, LOOPBACK_PORT)
    .map(Number)
    .filter((port) => port >= LOWEST_ALLOWED_PORT)
    .filter((port) => !seen.access.ports.includes(port))
    .filter((port) => listeningPorts().includes(port));
  const say = (
    found: Iterable<string | number>,
    sentence: (list: string) => string,
  ): string[] => {
    const list = [...found].slice(0, NAMED).join(", ");
    return list ? [sentence(list)] : [];
  };
  return [
    ...say(
      seen.refusedHosts,
      (list) =>
        `The sandbox refused a connection to ${list}; to allow it, add the host to \`hosts\`.`,
    ),
    ...say(
      ports,
      (list) =>
        `The sandbox does not reach this machine's port ${list}; to allow it, add it to \`ports\`.`,
    ),
    ...say(
      hidden,
      (list) =>
        `The sandbox hides ${list}; to allow reading, add it to \`paths\`.`,
    ),
    ...say(
      readOnly,
      (list) =>
        `The sandbox refused a write to ${list}; only the workspace, $HOME and $TMPDIR can be written.`,
    ),
    ...(process.platform === "darwin" &&
    !seen.access.listen &&
    CANNOT_LISTEN.test(output)
      ? [
          "The sandbox refused to open a port; to allow it, set `listen: true` under `workspace`.",
        ]
      : []),
    ...(output.includes(REMOVED_LOGIN)
      ? [
          "The sandbox took a login out of a mirror's address; to pass it, put the address in the tool's variable, such as PIP_INDEX_URL, and name that in `workspace.env`.",
        ]
      : []),
    ...(NO_NETWORK.test(output)
      ? [
          "The sandbox has no direct network; a program reaches `hosts` through the proxy in $HTTPS_PROXY.",
        ]
      : []),
  ];
}

/** A hidden folder still exists inside if it is scratch space, or leads to something that is shown. */
function isAbsentInside(path: string, view: FileView): boolean {
  if (view.shows(path) || /^\/(dev|proc)(\/|$)/.test(path)) return false;
  return !view
    .rules()
    .some((rule) => rule.visibility !== "hidden" && isWithin(rule.path, path));
}

function isWritable(path: string, view: FileView): boolean {
  return (
    ["write", "scratch"].includes(view.of(path)) ||
    [INNER_TEMP, INNER_WORKSPACE, INNER_HOME].some((own) => isWithin(path, own))
  );
}
