import { altersLock } from "./lockfile.rule.js";

const npm = (packages: Record<string, object>) => {
  const names = Object.keys(packages);
  const entries = names.map((name) => [
    `node_modules/${name}`,
    { version: "1.0.0", resolved: `https://a.test/${name}`, ...packages[name] },
  ]);
  const dependencies = Object.fromEntries(names.map((name) => [name, "1"]));
  const all = { "": { dependencies }, ...Object.fromEntries(entries) };
  return JSON.stringify({ packages: all }, null, 2);
};

const cargo = (packages: Record<string, object>) =>
  [
    `[[package]]\nname = "own"\ndependencies = [\n${Object.keys(packages)
      .map((name) => ` "${name}",\n`)
      .join("")}]`,
    ...Object.entries(packages).map(([name, fields]) =>
      Object.entries({ name, resolved: "https://a.test", ...fields }).reduce(
        (text, [key, value]) => `${text}\n${key} = "${value}"`,
        "[[package]]",
      ),
    ),
  ].join("\n\n");

describe.each([
  ["JSON", npm],
  ["TOML", cargo],
])("a lockfile in %s", (_, write) => {
  const m = { license: "MIT" };
  const alters = (side: Record<string, object>) =>
    altersLock(write({ m }), write(side), write({ b: {}, m }));

  test("is not altered by a new package, first or last", () => {
    expect([alters({ a: {}, m }), alters({ m, z: {} })]).toEqual([
      false,
      false,
    ]);
  });

  test.each([
    ["another address", { ...m, resolved: "https://b.test" }],
    ["a new field", { ...m, optional: true }],
    ["a dropped field", {}],
  ])("is altered by %s, beside a new package", (_, edited) => {
    expect(alters({ a: {}, m: edited })).toBe(true);
  });
});
