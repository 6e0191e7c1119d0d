import { execFileSync } from "node:child_process";
import { TOOLS } from "../../scripts/container-images.js";
import { SANDBOX } from "../support/sandbox.js";

export function useContainers(image: string = TOOLS): void {
  Object.assign(SANDBOX, { isolation: "container", image });
}

export function podman(...args: string[]): string {
  return execFileSync("podman", args, {
    encoding: "utf8",
    stdio: "pipe",
    env: process.env,
  }).trim();
}
