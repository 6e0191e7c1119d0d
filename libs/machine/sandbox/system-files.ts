import { LRUCache } from "lru-cache";
import { constants, lstatSync } from "node:fs";
import { join } from "node:path";
import { mayAccess, readableEntriesIn } from "#process";

/** The machine's programs and their settings, which every sandbox shows. */
export const SYSTEM_FOLDERS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt"],
  ...["/nix/store", "/snap", "/home/linuxbrew/.linuxbrew"],
  ...["/sys/devices/system/cpu", "/sys/fs/cgroup", "/var/lib/ca-certificates"],
];

/** Where people keep settings among those, and how deep. Further down, /opt holds whole toolchains. */
const SEARCHED = { "/etc": Infinity, "/usr/local/etc": Infinity, "/opt": 2 };

/** A service's variables and a package manager's login, which are often left readable by all. */
const OPEN_SECRETS =
  /^\/etc\/(environment|default|sysconfig|systemd|supervisor|heddle.*|apt\/auth\.conf.*)$|\/\.env(\.[^/]+)?$/;

/** Where servers keep their data and sockets. A socket that is opened later cannot be hidden by itself. */
const SERVERS_FOLDER = /\/(var|run|tmp)$/;
const SERVERS_FOLDERS = [
  "/usr/local/var",
  "/usr/local/run",
  "/home/linuxbrew/.linuxbrew/var",
];

const cache = new LRUCache<string, string[]>({
  max: 1,
  ttl: 30_000,
  memoMethod: () => [
    ...SERVERS_FOLDERS,
    ...Object.entries(SEARCHED).flatMap(([folder, depth]) =>
      secretsUnder(folder, depth),
    ),
  ],
});

/** What the system's folders hold that a sandbox must hide. */
export function systemSecrets(): string[] {
  return cache.memo("all");
}

/**
 * A command has the server's user and groups, so dropping capabilities does not close a file that
 * only they can read. Each mount takes time, so an empty file, or one closed to us too, is left out.
 */
export function secretsUnder(folder: string, depth: number): string[] {
  if (!mayAccess(folder, constants.X_OK)) return [];
  return readableEntriesIn(folder).flatMap((entry) => {
    // What a link leads to is judged where it lies.
    if (entry.isSymbolicLink()) return [];
    const path = join(folder, entry.name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    if (stats.isSocket()) return [path];
    const isFolder = stats.isDirectory();
    const isPrivate =
      OPEN_SECRETS.test(path) || (isFolder && SERVERS_FOLDER.test(path));
    if (stats.mode & constants.S_IROTH && !isPrivate)
      return isFolder && depth > 1 ? secretsUnder(path, depth - 1) : [];
    const isExposed = isFolder
      ? mayAccess(path, constants.X_OK)
      : stats.size > 0 && mayAccess(path, constants.R_OK);
    return isExposed ? [path] : [];
  });
}
