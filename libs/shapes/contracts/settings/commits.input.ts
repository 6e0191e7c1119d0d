import * as is from "../shape/is.js";
import { AUTHOR_PATTERN } from "#shapes";
import { Optional } from "../shape/shape.js";

export const gitIdentity = is.text({
  maxLength: 256,
  format: { pattern: AUTHOR_PATTERN, expected: "NAME <EMAIL>" },
});

export const CALLER_IDENTITY =
  "Your git identity, as `NAME <EMAIL>`, for the run's commits. By default, the last that you gave in this project.";

export class CommitsInput {
  @Optional(gitIdentity, "`NAME <EMAIL>`. Default: whoever starts the run.")
  author?: string;

  @Optional(is.boolean(), "Adds the author's `Signed-off-by` trailer.")
  signOff?: boolean;

  @Optional(is.boolean(), "Signs with the key of the server's git settings.")
  sign?: boolean;
}
