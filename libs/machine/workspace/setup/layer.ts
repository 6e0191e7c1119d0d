import { chmodSync, lstatSync, mkdirSync, renameSync } from "node:fs";
import { parentsOf } from "#git";
import { type Bytes, toBytes } from "#process";
import type { Recipe } from "./recipe.js";

/**
 * What is known of a stored layer. Its folder holds `work` and `home`, which an overlay can show,
 * and `small`, which is copied into each workspace.
 */
export interface LayerFacts extends Recipe {
  /** Tells it from a layer that is made again under the same key. */
  id: string;
  kind: "setup" | "downloads" | "compiled";
  /** The commit that it was made on, with its submodules' files. */
  commit: string;
  /** The paths in `work`. */
  large: Bytes[];
  /** The paths in `small`. */
  small: Bytes[];
  /** Files that the workspace already has, and that `setup` changed or removed. */
  replaced: Bytes[];
  /** The same for compilers' caches that differ only in their base. */
  lineage?: string;
  /** The one workspace that it fits, because its files hold that path. */
  place?: string;
  /** Set where it fits no other commit, because `setup` moved the branch. */
  pinned?: boolean;
}

export function pathIn(folder: string, path: Bytes): Buffer {
  return Buffer.from(`${toBytes(folder)}/${path}`, "latin1");
}

export function makeParents(folder: string, path: Bytes): void {
  const parent = parentsOf(path).at(-1) ?? "";
  mkdirSync(pathIn(folder, parent), { recursive: true });
}

/** It takes the same time for a folder of any size. */
export function move(path: Bytes, from: string, to: string): void {
  const source = pathIn(from, path);
  const stats = lstatSync(source);
  // Moving a folder needs leave to write to it.
  if (stats.isDirectory()) chmodSync(source, stats.mode | 0o700);
  makeParents(to, path);
  renameSync(source, pathIn(to, path));
}

/** Whether any of the paths is one of the others, or lies above or below one. */
export function collide(paths: Bytes[], others: Bytes[]): boolean {
  const exact = new Set(others);
  const above = new Set(others.flatMap(parentsOf));
  return paths.some(
    (path) =>
      exact.has(path) ||
      above.has(path) ||
      parentsOf(path).some((up) => exact.has(up)),
  );
}
