import { CLIS } from "../../scripts/container-images.js";
import { useContainers } from "./images.js";

useContainers(CLIS);
await import("../agents.real.js");
