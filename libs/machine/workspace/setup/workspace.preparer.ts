import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Held, PreparedStore } from "#cache";
import { reportingFullDisk, toText } from "#process";
import {
  type CommandResult,
  homeOf,
  imageIdOf,
  overlaysWork,
  privateHome,
  type Site,
} from "#sandbox";
import { type Command, HeddleError, imageOf, type Settings } from "#shapes";
import {
  findCompilerCaches,
  isCompiled,
  moveCompilerCaches,
} from "./compiler.caches.js";
import { copyDownloads } from "./downloads.js";
import type { LayerFacts } from "./layer.js";
import { keyOf, type Recipe, recipeOf } from "./recipe.js";
import { SetupHarvester } from "./setup.harvester.js";
import { inputsOf } from "./setup.inputs.js";
import type { WorkspaceLayers } from "./workspace.layers.js";

type Layer = Held<LayerFacts>;

interface PreparationOrder {
  settings: Settings;
  site: Site;
  isBase: boolean;
  sandboxed: boolean;
  /** Whether `setup` may run over what it left on the base. A check's never does. */
  fromNearest: boolean;
  signal: AbortSignal;
  runSetup(setup: Command): Promise<CommandResult>;
  /** Prepares the run's base in another workspace. */
  prepareBase(): Promise<unknown>;
  onWait: (isWaiting: boolean) => void;
  /** Waits for a check of the base that is under way on this machine. */
  awaitBaseCheck(): Promise<void>;
}

/** `reused` says that `setup` did not have to run here. */
type Prepared =
  | { status: "ready" | "reused" | "stopped" }
  | { status: "failed"; result: CommandResult; wasClean: boolean };

/** How the base's check passes its compilers' caches on to later workspaces. */
export interface Warming {
  /** Whether this machine has none of them yet, and could show them to every workspace. */
  readonly isCold: boolean;
  /** Call it once the check has ended. The caches leave the workspace. */
  keepCompilerCaches(): Promise<void>;
}

/** Brings one workspace to the state that `setup` leaves, and runs it only where no stored state will do. */
export class WorkspacePreparer implements Warming {
  isCold = false;
  private readonly bases: PreparedStore<LayerFacts>;
  private readonly works: PreparedStore<LayerFacts>;
  private readonly held: Layer[] = [];
  /** The private one. Outside the sandbox, commands have the user's own. */
  private readonly home: string | undefined;
  private recipe: Recipe = { family: "", exact: "" };
  /** Names compilers' caches, of this base and of any. Missing where no other workspace could use them. */
  private compiled: { key: string; lineage: string } | undefined;

  constructor(
    private readonly layers: WorkspaceLayers,
    private readonly order: PreparationOrder,
  ) {
    this.bases = new PreparedStore(layers.run.mirror.cache, "base");
    this.works = new PreparedStore(layers.run.mirror.cache, "work");
    this.home = order.sandboxed ? homeOf(order.site) : undefined;
  }

  prepare(): Promise<Prepared> {
    return reportingFullDisk(async () => {
      const { layers, order } = this;
      const { settings, site, sandboxed } = order;
      const { setup } = settings;
      const image = imageOf(settings);
      const where = [
        ...[layers.run.mirror.key, sandboxed, Boolean(site.mounts)],
        ...(image ? [await imageIdOf(image)] : []),
      ];
      this.recipe = recipeOf(
        settings,
        where,
        await layers.digestOfCopies(),
        site,
      );
      if (!setup) this.shareCompiled("");
      const prepared: Prepared = setup
        ? await this.setUp(setup)
        : { status: "ready" };
      if (prepared.status === "failed") return prepared;
      await this.warm();
      return order.signal.aborted ? { status: "stopped" } : prepared;
    });
  }

