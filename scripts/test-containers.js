import "./build.js";
import { prepareImages } from "./container-images.js";

await prepareImages();

process.argv.splice(
  2,
  0,
  "--testMatch=**/test/containers/*.container.ts",
  "--runInBand",
  "--verbose",
);
await import("./test.js");
