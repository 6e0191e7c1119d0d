export * from "./lasting.command.js";
export * from "./prepared-workspace.js";
export * from "./regenerator.js";
export * from "./repository/repositories.js";
export * from "./repository/repository.js";
export * from "./repository/upstream.js";
export * from "./secret.filter.js";
export { copyDownloads } from "./setup/downloads.js";
export * from "./submission.intake.js";
