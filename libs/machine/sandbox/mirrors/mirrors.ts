import { isAbsolute, join } from "node:path";
import { loginsInPath } from "#process";
import { expandHome } from "../file-view.js";
import {
  type ManagerSettings,
  type PackageManager,
  packageManagers,
} from "./package-managers.js";
import { FORMATS, isTree, readTree, type Tree } from "./settings.formats.js";

/** The user's settings for package managers, with no login. */
export interface Mirrors {
  /** By their paths in a private home. */
  files: Record<string, string>;
  /** Certificates and folders of packages that the settings name. */
  paths: string[];
  /** The settings' own files, which a sandbox must hide. */
  sources: string[];
  /** The proxy that npm would use. It may hold a password, so it stays outside the sandbox. */
  proxy?: string;
}

type Leaves = [key: string, value: unknown][];

/** It keeps the address from leading elsewhere, and shows in the error of an install. */
export const REMOVED_LOGIN = "LOGIN_REMOVED_BY_HEDDLE";

const ADDRESS = /https?:\/\/[^\s,|"']+/g;

export function readMirrors(): Mirrors {
  const managers = packageManagers();
  const mirrors: Mirrors = { files: {}, paths: [], sources: [] };
  for (const [name, manager] of Object.entries(managers)) {
    const { all, tree, leaves } = read(manager);
    if (name === "npm") mirrors.proxy = proxyOf(all);
    Object.assign(tree, manager.added);
    if (Object.keys(tree).length > 0)
      mirrors.files[manager.target] = FORMATS[manager.format].stringify(tree);
    mirrors.paths.push(...leaves.flatMap(pathsIn));
    mirrors.sources.push(...sourcesOf(manager));
  }
  return mirrors;
}

/** The server's variables that name a mirror, with no login. */
export function mirrorVariables(): Record<string, string> {
  const all = Object.values(packageManagers());
  return variablesLike(all.flatMap(({ variables }) => variables ?? []));
}

/** The registries that the user's settings name, and whether they stand in for the public one. */
export function mirrorsOf(name: PackageManager): {
  addresses: string[];
  replacesPublic: boolean;
} {
  const manager = packageManagers()[name];
  const { leaves } = read(manager);
  return {
    addresses: leaves.flatMap(
      ([, value]) => String(value).match(ADDRESS) ?? [],
    ),
    replacesPublic: leaves.some(
      ([key, value]) => value && manager.replacing.test(key),
    ),
  };
}

function sourcesOf({ sources }: ManagerSettings): string[] {
  return sources.flatMap((file) => (file ? expandHome(file) : []));
}

function read(manager: ManagerSettings): {
  all: Tree;
  tree: Tree;
  leaves: Leaves;
} {
  const all = sourcesOf(manager)
    .map((file) => readTree(file, manager.format))
    .reduce(merge, {});
  const leaves: Leaves = Object.entries(
    variablesLike(manager.variables ? [manager.variables] : []),
  );
  const keep = (value: unknown, key: string): unknown => {
    if (Array.isArray(value)) {
      const kept = value.flatMap((one: unknown) => keep(one, key) ?? []);
      return kept.length > 0 ? kept : undefined;
    }
    if (isTree(value)) {
      const kept = Object.entries(value)
        .map(([name, one]) => [
          shareable(name),
          keep(one, key ? `${key}.${name}` : name),
        ])
        .filter(([, one]) => one !== undefined);
      return kept.length > 0 ? Object.fromEntries(kept) : undefined;
    }
    if (!manager.shared.test(key)) return undefined;
    const shared = typeof value === "string" ? shareable(value) : value;
    leaves.push([key, shared]);
    return shared;
  };
  const tree = keep(all, "");
  return { all, tree: isTree(tree) ? tree : {}, leaves };
}

function merge(lower: Tree, upper: Tree): Tree {
  const merged = { ...lower };
  for (const [key, value] of Object.entries(upper)) {
    const below = merged[key];
    merged[key] = isTree(below) && isTree(value) ? merge(below, value) : value;
  }
  return merged;
}

function variablesLike(patterns: RegExp[]): Record<string, string> {
  const names = Object.keys(process.env).filter(
    (name) => patterns.some((one) => one.test(name)) && process.env[name],
  );
  return Object.fromEntries(
    names.map((name) => [name, shareable(process.env[name] ?? "")]),
  );
}

/** An address can hold a login before its host, in its path or in its query. */
function shareable(value: string): string {
  return expandHome(value)
    .replace(/(:\/\/)[^/\s]*@/g, "$1")
    .replace(/(:\/\/[^\s?]*)\?[^\s,|]*/g, "$1")
    .replace(ADDRESS, (address) =>
      loginsInPath(address).reduce(
        (rest, login) => rest.replaceAll(`/${login}`, `/${REMOVED_LOGIN}`),
        address,
      ),
    );
}

function pathsIn([key, value]: Leaves[number]): string[] {
  const path = String(value).replace(/^file:\/\//, "");
  if (!isAbsolute(path)) return [];
  return [/nodedir$/i.test(key) ? join(path, "include") : path];
}

function proxyOf(npm: Tree): string | undefined {
  const { env } = process;
  return [
    ...[
      env.npm_config_https_proxy,
      env.NPM_CONFIG_HTTPS_PROXY,
      npm["https-proxy"],
    ],
    ...[env.npm_config_proxy, env.NPM_CONFIG_PROXY, npm.proxy],
  ].find((one): one is string => typeof one === "string" && one !== "");
}
