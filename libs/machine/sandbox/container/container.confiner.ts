import { randomBytes } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  type Launch,
  PROXY_VARIABLES,
  removeTree,
  supervisorScript,
} from "#process";
import { type Confinement, INNER_TEMP, type Starter } from "../confinement.js";
import { hideLiveSockets } from "../live-sockets.js";
import { INNER_HOME, INNER_WORKSPACE } from "../mounts.js";
import { proxyPortBeside, withPrivateNetwork } from "../private-network.js";
import { ContainedProcess } from "./contained-process.js";
import { type Bind, bindsOf, mountOption } from "./container.binds.js";
import { findEngine } from "./engine.js";
import { KEEPER_SCRIPT } from "./keeper.script.js";

/** Room for the keeper, and for the sampler to see an overrun before the kernel acts. */
const SPARE_BYTES = 128 * 1024 * 1024;

const NOBODY = 65_534;

/** They describe this machine, and the image has its own. */
const MACHINE_VARIABLES =
  /^(USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_ALL|LC_CTYPE)$/;

/** Both engines hand these on unasked, with any password in them. */
const ENGINE_PROXIES = [
  ...PROXY_VARIABLES,
  ...["FTP_PROXY", "ftp_proxy", "ALL_PROXY", "all_proxy"],
];

const ISOLATION = [
  ...["--rm", "--interactive", "--pull=never", "--network=none", "--read-only"],
  ...["--cap-drop=ALL", "--security-opt=no-new-privileges"],
  // SELinux would otherwise refuse the workspace, or have it relabelled.
  "--security-opt=label=disable",
  // The stream holds secrets, which the engine must not store.
  ...["--log-driver=none", "--no-healthcheck"],
  ...["/tmp", "/var/tmp"].map((path) => `--tmpfs=${path}:exec,mode=1777`),
  ...ENGINE_PROXIES.map((name) => `--env=${name}=`),
  ...["--workdir=/", "--entrypoint=/bin/sh"],
];

/** The shell stays the first process, because it collects orphans, which Node does not. */
const FIRST_PROCESS = 'node -e "$0"; exit $?';

/** A container of the image, with no network, that shows what the view shows. */
export function confineInContainer(
  image: string,
  launch: Launch,
  confinement: Confinement,
): Launch & { start: Starter } {
  const { view, access, gateway, tempDirectory, onEnd } = confinement;
  const engine = findEngine();
  const proxyPort = proxyPortBeside(access.ports);
  if (process.platform === "linux") hideLiveSockets(view, access);
  const blanks = mkdtempSync(join(dirname(tempDirectory), "blanks-"));
  onEnd(() => removeTree(blanks));

  const binds = [...bindsOf(view, blanks), ...fixedBinds(confinement)];
  const ceiling = launch.mostBytes && Math.ceil(launch.mostBytes + SPARE_BYTES);
  const args = [
    ...ISOLATION,
    ...userOptions(engine, launch),
    ...(ceiling ? [`--memory=${ceiling}`, `--memory-swap=${ceiling}`] : []),
    `--pids-limit=${launch.mostThreads ?? -1}`,
    ...binds.map(mountOption),
    ...[image, "-c", FIRST_PROCESS, KEEPER_SCRIPT],
  ];
  const own = Object.entries(launch.env).filter(
    ([name]) => !MACHINE_VARIABLES.test(name) || access.env.includes(name),
  );
  const tag = `HEDDLE_${randomBytes(12).toString("hex")}`;
  const start: Starter = ({ stdinFile, hasInput, signal }) =>
    ContainedProcess.start(
      {
        args,
        start: {
          args: [
            ...["-c", supervisorScript("linux"), "sh", tag],
            ...[launch.program, ...launch.args],
          ],
          cwd: launch.cwd,
          env: withPrivateNetwork(Object.fromEntries(own), proxyPort),
          machinePath: process.env.PATH ?? "",
          ports: [proxyPort, ...new Set(access.ports)],
          stdinFile,
          hasInput,
          hasServices: Boolean(launch.hasServices),
          memoryCeiling: ceiling,
        },
        relay: (port, connection) => {
          if (port === proxyPort) gateway.toProxy(connection);
          else if (access.ports.includes(port))
            gateway.toPort(connection, port);
          else connection.destroy();
        },
      },
      signal,
    );
  view.set("scratch", ["/tmp", "/var/tmp"]);
  return { ...launch, start };
}

/** What the command writes must belong to the server's user. */
function userOptions(engine: string, { hasServices }: Launch): string[] {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const own = `--user=${uid}:${gid}`;
  if (!basename(engine).startsWith("podman")) return [own];
  if (uid !== 0) return [own, "--userns=keep-id"];
  if (!hasServices) return [own];
  // Databases refuse to run as root, so inside it goes by another name. The image's own users move up by one.
  return [
    `--user=${NOBODY}:${NOBODY}`,
    ...[`--uidmap=${NOBODY}:${uid}:1`, `--uidmap=0:1:${NOBODY}`],
    ...[`--gidmap=${NOBODY}:${gid}:1`, `--gidmap=0:1:${NOBODY}`],
  ];
}

function fixedBinds({ tempDirectory, mounts }: Confinement): Bind[] {
  const sources = {
    [INNER_TEMP]: tempDirectory,
    ...(mounts && {
      [INNER_WORKSPACE]: mounts.work,
      [INNER_HOME]: mounts.home,
    }),
  };
  return Object.entries(sources).map(([target, source]) => ({
    source,
    target,
    isWritable: true,
  }));
}
