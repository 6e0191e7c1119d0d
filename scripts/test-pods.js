// Runs a real node, and its tests, in namespaces and cgroups of their own: they reach no network, and change nothing of this machine.
import { spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import "./build.js";
import { prepareImages, savePodImages } from "./container-images.js";
import { install } from "./programs.js";

const { kubernetesRequirement, postgresRequirement } = await import("#process");

const CGROUPS = "/sys/fs/cgroup";
const memberships = [
  ...readFileSync("/proc/self/cgroup", "utf8").matchAll(
    /^\d+:(?:name=)?(.*?):(.*)/gm,
  ),
];
if (memberships.length < 2) {
  console.error("This suite can confine a kubelet only with cgroups v1.");
  process.exit(2);
}
for (const needed of [kubernetesRequirement(), postgresRequirement()])
  if (!(await install(needed))) process.exit(2);
await prepareImages({
  containerd: "containerd",
  "/usr/lib/cni/ptp": "containernetworking-plugins",
  conntrack: "conntrack",
  dnsmasq: "dnsmasq-base",
  ip: "iproute2",
  iptables: "iptables",
});

const folder = mkdtempSync(join(tmpdir(), "heddle-node-"));
const cgroups = memberships.map(([, controllers, own]) => {
  const hierarchy = join(CGROUPS, controllers || "unified");
  return { hierarchy, path: join(hierarchy, own, basename(folder)) };
});
const forEachCgroup = (line) => cgroups.map(line).join("\n");

// A cgroup namespace has its root where its maker is.
const OUTSIDE = `
  ${forEachCgroup(({ path }) => `echo $$ >'${path}/cgroup.procs'`)}
  exec unshare --net --mount --pid --cgroup --ipc --uts --kill-child --mount-proc sh -ec "$@"`;

// A kubelet would set the kernel's own settings, and clear away what it finds in the cgroups and these folders.
// It gets copies of the settings that it insists on writing.
// The shell stays the first process, and everything in the namespaces ends with it.
const INSIDE = `
  mount --bind /proc/sys/net /proc/sys/net
  mount --rbind /proc/sys /proc/sys
  mount -o remount,bind,ro /proc/sys
  mount -o remount,bind,ro /sys
  mount --bind "$0" /var/lib
  mount -t tmpfs none /var/log
  mount -t tmpfs none /run
  for name in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
    copy=$(mktemp -p /run); cat /proc/sys/$name >$copy; mount --bind $copy /proc/sys/$name
  done
  mkdir /run/own
  ${forEachCgroup(
    ({ hierarchy, path }) =>
      `mount --bind '${path}' /run/own; umount ${hierarchy}; mount --move /run/own ${hierarchy}`,
  )}
  mount -o remount,bind,ro ${CGROUPS}
  ip link set lo up
  export TEST_NODE_CONFINED=1
  npm run --silent jest -- --runInBand --verbose --testMatch='**/*.pods.ts' "$@"
  exit`;

function makeCgroup({ hierarchy, path }) {
  mkdirSync(path);
  if (basename(hierarchy) !== "cpuset") return;
  // It takes no process until it has these.
  for (const file of ["cpuset.cpus", "cpuset.mems"])
    writeFileSync(join(path, file), readFileSync(join(dirname(path), file)));
}

// The tests get it too, and this process must clean up after them.
process.on("SIGINT", () => {});
try {
  savePodImages(join(folder, "images.tar"));
  cgroups.forEach(makeCgroup);
  const words = [OUTSIDE, "sh", INSIDE, folder, ...process.argv.slice(2)];
  const { status } = spawnSync(
    "setpriv",
    ["--pdeathsig=KILL", "sh", "-ec", ...words],
    { stdio: "inherit" },
  );
  process.exitCode = status ?? 1;
} finally {
  const paths = cgroups.map(({ path }) => path);
  spawnSync("find", [...paths, "-type", "d", "-delete"]);
  rmSync(folder, { recursive: true });
}
