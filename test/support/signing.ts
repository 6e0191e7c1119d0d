import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRepository, tempFolder } from "./repository.js";

/** An ECDSA signature is different each time, so signing twice would show. */
export function signingRepository(
  repository = createRepository({ "README.md": "Shop\n" }),
) {
  const key = join(tempFolder(), "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ecdsa", "-N", "", "-f", key]);
  writeFileSync(`${key}.allowed`, `* ${readFileSync(`${key}.pub`)}`);
  for (const [name, value] of Object.entries({
    "user.name": "Signer",
    "user.email": "signer@example.com",
    "user.signingKey": key,
    "gpg.format": "ssh",
    "gpg.ssh.allowedSignersFile": `${key}.allowed`,
  }))
    repository.git("config", name, value);
  return { repository, key };
}
