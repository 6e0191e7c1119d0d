import "./build.js";
import { install } from "./programs.js";
import { toolchainRequirements } from "./toolchains.js";

const { gitLfsRequirement, postgresRequirement, sandboxRequirement } =
  await import("#process");

for (const requirement of [
  postgresRequirement(),
  sandboxRequirement(),
  gitLfsRequirement(),
  ...toolchainRequirements,
]) {
  if (!(await install(requirement))) process.exit(2);
}

// In this same process, so that a signal which ends it ends the tests too.
await import("jest/bin/jest");
