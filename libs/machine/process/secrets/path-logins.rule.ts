/** Where registries that take a token in the path say that it goes. */
const PLACES = [
  /\/(?:auth|priv|t|token)\/([^/]{8,})(?=\/|$)/,
  /\/\/dl\.(?:cloudsmith\.io|fontawesome\.com)\/(?!(?:public|basic)\/)([^/]+)\//,
  /\/\/(?:[\w-]+\.)?fury\.io\/([^/]{12,})\/[^/]/,
];

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

/** A name that a person chose changes case, or turns to digits, only between words. */
function isRandom(segment: string): boolean {
  return segment.split(".").some((part) => {
    const words = part.match(WORD) ?? [];
    const turns = words.length - part.split(/[_-]+/).length;
    return part.length >= 12 && turns >= 4 && turns * 5 > part.length;
  });
}

/** The parts of an address's path that are a login. One that names a variable is none. */
export function loginsInPath(address: string): string[] {
  const [, upToQuery = "", path = ""] =
    /(https?:\/\/[^/\s]+(\/[^\s?#]*))/.exec(address) ?? [];
  // Azure's feeds have ids in their paths, and never a token.
  if (path.includes("/_packaging/")) return [];
  const found = [
    ...PLACES.flatMap((place) => place.exec(upToQuery)?.[1] ?? []),
    ...path.split("/").filter((one) => UUID.test(one) || isRandom(one)),
  ];
  return [...new Set(found)].filter((one) => !one.includes("$"));
}
