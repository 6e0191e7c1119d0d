import { hash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { type Launch, publishFolder, shellWord } from "#process";
import type { Access } from "#shapes";
import { isWithin } from "../file-view.js";
import { INNER_REDIRECTS, INNER_WORKSPACE } from "../mounts.js";
import { redirectsOf, type Site } from "../site.js";
import { DISTRIBUTION_FOLDER } from "../toolchains.js";
import { CheckoutMap } from "./checkout.map.js";
import { surveyOf } from "./folder.survey.js";
import { ISOLATED_START, pythonHook, pythonWrapper } from "./python.hook.js";

/** Variables that list the folders in which code is looked for. */
const SEARCH_PATHS = [
  ...["PATH", "PYTHONPATH", "MYPYPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB"],
  ...["CLASSPATH", "CPATH", "LIBRARY_PATH", "PKG_CONFIG_PATH"],
  ...["LD_LIBRARY_PATH"],
];

/** `sh -c SCRIPT sh NAME=VALUE… -- PROGRAM ARGS…` */
const WITH_VARIABLES =
  'while [ "$1" != -- ]; do export "$1"; shift; done; shift; exec "$@"';

type Files = [name: string, content: { text: string } | { link: string }][];

/**
 * The user's environment often leads into their checkout, where a check would judge their files
 * in place of the commit's. The launch that this returns finds the workspace's files instead.
 */
export function redirectCheckout(
  launch: Launch,
  site: Site,
  { sandboxed, access }: { sandboxed: boolean; access: Access },
): { launch: Launch; site: Site } {
  if (site.checkout === undefined) return { launch, site };
  const store = redirectsOf(site);
  const map = new CheckoutMap(site.checkout, site.directory, access.paths);
  const isHidden = (folder: string): boolean =>
    sandboxed && map.counterpart(folder) !== undefined;
  const inside = (text: string): string =>
    site.mounts
      ? text
          .replaceAll(map.workspace, INNER_WORKSPACE)
          .replaceAll(store, INNER_REDIRECTS)
      : text;
  const redirect = new Redirect(map, store, isHidden, inside);
  const variables = redirect.variablesFor(launch.env).map(inside);
  // They are set last, because what starts the sandbox must find nothing in the workspace.
  const args = ["-c", WITH_VARIABLES, "sh", ...variables, "--"];
  return {
    launch: {
      ...launch,
      program: "/bin/sh",
      args: [...args, launch.program, ...launch.args],
    },
    site: { ...site, readablePaths: [...site.readablePaths, store] },
  };
}

class Redirect {
  private readonly hook: string;

  constructor(
    private readonly map: CheckoutMap,
    private readonly store: string,
    private readonly isHidden: (folder: string) => boolean,
    /** Respells paths as the command will know them. */
    private readonly inside: (text: string) => string,
  ) {
    const text = pythonHook({ ...map, workspace: inside(map.workspace) });
    this.hook = this.folderOf([
      ["sitecustomize.py", { text }],
      ["isolated_start.py", { text: ISOLATED_START }],
    ]);
  }

  /** Each as `NAME=VALUE`. */
  variablesFor(env: Record<string, string>): string[] {
    return SEARCH_PATHS.flatMap((name) => {
      const entries = (env[name] ? env[name].split(delimiter) : []).flatMap(
        (entry) => (isAbsolute(entry) ? this.entriesFor(name, entry) : entry),
      );
      if (name === "PYTHONPATH") entries.unshift(this.hook);
      const value = [...new Set(entries)].join(delimiter);
      return value === (env[name] ?? "") ? [] : `${name}=${value}`;
    });
  }

  private entriesFor(variable: string, entry: string): string[] {
    const source = this.map.sourceCounterpart(entry);
    if (source) return [source];
    if (DISTRIBUTION_FOLDER.test(entry)) return [entry];
    // What `setup` installed in the workspace comes before what the user installed.
    const installed = this.map.counterpart(entry);
    return [
      ...(installed ? [installed] : []),
      ...(variable === "PATH"
        ? this.programsIn(entry)
        : [this.modulesIn(entry)]),
    ];
  }

  /** The folder stays, since many programs find their own parts from where they lie. */
  private programsIn(folder: string): string[] {
    const linked: Files = [...this.movedLinksIn(folder)].map(
      ([name, target]) => [
        name,
        { text: `#!/bin/sh\nexec ${shellWord(this.inside(target))} "$@"\n` },
      ],
    );
    // A wrapper of a program that is hidden would stand in the way of the next one on PATH.
    const names = this.isHidden(folder) ? [] : surveyOf(folder).pythonPrograms;
    const python: Files = names.map((name) => [
      name,
      {
        text: pythonWrapper(
          shellWord(join(folder, name)),
          shellWord(this.inside(this.hook)),
        ),
      },
    ]);
    const wrappers = [linked, python].filter((files) => files.length > 0);
    return [...wrappers.map((files) => this.folderOf(files)), folder];
  }

  private modulesIn(folder: string): string {
    const moved = this.movedLinksIn(folder);
    if (moved.size === 0) return folder;
    return this.folderOf(
      surveyOf(folder).names.map((name) => [
        name,
        { link: this.inside(moved.get(name) ?? join(folder, name)) },
      ]),
    );
  }

  /** Such links are what `npm link` and a monorepo's `node_modules` hold. */
  private movedLinksIn(folder: string): Map<string, string> {
    const moved = new Map<string, string>();
    for (const [name, target] of surveyOf(folder).links) {
      if (!isWithin(target, this.map.checkout)) continue;
      const counterpart = this.map.sourceCounterpart(target);
      if (counterpart) moved.set(name, counterpart);
    }
    return moved;
  }

  /** Named by its content, so the later commands of a workspace write nothing. */
  private folderOf(files: Files): string {
    const name = hash("sha256", JSON.stringify(files)).slice(0, 16);
    const folder = join(this.store, name);
    if (existsSync(folder)) return folder;
    mkdirSync(this.store, { recursive: true });
    const draft = mkdtempSync(`${folder}-`);
    for (const [name, content] of files) {
      const path = join(draft, name);
      mkdirSync(dirname(path), { recursive: true });
      if ("link" in content) symlinkSync(content.link, path);
      else writeFileSync(path, content.text, { mode: 0o755 });
    }
    publishFolder(draft, folder);
    return folder;
  }
}
