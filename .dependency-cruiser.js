/** The wings, top first. Within one, a library imports only those that are listed before it. */
const WINGS = {
  features: [
    "comments",
    "forges",
    "hooks",
    "notifications",
    "model-agent",
    "goal-planning",
    "kubernetes",
    "landing",
    "backlog",
    "issue-sync",
  ],
  engine: [
    "projects",
    "journal",
    "coordination",
    "decision",
    "maf-planner",
    "checkpoint",
    "runtime-registration",
    "usage",
    "dispatch",
    "runs",
  ],
  machine: [
    "process",
    "cache",
    "git",
    "sandbox",
    "workspace",
    "checks",
    "runtimes",
  ],
  storage: ["database", "outbox", "identity", "upkeep"],
};

/** What a wing may import from below. Every wing may import the shapes. */
const BELOW = {
  features: ["engine", "machine", "storage"],
  engine: ["machine", "storage"],
  machine: [],
  // For the embedded Postgres, which is a process and shares the disk with the caches.
  storage: ["machine/process", "machine/cache"],
};

/** Features stand side by side. One imports another only where it plainly builds on it. */
const BUILDS_ON = {
  forges: ["comments"],
  hooks: ["forges"],
  landing: ["forges"],
  "model-agent": ["forges", "hooks"],
  "issue-sync": ["forges", "backlog"],
};

const RULES = "^libs/[^/]+/[^/]+/rules/";
const inLibs = (folders) => `^libs/(${folders.join("|")})/`;

const libraries = Object.entries(WINGS).flatMap(([wing, names]) =>
  names.map((name, position) => {
    const beside =
      wing === "features" ? (BUILDS_ON[name] ?? []) : names.slice(0, position);
    return {
      folder: `${wing}/${name}`,
      allowed: [...beside.map((other) => `${wing}/${other}`), ...BELOW[wing]],
    };
  }),
);

const rules = [
  ...libraries.map(({ folder, allowed }) => ({
    name: `${folder}-keeps-to-its-wing`,
    from: { path: inLibs([folder]) },
    to: {
      path: "^(libs|apps)/",
      pathNot: inLibs(["shapes", folder, ...allowed]),
    },
  })),
  {
    name: "every-library-has-a-place",
    from: {},
    to: {
      path: "^libs/",
      pathNot: inLibs(["shapes", ...libraries.map(({ folder }) => folder)]),
    },
  },
  {
    name: "shapes-import-no-wing",
    from: { path: "^libs/shapes/" },
    to: { path: "^(libs|apps)/", pathNot: "^libs/shapes/" },
  },
  {
    name: "rules-import-only-shapes-and-rules",
    from: { path: RULES },
    to: { path: "^(libs|apps)/", pathNot: ["^libs/shapes/", RULES] },
  },
  {
    name: "rules-and-shapes-do-no-io",
    from: { path: ["^libs/shapes/", RULES] },
    to: { dependencyTypes: ["core"], pathNot: "^(node:)?crypto$" },
  },
  {
    name: "rules-use-no-package-that-does-io",
    from: { path: RULES },
    to: {
      path: "node_modules/",
      pathNot: "node_modules/(@types/)?(luxon|tinyqueue)/",
      dependencyTypesNot: ["type-only"],
    },
  },
  {
    name: "no-framework-in-shapes-or-the-machine",
    from: { path: inLibs(["shapes", "machine"]) },
    to: { path: "node_modules/(@nestjs|typeorm|pg)/" },
  },
  {
    name: "only-through-the-index",
    from: { path: "^(apps/[^/]+|libs/shapes|libs/[^/]+/[^/]+|migrations)/" },
    to: {
      path: "^(apps|libs|migrations)/",
      pathNot: "^$1/",
      dependencyTypesNot: ["aliased-subpath-import"],
    },
  },
  { name: "no-cycles", from: {}, to: { circular: true } },
  { name: "no-unresolved-imports", from: {}, to: { couldNotResolve: true } },
  {
    name: "no-test-code-in-the-product",
    from: {},
    to: { path: "^test/" },
  },
  {
    name: "the-console-knows-the-server-only-through-rest",
    from: { path: "^apps/console/" },
    to: {
      path: "^(apps|libs|migrations)/",
      pathNot: ["^apps/console/", "^libs/shapes/text/figures\\.ts$"],
    },
  },
  {
    name: "no-development-packages-in-the-product",
    // The console ships as a bundle.
    from: { pathNot: "^apps/console/" },
    to: { dependencyTypes: ["npm-dev"], dependencyTypesNot: ["type-only"] },
  },
];

export default {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.spec\\.ts$|/openapi\\.(js|d\\.ts)$" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["heddle-source", "import", "node", "default", "types"],
    },
  },
};
