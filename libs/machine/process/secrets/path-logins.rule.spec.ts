import { hash } from "node:crypto";
import { loginsInPath } from "./path-logins.rule.js";
import { secretParts } from "./secret.rule.js";

test.each([
  ["https://dl.cloudsmith.io/@/team/repo/python/simple/", "plainlookingword"],
  ["https://npm-proxy.fury.io/@/team/", "1aB-cdefghijklmnop"],
  ["https://example.com/F/feed/auth/@/npm/", "plainlookingword"],
  ["sparse+https://example.com/@/", "0b0e7a52-5c1d-4f0e-9a57-3d2f1c0b9e11"],
  ["https://example.com/npm/@", "kQzTbWxnRfLpGhVd"],
])("%s holds a login, which no result may hold", (form, token) => {
  const address = form.replace("@", token);
  expect(loginsInPath(address)).toEqual([token]);
  expect(secretParts(address, false)).toContain(token);
});

test.each([
  "https://example.com/artifactory/api/npm/npm-remote-cache2/",
  "https://example.com/repository/ThirdPartyReleases2024/simple",
  "https://example.com/api/v4/projects/123456789012/packages/npm/",
  "https://example.com/whl/nightly/cu121/manylinux2014_x86_64",
  "https://example.com/auth/${env.FEED_TOKEN}/maven2",
  "https://dl.cloudsmith.io/public/team/repo/python/simple/",
  "https://pkgs.dev.azure.com/team/0b0e7a52-5c1d-4f0e-9a57-3d2f1c0b9e11/_packaging/feed/npm/",
])("%s holds none", (address) => {
  expect(loginsInPath(address)).toEqual([]);
});

test.each(["hex", "base64url"] as const)(
  "99 in 100 random tokens in %s are found with no other sign",
  (encoding) => {
    const missed = Array.from({ length: 1000 }, (_, seed) =>
      hash("sha256", String(seed), encoding).slice(0, 32),
    ).filter((token) => !loginsInPath(`https://example.com/${token}/`)[0]);
    expect(missed.length).toBeLessThan(10);
  },
);
