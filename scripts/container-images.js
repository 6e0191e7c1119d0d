// The images of the container tests. They are made from Debian's packages and this Node, so no registry of images is needed.
import { execFileSync, spawnSync } from "node:child_process";
import {
  copyFileSync,
  cpSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { rootCertificates } from "node:tls";
import { root } from "./checkout.js";
import { install } from "./programs.js";

const DEBIAN = "localhost/heddle-test-debian";
/** Stands in for `node:22-bookworm-slim`. */
export const BASE = "localhost/heddle-test-base";
export const TOOLS = "localhost/heddle-test-tools";
export const HEDDLE = "localhost/heddle-test";
const CLAUDE = "localhost/heddle-test-claude";
/** The tools, and every preset's CLI. */
export const CLIS = "localhost/heddle-test-clis";
/** Heddle's image with Claude Code, as a team would make it for its Jobs. */
export const AGENTS = "localhost/heddle-test-agents";
/** Stands in for Kubernetes' own, whose one process holds a pod's namespaces and collects orphans. */
export const PAUSE = "localhost/heddle-test-pause";

const run = (program, ...args) =>
  execFileSync(program, args, { stdio: ["ignore", 2, 2], env: process.env });
const ask = (script) =>
  execFileSync("sh", ["-c", script], { encoding: "utf8" }).trim();

/** Podman's own are higher than a nested machine may set. */
const ULIMITS = ["nofile=16384:16384", "nproc=16384:16384"];

/** Under these, podman also runs where there is no systemd. */
const PODMAN_SETTINGS = `[containers]
default_ulimits = ${JSON.stringify(ULIMITS)}
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
`;

function build(tag, folder, ...options) {
  const fixed = ["--pull=never", "--network=host", "--format=docker"];
  const limits = ULIMITS.map((limit) => `--ulimit=${limit}`);
  run(
    "podman",
    "build",
    ...fixed,
    ...limits,
    `--tag=${tag}`,
    ...options,
    folder,
  );
}

/** Podman keeps the image, so it is made once. */
function once(tag, make) {
  if (spawnSync("podman", ["image", "exists", tag]).status !== 0)
    fromRecipe(tag, make, "--layers=false");
}

function fromRecipe(tag, make, ...options) {
  const folder = mkdtempSync(join(tmpdir(), "heddle-image-"));
  try {
    const recipe = make(folder);
    if (!recipe) return;
    writeFileSync(join(folder, "Dockerfile"), recipe);
    build(tag, folder, ...options);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Installs podman and these further packages of Debian's, and makes the images. Ends the process if it cannot. */
export async function prepareImages(packageByProgram = {}) {
  const { findProgram, isProgram } = await import("#process");
  const needs = {
    podman: "podman",
    runc: "runc",
    mmdebstrap: "mmdebstrap",
    ...packageByProgram,
  };
  const apt = Object.values(needs);
  const requirement = {
    title: apt.join(", "),
    folder: "containers",
    packages: { conda: [], brew: [], apt },
    isMet: () =>
      Object.keys(needs).every((name) =>
        name.startsWith("/") ? isProgram(name) : findProgram(name),
      ),
  };
  if (!(await install(requirement))) process.exit(2);
  if (!process.env.CONTAINERS_CONF) {
    process.env.CONTAINERS_CONF = join(root, "node_modules/.containers.conf");
    writeFileSync(process.env.CONTAINERS_CONF, PODMAN_SETTINGS);
  }
  makeImages();
}

/** Builds the project's Dockerfile. Podman keeps the layers that have not changed. */
export function buildHeddle() {
  build(HEDDLE, root, "--layers", `--build-arg=BASE=${BASE}`);
}

/** Writes an archive of what a node needs, since it can pull nothing. */
export function savePodImages(archive) {
  buildHeddle();
  const additions = {
    [AGENTS]: `COPY --from=${CLAUDE} /opt/agents /opt/agents
ENV PATH=/opt/agents/bin:$PATH
RUN cd /tmp && npm install ms@2.1.3 && rm -r /tmp/*`,
    [PAUSE]: 'ENTRYPOINT ["tini", "--", "sleep", "infinity"]',
  };
  for (const [tag, lines] of Object.entries(additions))
    fromRecipe(tag, () => `FROM ${HEDDLE}\n${lines}`, "--layers");
  run(
    "podman",
    "save",
    "--multi-image-archive",
    `--output=${archive}`,
    HEDDLE,
    AGENTS,
    PAUSE,
  );
}

const withAgents = (packages) =>
  `RUN npm install --global --prefix /opt/agents ${packages} && rm -r /root/.npm`;

function makeImages() {
  once(DEBIAN, (folder) => {
    const archive = join(folder, "debian.tar");
    const unwanted = ["doc", "man", "locale"].map(
      (name) => `--dpkgopt=path-exclude=/usr/share/${name}/*`,
    );
    const options = ["--variant=apt", "--dpkgopt=force-unsafe-io", ...unwanted];
    run("mmdebstrap", ...options, "bookworm", archive);
    run("podman", "import", archive, DEBIAN);
  });
  once(BASE, (folder) => {
    const npm = dirname(dirname(realpathSync(ask("command -v npm"))));
    cpSync(npm, join(folder, "npm"), { recursive: true });
    copyFileSync(process.execPath, join(folder, "node"));
    const { NODE_EXTRA_CA_CERTS: trusted } = process.env;
    if (trusted) copyFileSync(trusted, join(folder, "trusted.pem"));
    else writeFileSync(join(folder, "trusted.pem"), rootCertificates[0]);
    return `FROM ${DEBIAN}
COPY node /usr/local/bin/
COPY npm /usr/local/lib/node_modules/npm
COPY trusted.pem /usr/local/share/
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
ENV NODE_EXTRA_CA_CERTS=/usr/local/share/trusted.pem npm_config_registry=${ask("npm config get registry")}
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm && useradd --uid 1000 --create-home node`;
  });
  fromRecipe(
    TOOLS,
    () => `FROM ${BASE}
RUN mkdir -p /usr/share/man/man1 && apt-get update && apt-get install --yes --no-install-recommends git maven postgresql ripgrep && rm -rf /var/lib/apt/lists/*
RUN mkdir /toolchain && printf '#!/bin/sh\\necho "$GREETING"' >/toolchain/greet && chmod 755 /toolchain/greet
ENV PATH=/toolchain:$PATH GREETING="from the image"`,
    "--layers",
  );
  once(
    CLAUDE,
    () => `FROM ${TOOLS}
${withAgents("@anthropic-ai/claude-code")}
ENV PATH=/opt/agents/bin:$PATH`,
  );
  once(
    CLIS,
    () =>
      `FROM ${CLAUDE}\n${withAgents("@openai/codex @google/gemini-cli opencode-ai")}`,
  );
}
