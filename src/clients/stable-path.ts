// Package managers keep a link to the current version, and delete the folder that it leads to at the next upgrade.
import { existsSync, realpathSync } from 'node:fs';

/** A path in such a folder, and the ways to it that may last, the best first. nvm, fnm and Volta keep old versions. */
const LINKS: readonly (readonly [inVersion: RegExp, ...ways: string[]])[] = [
  // Homebrew, under any prefix. A formula such as `node@22` has no link in `bin`.
  [/^(.*)\/Cellar\/([^/]+)\/[^/]+\/(.*)$/, '$1/$3', '$1/opt/$2/$3'],
  [/^(.*\/snap\/[^/]+)\/x?\d+\/(.*)$/, '$1/current/$2'],
  [/^(.*\\scoop\\apps\\[^\\]+)\\[^\\]+\\(.*)$/i, '$1\\current\\$2'],
  [/^(.*[\\/]mise[\\/]installs[\\/][^\\/]+[\\/]\d+)\.[\d.]+([\\/].*)$/, '$1$2'],
  [/^(.*[\\/])\.pnpm[\\/][^\\/]+[\\/](node_modules[\\/].*)$/, '$1$2'],
  [/^(.*[\\/])node_modules[\\/]\.pnpm[\\/][^\\/]+[\\/](node_modules[\\/].*)$/, '$1$2'],
  [/^\/nix\/store\/[^/]+\/(.*)$/, '/run/current-system/sw/$1', '/nix/var/nix/profiles/default/$1'],
  [/^\/.*\/(bin\/node)$/, '/usr/local/$1'],
];
/** fnm makes one for each shell. */
const SHELLS_OWN = /[\\/]fnm_multishells[\\/]/;

type Resolve = (path: string) => string | undefined;

/** A way to the same file that outlasts an upgrade, where there is one. */
export function stablePath(path: string, resolve: Resolve = realPathOf): string {
  const start = SHELLS_OWN.test(path) ? (resolve(path) ?? path) : path;
  const ways = LINKS.flatMap(([inVersion, ...forms]) =>
    inVersion.test(start) ? forms.map((form) => start.replace(inVersion, form)) : [],
  );
  return ways.find((way) => resolve(way) === start) ?? start;
}

function realPathOf(path: string): string | undefined {
  return existsSync(path) ? realpathSync(path) : undefined;
}
