import {
  createRepository,
  type Files,
  removeTempFolders,
} from "../../../../test/support/repository.js";
import { detectProject } from "./project.detector.js";

const MANIFEST = '\uFEFF{ "scripts": { "test": "node --test" } }';

afterAll(removeTempFolders);

const detect = (files: Files) =>
  detectProject(createRepository(files).directory);

test.each<[string, Files, object]>([
  [
    "Yarn",
    { "package.json": MANIFEST, "yarn.lock": "__metadata:\n" },
    { setup: "yarn install --immutable", check: "yarn test" },
  ],
  [
    "Bun, beside a lock file that npm left",
    { "package.json": MANIFEST, "bun.lockb": "", "package-lock.json": "{}" },
    { setup: "bun install --frozen-lockfile", check: "bun run test" },
  ],
  [
    "a package with no dependencies",
    { "package.json": MANIFEST },
    { setup: undefined, check: "npm test", registries: [] },
  ],
  [
    "uv, with pytest in an extra",
    {
      "pyproject.toml": '[project.optional-dependencies]\ntest = ["pytest"]',
      "uv.lock": "",
      "test_a.py": "",
    },
    {
      setup: "uv sync --frozen --extra test",
      check: "uv run --frozen --extra test python -m pytest",
    },
  ],
  [
    "a Python module with its tests beside it",
    { "setup.py": "", "mime.py": "", "mime_test.py": "" },
    { check: ".venv/bin/python -m pytest" },
  ],
  [
    "a Python module with one test.py",
    { "setup.py": "", "test.py": "" },
    { check: ".venv/bin/python -m pytest test.py" },
  ],
  [
    "a crate whose lock file git ignores",
    { "Cargo.toml": "", "Cargo.lock": "", ".gitignore": "Cargo.lock" },
    { setup: "cargo fetch", check: "cargo test --workspace" },
  ],
  [
    "Gradle",
    { "build.gradle.kts": "", gradlew: "" },
    { kinds: ["Gradle"], check: "./gradlew --no-daemon test" },
  ],
  [
    "two languages",
    { "package.json": MANIFEST, "go.mod": "" },
    { kinds: ["npm", "Go"], check: "npm test && go test ./..." },
  ],
  ["nothing that it knows", { "mix.exs": "" }, { kinds: [], check: undefined }],
])("it finds how %s installs and tests", (_, files, expected) => {
  expect(detect(files)).toMatchObject(expected);
});

const [USED, OTHER] = ["https://used.example.com", "https://other.example.com"];

test.each<Files>([
  {
    "pom.xml": `<url>${OTHER}</url><repositories><repository>\n<url>${USED}/a</url></repository></repositories><scm><url>${OTHER}</url></scm>`,
  },
  {
    "build.gradle": `maven { url = uri("${USED}/a") }\npom { url = "${OTHER}" }`,
  },
  {
    "build.gradle": "",
    "gradle/wrapper/a.properties": `distributionUrl=${USED.replace(":", "\\:")}/a.zip`,
  },
  { "requirements.txt": `# See -i ${OTHER}\r\n--index-url ${USED}/simple\r\n` },
  {
    "pyproject.toml": `[project.urls]\nurl = "${OTHER}"\n[[tool.poetry.source]]\nname = "a"\nurl = "${USED}/simple"`,
  },
  {
    "CMakeLists.txt": `project(a HOMEPAGE_URL ${OTHER})\nFetchContent_Declare(b GIT_REPOSITORY ${USED}/b.git)`,
  },
])(
  "only the hosts that a project downloads from are taken from it: %#",
  (files) => {
    const { registries } = detect(files);
    expect(registries).toContain(USED);
    expect(registries).not.toContain(OTHER);
  },
);
