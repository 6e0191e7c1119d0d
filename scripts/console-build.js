import * as fs from "node:fs";
import { inRoot, step, whenChanged } from "./checkout.js";

const FOLDER = "apps/console";
const SHARED = "../../libs/shapes/text/figures.ts";

/** The versions of what the console's sources import, so that no other package's update counts. */
function versionsUsedBy(texts) {
  const { packages } = JSON.parse(fs.readFileSync(inRoot("package-lock.json")));
  const imports = texts.join().matchAll(/from "((?:@[\w-]+\/)?\w[\w-]*)/g);
  return [...new Set([...imports].map(([, name]) => name))].map(
    (name) => packages[`node_modules/${name}`]?.version,
  );
}

export function buildConsole() {
  const files = fs
    .readdirSync(inRoot(FOLDER), { recursive: true })
    .filter((name) => /(?<!\.spec|\.d)\.(tsx?|css|html|svg|js)$/.test(name))
    .concat(SHARED)
    .sort();
  const texts = files.map((name) =>
    fs.readFileSync(inRoot(FOLDER, name), "utf8"),
  );
  const inputs = [...files, ...texts, ...versionsUsedBy(texts)].join("\0");
  whenChanged("dist/console/build.stamp", inputs, () =>
    step(process.execPath, ["node_modules/vite/bin/vite.js", "build", FOLDER]),
  );
}
