import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';

const SPY = join(import.meta.dirname, 'script-spy.cjs');

/** The files of the bundle that a wrapper loaded. `use` starts it with the given environment, and returns it. */
export async function scriptsLoaded(world, use, flags = '') {
  const SCRIPTS_LOADED = world.write('scripts-loaded', '');
  const { child } = await use({ SCRIPTS_LOADED, NODE_OPTIONS: `--require ${JSON.stringify(SPY)} ${flags}` });
  child.stdin.end();
  await child.exited;
  const lines = readFileSync(SCRIPTS_LOADED, 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

/** The source files in those. */
export async function sourcesLoaded(world, use) {
  const scripts = await scriptsLoaded(world, use);
  return inject('chunks')
    .filter(({ fileName }) => scripts.some(({ filename }) => filename.endsWith(join('dist', fileName))))
    .flatMap(({ moduleIds }) => moduleIds.map((id) => id.replaceAll('\\', '/')));
}
