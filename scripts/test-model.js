import "./build.js";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { install } from "./programs.js";

const { toolsFolder } = await import("#process");

const MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct";

/** Installs conda-forge's packages into a folder of their own, and returns the path of one program. */
async function program(name, title, folder, conda) {
  // Two folders deep, so that Heddle's own search for programs never finds their Python.
  const path = join(toolsFolder(), "model", folder, "bin", name);
  const requirement = {
    title: `${title} from conda-forge`,
    folder: join("model", folder),
    packages: { conda, brew: [], apt: [] },
    isMet: () => existsSync(path),
  };
  if (!(await install(requirement))) process.exit(2);
  return path;
}

async function convertModel(file) {
  // Later builds of llama.cpp leave the converter out.
  const converter = await program(
    "convert_hf_to_gguf.py",
    "llama.cpp's converter",
    "converter",
    [
      ...["llama.cpp=5649=cpu*", "gguf=0.17.1"],
      ...["pytorch-cpu", "transformers<5", "sentencepiece"],
    ],
  );
  const run = (name, ...args) =>
    execFileSync(join(converter, "..", name), args, { stdio: "inherit" });
  const work = mkdtempSync(`${file}-`);
  try {
    const files = ["config.json", "tokenizer.json", "tokenizer_config.json"];
    const made = join(work, "model.gguf");
    run(
      "hf",
      "download",
      MODEL,
      ...files,
      "model.safetensors",
      "--local-dir",
      work,
    );
    run("python", converter, work, "--outtype", "q8_0", "--outfile", made);
    renameSync(made, file);
  } finally {
    rmSync(work, { recursive: true });
  }
}

process.env.TEST_LLAMA_SERVER = await program(
  "llama-server",
  "llama.cpp",
  "server",
  ["llama.cpp=9222=cpu*"],
);
process.env.TEST_GGUF ??= join(toolsFolder(), "model", "smollm2-360m.gguf");
if (!existsSync(process.env.TEST_GGUF))
  await convertModel(process.env.TEST_GGUF);

process.argv.splice(
  2,
  0,
  "--runInBand",
  "--testMatch=**/test/model/*.llama.ts",
  "--verbose",
);
await import("./test.js");