  async keepCompilerCaches(): Promise<void> {
    const { compiled, layers, order } = this;
    if (!compiled || !order.isBase) return;
    const { key, lineage } = compiled;
    if (this.keep(this.bases.hold(key))) return;
    const caches = await findCompilerCaches(layers.tree, this.home);
    // An empty state tells later agents that there is nothing to wait for.
    const isEmpty = caches.work.length + caches.home.length === 0;
    if (isEmpty && !isCompiled(layers.tree)) return;
    const from = { work: order.site.directory, home: homeOf(order.site) };
    this.keep(
      await this.bases.publish(key, async (draft) => {
        await moveCompilerCaches(caches, from, draft);
        return { ...this.factsOf("compiled"), lineage, large: caches.work };
      }),
    );
  }

  release(): void {
    for (const layer of this.held.splice(0)) layer.release();
  }

  /** Lays compilers' caches. With none yet, an agent waits for them, as each would compile everything. */
  private async warm(): Promise<void> {
    const { layers, order, home } = this;
    if (!this.compiled) return;
    const { key, lineage } = this.compiled;
    const isOfLineage = (facts: LayerFacts): boolean =>
      facts.lineage === lineage;
    let layer =
      this.bases.hold(key) ??
      (order.fromNearest ? this.bases.holdLatest(isOfLineage) : undefined);
    this.isCold = !layer && order.site.mounts !== undefined;
    if (this.isCold && order.fromNearest && isCompiled(layers.tree)) {
      await order.awaitBaseCheck();
      layer = this.bases.hold(key);
    }
    this.keep(layer);
    if (!layer || !(await layers.fits(layer.facts))) return;
    if (home) privateHome(home);
    await this.lay(layer);
  }

  private async setUp(setup: Command): Promise<Prepared> {
    const { layers, order, recipe } = this;
    const { reuseSetup, setupInputs } = order.settings;
    if (reuseSetup === false) return this.setUpAlone(setup);
    const inputs = await inputsOf(layers.run, setup, setupInputs);
    if (inputs.kind === "slot") return this.setUpAlone(setup);
    const { commit: base, refs } = layers.run.base;
    if (inputs.kind === "files") {
      // Only a base fills this key, so inputs that were declared wrongly let no agent's work in.
      const key = keyOf(recipe.exact, inputs.digest);
      const changed = order.isBase ? [] : await layers.changedSince(base);
      if (changed && !changed.map(toText).some(inputs.covers)) {
        if (!order.isBase && !this.keep(this.bases.hold(key))) {
          await order.prepareBase();
        }
        const shared = await this.use(this.bases, key, order.isBase && setup);
        if (shared) return shared;
      }
    }
    const key = keyOf(recipe.exact, layers.commit, refs);
    const store = order.isBase ? this.bases : this.works;
    const mayBuildOn = order.fromNearest && !order.isBase;
    return (
      (await this.use(store, key, !mayBuildOn && setup)) ??
      (mayBuildOn
        ? await this.use(store, keyOf(key, "built on"), setup)
        : undefined) ??
      this.setUpAlone(setup)
    );
  }

  /** Lays the state under `key`, which `setup` makes if it is given. Undefined where there is none that fits. */
  private async use(
    store: PreparedStore<LayerFacts>,
    key: string,
    setup: Command | false,
  ): Promise<Prepared | undefined> {
    const { layers, order } = this;
    const found = setup
      ? await store.obtain(key, () => this.make(store, key, setup), order)
      : store.hold(key);
    if (!found) return setup ? { status: "stopped" } : undefined;
    if ("status" in found) return found;
    this.keep(found);
    if (layers.isElsewhere(found.facts)) {
      return this.use(store, keyOf(key, order.site.directory), setup);
    }
    if (!(await layers.fits(found.facts))) return undefined;
    await this.lay(found);
    this.shareCompiled(found.facts.id);
    return { status: "reused" };
  }

