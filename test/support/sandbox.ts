import type { Settings } from "#shapes";

/** The sandbox that the conformance tests run on. The container suite changes it, and then loads them. */
export const SANDBOX: Pick<Settings, "isolation" | "image"> = {
  isolation: "sandbox",
};
