import { unescape } from "node:querystring";
import { loginsInPath } from "./path-logins.rule.js";
import { PUBLIC_NAME, SECRET_NAME, URL_PASSWORD } from "./secret-mask.js";

/** A value that no result may hold. */
export interface Secret {
  value: string;
  /** The variable or key that holds it. */
  name?: string;
  /** The copied file or the login that it comes from. */
  origin?: string;
}

const SHORTEST = 8;

/** Names of what describes a service, and gives no access to it. */
const DESCRIPTIVE_NAME =
  /(^|[_.-])(host|hostname|port|region|zone|name|user|username|email|model|env|level|mode|version|dir|path|file|home|opts|options|flags|url|uri|endpoint|domain|bucket|project|profile|branch|type|method)$/i;

/** A URL, a path, a host with its port, or an email address. */
const LOCATION =
  /^([a-z][\w+.:-]*:\/\/|(~|\.{1,2})\/|\/(\w[a-z]+|\.\w+)\/)|^[a-z\d.-]+(:\d{2,5}|\.(com|org|net|io|dev|local|internal|test))$|^[\w.+-]+@[a-z\d.-]+\.[a-z]{2,}$/;

/** A password in a URL's query, or in a connection string. */
const PARAMETER = /[?&;]\s*\w*(?:password|pwd|token|secret|key)=([^&;\s"']+)/i;

const COMMON_WORDS = new Set(
  (
    "a admin administrator api app auth bar change changeit changeme ci client database db debug default demo dev " +
    "development disabled docker dummy elastic enabled example fake false foo guest here in insecure jwt key local " +
    "localhost mariadb me minio minioadmin mock mongo mongodb my mysql none not null pass passw0rd passwd password " +
    "placeholder postgres postgresql private prod production public qwerty rabbitmq redis replace required root sample " +
    "secret sqlite staging test testing todo token true undefined unused user username value verbose xxx your " +
    "12345 123456 1234567 12345678 123456789"
  ).split(" "),
);

const COMMON_PAIR = new RegExp(`^(${[...COMMON_WORDS].join("|")}){2}$`);

/** Such as `postgres`, `test-password`, `password123` or `127.0.0.1`. */
function isCommon(value: string): boolean {
  if (/^(.)\1*$/.test(value)) return true;
  const words = value.toLowerCase().split(/[\s_.-]+/);
  return words.every((word) => {
    const stem = word.replace(/\d{1,3}$/, "");
    return (
      stem === "" ||
      COMMON_WORDS.has(word) ||
      COMMON_WORDS.has(stem) ||
      COMMON_PAIR.test(stem)
    );
  });
}

/** Whether a program, and no person, seems to have made a part of it up. */
function looksGenerated(text: string): boolean {
  if (/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i.test(text)) return true;
  return (text.match(/[a-z\d]{12,}/gi) ?? []).some(
    (run) =>
      (run.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 3 ||
      (run.match(/[a-z][A-Z]/g)?.length ?? 0) >= 6,
  );
}

export function withoutCertificates(text: string): string {
  return text.replace(/-----BEGIN (CERTIFICATE|PUBLIC KEY)-----[^-]*/g, "");
}

/**
 * The parts of a value that are secret. `presumed` says that it counts unless it is plainly
 * harmless. Any other counts only for a password in a URL, or for what looks generated.
 */
export function secretParts(value: string, presumed: boolean): string[] {
  const lines = withoutCertificates(value)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => !/^-----(BEGIN|END) [A-Z ]+-----$/.test(line));
  const parts = lines.flatMap((line) => {
    const passwords = [URL_PASSWORD, PARAMETER].map(
      (one) => one.exec(line)?.[1] ?? "",
    );
    const isLocation = LOCATION.test(line);
    const words = line.split(isLocation ? /[\s,;&?=:@/]/ : /[\s,;"']/);
    return [
      ...(presumed && !isLocation ? [line] : []),
      ...passwords.flatMap((password) => [password, unescape(password)]),
      ...words.filter(looksGenerated),
      ...loginsInPath(line),
    ];
  });
  return [...new Set(parts)].filter(
    (part) => part.length >= SHORTEST && !isCommon(part),
  );
}

function isDescriptive(name: string): boolean {
  return DESCRIPTIVE_NAME.test(name);
}

export function secretsOfVariables(
  variables: Record<string, string>,
): Secret[] {
  return Object.entries(variables).flatMap(([name, value]) => {
    if (PUBLIC_NAME.test(name)) return [];
    const isWord = /^[a-z]{1,12}$/i.test(value) && !SECRET_NAME.test(name);
    const presumed = !isDescriptive(name) && !isWord;
    // A key file in JSON also holds addresses and ids, which only its own keys tell apart.
    const parts = secretsOfJson(value)?.map((secret) => secret.value);
    return (parts ?? secretParts(value, presumed)).map((part) => ({
      name,
      value: part,
    }));
  });
}

/** Stricter than for a variable, because data files are full of keys such as `key` and `author`. */
const SECRET_KEY =
  /secret|passw|passphrase|token|credential|(pass|pwd|auth|authorization|salt)$|[_.-](key|pin|pat)$|(api|access|private|master|license)key/i;

function isSecretKey(name: string): boolean {
  return SECRET_KEY.test(name) && !isDescriptive(name);
}

/** The secrets in one setting of a file. */
export function secretsOfSetting(name: string, value: string): Secret[] {
  const isVariable = /^[A-Z][A-Z\d_]+$/.test(name);
  const presumed = isSecretKey(name) || /^(KEY|PIN|PAT)$/.test(name);
  const hasPassword = URL_PASSWORD.test(value) || PARAMETER.test(value);
  // Lock files and fixtures have many hashes and ids, so there must be some reason to look.
  if (!presumed && !isVariable && !hasPassword) return [];
  return secretParts(value, presumed).map((part) => ({ name, value: part }));
}

/** Undefined where the text is no JSON object. */
export function secretsOfJson(text: string): Secret[] | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  const secrets: Secret[] = [];
  try {
    JSON.parse(text, (name, value: unknown) => {
      for (const one of [value].flat()) {
        if (typeof one === "string")
          secrets.push(...secretsOfSetting(name, one));
      }
      return value;
    });
  } catch {
    return undefined;
  }
  return secrets;
}