  private async make(
    store: PreparedStore<LayerFacts>,
    key: string,
    setup: Command,
  ): Promise<Prepared> {
    const { layers, order, home } = this;
    const { tree, preparation } = layers;
    const harvester = new SetupHarvester(tree, preparation.copied, home);
    const prepared = await this.run(setup);
    if (prepared.status !== "ready") return prepared;
    let own: LayerFacts | undefined;
    const isFixed = order.site.mounts !== undefined;
    const layer = this.keep(
      await store.publish(key, async (draft) => {
        const found = await harvester.harvest(draft, isFixed);
        return (own = { ...this.factsOf("setup"), ...found });
      }),
    );
    if (!layer || layer.facts.id !== own?.id) {
      const message = "Two setups stored their files at once. Retry the item.";
      throw new HeddleError("unavailable", "workspace_lost", message);
    }
    await this.lay(layer);
    this.shareCompiled(layer.facts.id);
    return prepared;
  }

  /** Nothing is kept but the downloads of a base. */
  private async setUpAlone(setup: Command): Promise<Prepared> {
    const { home, order, layers } = this;
    const prepared = await this.run(setup, { fromNearest: false });
    if (prepared.status !== "ready" || !home || !order.isBase) return prepared;
    const key = keyOf(this.recipe.family, layers.commit, "downloads");
    if (this.keep(this.bases.hold(key))) return prepared;
    const fill = async (draft: string): Promise<LayerFacts> => {
      mkdirSync(join(draft, "home"));
      await copyDownloads(home, join(draft, "home"));
      return this.factsOf("downloads");
    };
    // A cache that cannot be written must not cost a setup that has passed.
    this.keep(await this.bases.publish(key, fill).catch(() => undefined));
    return prepared;
  }

  private async run(
    setup: Command,
    { fromNearest } = { fromNearest: this.order.fromNearest },
  ): Promise<Prepared> {
    const { layers, order, home, recipe } = this;
    const nearest = this.keep(
      this.bases.holdLatest(
        ({ family, kind }) => family === recipe.family && kind !== "compiled",
      ),
    );
    const buildsOn =
      fromNearest &&
      !order.isBase &&
      nearest?.facts.kind === "setup" &&
      nearest.facts.exact === recipe.exact &&
      // It would make its edits to tracked files a second time.
      nearest.facts.replaced.length === 0 &&
      (await layers.fits(nearest.facts));
    if (buildsOn) await layers.lay(nearest, { overlay: false, home });
    else if (home) {
      privateHome(home);
      if (nearest) await copyDownloads(join(nearest.folder, "home"), home);
    }
    layers.preparation.written = true;
    const result = await order.runSetup(setup);
    if (result.ending === "stopped") return { status: "stopped" };
    return result.exitCode === 0
      ? { status: "ready" }
      : { status: "failed", result, wasClean: !buildsOn };
  }

  private async lay(layer: Layer): Promise<void> {
    const { mounts } = this.order.site;
    const { cache } = this.layers.run.mirror;
    // An engine cannot mount what only a namespace of this machine has.
    const isContained = imageOf(this.order.settings) !== undefined;
    const overlay =
      mounts !== undefined && !isContained && (await overlaysWork(cache));
    await this.layers.lay(layer, { overlay, home: this.home });
    if (overlay) mounts.layers.unshift(layer.folder);
  }

  /** Compilers bake paths in too, so without fixed ones each workspace has its own. */
  private shareCompiled(under: string): void {
    const { site, settings } = this.order;
    if (settings.reuseSetup === false) return;
    const place = site.mounts ? "" : site.directory;
    const lineage = keyOf(this.recipe.exact, under, place, settings.check);
    const key = keyOf(lineage, this.layers.run.base.commit);
    this.compiled = { key, lineage };
  }

  private factsOf(kind: LayerFacts["kind"]): LayerFacts {
    const { commit } = this.layers;
    const paths = { large: [], small: [], replaced: [] };
    return { id: randomUUID(), kind, commit, ...this.recipe, ...paths };
  }

  private keep(layer: Layer | undefined): Layer | undefined {
    if (layer) this.held.push(layer);
    return layer;
  }
}
