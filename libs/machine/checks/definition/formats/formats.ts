import type { Format } from "../format.js";
import { cmake } from "./cmake.format.js";
import { gradle } from "./gradle.format.js";
import { makefile } from "./makefile.format.js";
import { packageJson, packageLock } from "./package-json.format.js";
import { pom } from "./pom.format.js";
import { python } from "./python.format.js";
import { rust } from "./rust.format.js";
import { goMod, goWork, ini, requirements } from "./settings-lines.format.js";
import { cargoToml, pyproject } from "./toml.format.js";
import { tsconfig } from "./tsconfig.format.js";
import { viteConfig, vitestInSource } from "./vitest.format.js";

const FORMATS: Format[] = [
  ...[packageJson, packageLock, tsconfig, viteConfig, vitestInSource],
  ...[pyproject, ini, requirements, python],
  ...[cargoToml, rust, goMod, goWork, pom, gradle, cmake, makefile],
];

export function formatOf(path: string): Format | undefined {
  return FORMATS.find(({ files }) => files.test(path));
}
