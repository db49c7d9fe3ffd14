// Fills in the parts of a page that stand between `<!-- generated: PART ARGUMENT... -->` and `<!-- end -->`.
// `npm run docs` writes the pages, through the test that otherwise checks them.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { command } from './commands.ts';
import { keys } from './policy-keys.ts';
import * as tables from './tables.ts';

const PARTS: Readonly<Record<string, (...words: string[]) => string>> = { command, keys, ...tables };
const MARKED = /^(<!-- generated: (.+) -->)$[\s\S]*?^(<!-- end -->)$/gm;
const BIOME = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome');

export function render(page: string): string {
  const input = page.replace(MARKED, (_, start, marker, end) => {
    const [name, ...words] = marker.split(' ');
    if (!PARTS[name]) throw new Error(`${start} names none of ${Object.keys(PARTS).join(', ')}.`);
    return [start, PARTS[name](...words), end].join('\n\n');
  });
  // Biome lays the tables out, so that it and the generator cannot disagree.
  return execFileSync(process.execPath, [BIOME, 'format', '--stdin-file-path=page.md'], { input, encoding: 'utf8' });
}
