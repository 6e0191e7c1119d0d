import "./build.js";
import { install } from "./programs.js";

const { chromiumRequirement } = await import("./chromium.js");
if (!(await install(chromiumRequirement))) process.exit(2);

process.argv.splice(2, 0, "--testMatch=**/test/console/*.browser.ts");
await import("./test.js");
