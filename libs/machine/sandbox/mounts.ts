import { mkdirSync, mkdtempSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findProgram, homePath, removeTree } from "#process";

/** Every workspace has the same paths in the sandbox, so what `setup` bakes them into fits them all. */
export const INNER_WORKSPACE = "/run/workspace";
export const INNER_HOME = "/run/home";
export const INNER_REDIRECTS = "/run/redirects";

/** The two parts of a layer, which lie under the workspace and under the home. */
const LAYER_PARTS = ["work", "home"] as const;

/** How the Linux sandbox shows a workspace at its fixed paths. */
export interface Mounts {
  /** Beside the workspace, where no command can replace it. */
  home: string;
  /** Folders in the cache, the uppermost first. Commands see their files, and write only copies. */
  layers: string[];
}

/** A site's folders, as one command gets them. */
export interface SiteMounts extends Mounts {
  work: string;
  redirects: string;
}

/** `sh -c SCRIPT MOUNT CACHE DEVICES [OPTIONS TARGET]… -- PROGRAM ARGS…` */
const MOUNT_FIRST = `
[ -z "$2" ] || "$0" -n -o remount,bind,ro "$2" || exit 126
cd "$1" || exit 126
shift 2
while [ "$1" != -- ]; do "$0" -n -t overlay -o "$1" overlay "$2" || exit 126; shift 2; done
shift
cd / && exec "$@"
`;

/**
 * The start of bubblewrap's command line, which mounts what bubblewrap cannot in a namespace of the
 * command's own. So no mount outlives it.
 *
 * Root owns the device files, and so could change their mode for the whole machine. Bubblewrap
 * cannot bind a device read-only, but it keeps that of a mount which already is.
 */
export function starter(
  bwrap: string,
  mounts: SiteMounts | undefined,
  onEnd: (cleanUp: () => Promise<void>) => void,
): [string, ...string[]] {
  const overlays = mounts?.layers.length ? overlaysOf(mounts, onEnd) : [];
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  if (uid !== 0 && overlays.length === 0) return [bwrap];
  return [
    findProgram("unshare") ?? "/usr/bin/unshare",
    ...["--user", "--map-root-user", "--mount", "/bin/sh", "-c", MOUNT_FIRST],
    findProgram("mount") ?? "/bin/mount",
    overlays.length > 0 ? homePath("cache") : "/",
    uid === 0 ? "/dev" : "",
    ...[...overlays, "--", bwrap],
    ...(uid === 0
      ? []
      : ["--unshare-user", "--uid", `${uid}`, "--gid", `${gid}`]),
  ];
}

/** Each folder is its own overlay's upper one, so from outside it shows all that commands wrote. */
function overlaysOf(
  mounts: SiteMounts,
  onEnd: (cleanUp: () => Promise<void>) => void,
): string[] {
  const scratch = mkdtempSync(join(dirname(mounts.work), "overlay-"));
  onEnd(() => removeTree(scratch));
  // Options are split at commas and colons, which the home's own path may hold.
  const short = (path: string): string => relative(homePath("cache"), path);
  return LAYER_PARTS.flatMap((part) => {
    mkdirSync(join(scratch, part));
    const options = [
      // Without `volatile`, the end of each command would sync the whole disk.
      "userxattr,volatile",
      `lowerdir=${mounts.layers.map((layer) => short(join(layer, part))).join(":")}`,
      `upperdir=${short(mounts[part])}`,
      `workdir=${short(join(scratch, part))}`,
    ];
    return [options.join(), mounts[part]];
  });
}

/** Bubblewrap's arguments. */
export function fixedBinds({ work, home, redirects }: SiteMounts): string[] {
  return [
    ...["--bind", work, INNER_WORKSPACE, "--bind", home, INNER_HOME],
    ...["--ro-bind-try", redirects, INNER_REDIRECTS],
  ];
}
